package githubtest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	gh "github.com/google/go-github/v60/github"
)

const maxBody = 65_536

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	handle := func(method, path string, handler http.HandlerFunc) {
		mux.HandleFunc(method+" /repos/"+Repository+path, func(w http.ResponseWriter, r *http.Request) {
			if s.ReadOnly && method != http.MethodGet {
				refuse(w, http.StatusForbidden, "Resource not accessible by integration")
			} else {
				handler(w, r)
			}
		})
	}
	handlePull := func(method, path string, handler func(*Pull, http.ResponseWriter, *http.Request)) {
		handle(method, path, func(w http.ResponseWriter, r *http.Request) {
			if number, _ := strconv.Atoi(r.PathValue("pull")); s.Pulls[number] != nil {
				handler(s.Pulls[number], w, r)
			} else {
				refuse(w, http.StatusNotFound, "Not Found")
			}
		})
	}
	handlePull("GET", "/pulls/{pull}", func(p *Pull, w http.ResponseWriter, _ *http.Request) { answer(w, http.StatusOK, p.PullRequest) })
	handlePull("GET", "/pulls/{pull}/files", func(p *Pull, w http.ResponseWriter, r *http.Request) { answerPage(w, r, p.files()) })
	handlePull("GET", "/pulls/{pull}/comments", func(p *Pull, w http.ResponseWriter, r *http.Request) { answerPage(w, r, p.Inline) })
	handlePull("GET", "/issues/{pull}/comments", func(p *Pull, w http.ResponseWriter, r *http.Request) { answerPage(w, r, p.Comments) })
	handlePull("GET", "/issues/{pull}/labels", func(p *Pull, w http.ResponseWriter, r *http.Request) { answerPage(w, r, p.Labels) })
	handlePull("GET", "/issues/{pull}/events", func(p *Pull, w http.ResponseWriter, r *http.Request) { answerPage(w, r, p.Events) })
	handlePull("POST", "/issues/{pull}/comments", (*Pull).postComment)
	handlePull("POST", "/pulls/{pull}/reviews", (*Pull).postReview)
	handle("GET", "/pulls", s.listPulls)
	handle("PATCH", "/issues/comments/{id}", s.editComment)
	handle("DELETE", "/issues/comments/{id}", s.deleteComment)
	handle("DELETE", "/pulls/comments/{id}", s.deleteComment)
	handle("GET", "/compare/{range}", s.compare)
	handle("GET", "/commits/{commit}/pulls", s.pullsOf)
	mux.HandleFunc("GET /user", s.user)

	top := http.NewServeMux()
	top.Handle("/", mux)
	top.Handle("/api/v3/", http.StripPrefix("/api/v3", mux))
	top.HandleFunc("POST /graphql", s.graphQL)
	top.HandleFunc("POST /api/graphql", s.graphQL)
	return top
}

// graphQL answers the two queries that are made: for the token's login, and for a comment's editor.
func (s *Server) graphQL(w http.ResponseWriter, r *http.Request) {
	var request struct{ Variables struct{ ID string } }
	_ = json.NewDecoder(r.Body).Decode(&request)
	data := map[string]any{"viewer": gh.User{Login: &s.Login}}
	if id, err := strconv.ParseInt(request.Variables.ID, 10, 64); err == nil {
		var editor map[string]string
		if app, isApp := strings.CutSuffix(s.editors[id], "[bot]"); isApp {
			editor = map[string]string{"__typename": "Bot", "login": app}
		} else if s.editors[id] != "" {
			editor = map[string]string{"__typename": "User", "login": s.editors[id]}
		}
		data = map[string]any{"node": map[string]any{"editor": editor}}
	}
	answer(w, http.StatusOK, map[string]any{"data": data})
}

func (s *Server) listPulls(w http.ResponseWriter, r *http.Request) {
	var pulls []gh.PullRequest
	for number := len(s.Pulls); number > 0; number-- {
		p := s.Pulls[number]
		owner, _, _ := strings.Cut(p.Head.Repo.GetFullName(), "/")
		state, head := cmp.Or(r.FormValue("state"), "open"), r.FormValue("head")
		if (state == "all" || state == p.GetState()) && (head == "" || head == owner+":"+p.Head.GetRef()) {
			pulls = append(pulls, p.PullRequest)
		}
	}
	answerPage(w, r, pulls)
}

func (s *Server) user(w http.ResponseWriter, _ *http.Request) {
	if strings.HasSuffix(s.Login, "[bot]") {
		refuse(w, http.StatusForbidden, "Resource not accessible by integration")
		return
	}
	answer(w, http.StatusOK, gh.User{Login: &s.Login})
}

func (s *Server) compare(w http.ResponseWriter, r *http.Request) {
	base, head, _ := strings.Cut(r.PathValue("range"), "...")
	answer(w, http.StatusOK, gh.CommitsComparison{MergeBaseCommit: &gh.RepositoryCommit{SHA: gh.String(s.Repo.Git("merge-base", base, head))}})
}

func (s *Server) pullsOf(w http.ResponseWriter, r *http.Request) {
	var pulls []gh.PullRequest
	for _, p := range s.Pulls {
		// A fork's commit is not in the repository until it is merged.
		if commit := r.PathValue("commit"); commit == p.Head.GetSHA() && p.Head.Repo == p.Base.Repo || commit == p.GetMergeCommitSHA() {
			pulls = append(pulls, p.PullRequest)
		}
	}
	answerPage(w, r, pulls)
}

func acceptable(body string) bool { return body != "" && utf8.RuneCountInString(body) <= maxBody }

func readBody(w http.ResponseWriter, r *http.Request) (body string, ok bool) {
	var comment gh.IssueComment
	if ok = json.NewDecoder(r.Body).Decode(&comment) == nil && acceptable(comment.GetBody()); !ok {
		refuse(w, http.StatusUnprocessableEntity, "Validation Failed", gh.Error{Field: "body", Message: "Body is empty or too long (maximum is 65536 characters)"})
	}
	return comment.GetBody(), ok
}

func (p *Pull) postComment(w http.ResponseWriter, r *http.Request) {
	if body, ok := readBody(w, r); ok {
		answer(w, http.StatusCreated, p.Comment(p.server.Login, body))
	}
}

// editComment lets the token edit anyone's comment, as write access does.
func (s *Server) editComment(w http.ResponseWriter, r *http.Request) {
	for _, p := range s.Pulls {
		for _, comment := range p.Comments {
			if strconv.FormatInt(comment.GetID(), 10) == r.PathValue("id") {
				if body, ok := readBody(w, r); ok {
					p.Edit(comment, s.Login, body)
					answer(w, http.StatusOK, comment)
				}
				return
			}
		}
	}
	refuse(w, http.StatusNotFound, "Not Found")
}

func (s *Server) deleteComment(w http.ResponseWriter, r *http.Request) {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64)
	for _, p := range s.Pulls {
		p.Comments = slices.DeleteFunc(p.Comments, func(c *gh.IssueComment) bool { return c.GetID() == id })
		p.Inline = slices.DeleteFunc(p.Inline, func(c *gh.PullRequestComment) bool { return c.GetID() == id })
	}
	w.WriteHeader(http.StatusNoContent)
}

func (p *Pull) postReview(w http.ResponseWriter, r *http.Request) {
	review := new(gh.PullRequestReviewRequest)
	ok := json.NewDecoder(r.Body).Decode(review) == nil &&
		review.GetCommitID() == p.Head.GetSHA() && review.GetEvent() == "COMMENT" && (acceptable(review.GetBody()) || review.Body == nil && !p.server.ReviewsNeedBody)
	files := p.files()
	for _, c := range review.Comments {
		ranged := c.StartLine == nil || c.GetStartLine() < c.GetLine() && c.GetStartSide() == "RIGHT"
		ok = ok && ranged && c.GetSide() == "RIGHT" && acceptable(c.GetBody()) &&
			inOneHunk(files, c.GetPath(), cmp.Or(c.GetStartLine(), c.GetLine()), c.GetLine())
	}
	if !ok {
		refuse(w, http.StatusUnprocessableEntity, "Unprocessable Entity", "The review has no body, or a comment that is not in the diff")
		return
	}
	p.Reviews = append(p.Reviews, review)
	for _, c := range review.Comments {
		p.Inline = append(p.Inline, &gh.PullRequestComment{
			ID: p.server.newID(), User: &gh.User{Login: gh.String(p.server.Login)}, Body: c.Body, Path: c.Path, StartLine: c.StartLine, Line: c.Line,
		})
	}
	answer(w, http.StatusOK, gh.PullRequestReview{ID: p.server.newID()})
}
