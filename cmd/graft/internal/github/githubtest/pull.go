package githubtest

import (
	"fmt"
	"slices"
	"strings"

	gh "github.com/google/go-github/v60/github"
)

// Author is who opens pull requests.
const Author = "author"

// A Pull is a pull request. It is opened by Author, and into main.
type Pull struct {
	gh.PullRequest
	Comments []*gh.IssueComment
	Inline   []*gh.PullRequestComment
	Reviews  []*gh.PullRequestReviewRequest // as they were posted
	Events   []*gh.IssueEvent
	Sender   string // who last changed a label

	server *Server
	diff   []*gh.CommitFile // nil until it is asked for
}

// OpenPull opens a pull request for a branch.
func (s *Server) OpenPull(branch string) *Pull {
	p := &Pull{server: s}
	repo := &gh.Repository{FullName: gh.String(Repository)}
	p.Number, p.State = gh.Int(len(s.Pulls)+1), gh.String("open")
	p.User = &gh.User{Login: gh.String(Author)}
	p.Head = &gh.PullRequestBranch{Ref: &branch, Repo: repo}
	// Like the real one, this commit is not kept current.
	p.Base = &gh.PullRequestBranch{Ref: gh.String("main"), SHA: gh.String(s.Repo.mergeBase("main", branch)), Repo: repo}
	s.Pulls[p.GetNumber()] = p
	p.Synchronize()
	return p
}

// Synchronize takes up the branches' new commits, and makes the test merge again.
func (p *Pull) Synchronize() {
	repo := p.server.Repo
	p.Head.SHA = gh.String(repo.Tip(p.Head.GetRef()))
	p.MergeCommitSHA = gh.String(repo.Merge(p.Base.GetRef(), p.Head.GetSHA(), "Test merge"))
	repo.write(fmt.Sprintf("refs/pull/%d/head", p.GetNumber()), p.Head.GetSHA())
	repo.write(fmt.Sprintf("refs/pull/%d/merge", p.GetNumber()), p.GetMergeCommitSHA())
	p.UpdatedAt, p.diff = &gh.Timestamp{Time: p.server.now()}, nil
}

// Push adds a commit to the pull request.
func (p *Pull) Push(files Files) {
	p.server.Repo.Commit(p.Head.GetRef(), files)
	p.Synchronize()
}

// Merge merges the pull request into main, and returns main's new commit.
func (p *Pull) Merge() string {
	repo := p.server.Repo
	commit := repo.Merge("main", p.Head.GetSHA(), fmt.Sprintf("Merge pull request #%d from %s", p.GetNumber(), p.Head.GetRef()))
	repo.write("refs/heads/main", commit)
	p.State, p.MergeCommitSHA, p.MergedAt = gh.String("closed"), &commit, &gh.Timestamp{Time: p.server.now()}
	return commit
}

// ForcePush makes a commit the pull request's head.
func (p *Pull) ForcePush(commit string) {
	p.server.Repo.write("refs/heads/"+p.Head.GetRef(), commit)
	p.record("head_ref_force_pushed", Author, nil)
	p.Synchronize()
}

// Retarget changes the base branch. As on GitHub, the test merge stays as it is until the next push.
func (p *Pull) Retarget(branch string) {
	p.Base.Ref, p.diff = &branch, nil
	p.record("base_ref_changed", Author, nil)
}

// FromFork makes the head a branch of a fork.
func (p *Pull) FromFork() *Pull {
	p.Head.Repo = &gh.Repository{FullName: gh.String(Author + "/pipelines")}
	return p
}

// SetLabel has someone put a label on, or take it off.
func (p *Pull) SetLabel(login, name string, on bool) {
	p.Labels = slices.DeleteFunc(p.Labels, func(label *gh.Label) bool { return label.GetName() == name })
	label, event := &gh.Label{Name: &name}, "unlabeled"
	if p.Sender = login; on {
		p.Labels, event = append(p.Labels, label), "labeled"
	}
	p.record(event, login, label)
}

func (p *Pull) record(event, login string, label *gh.Label) {
	p.UpdatedAt = &gh.Timestamp{Time: p.server.now()}
	p.Events = append(p.Events, &gh.IssueEvent{Event: &event, Actor: &gh.User{Login: &login}, Label: label, CreatedAt: p.UpdatedAt})
}

// Comment adds someone's comment to the conversation.
func (p *Pull) Comment(login, body string) *gh.IssueComment {
	id := p.server.newID()
	p.UpdatedAt = &gh.Timestamp{Time: p.server.now()}
	comment := &gh.IssueComment{
		ID: id, NodeID: gh.String(fmt.Sprint(*id)), User: &gh.User{Login: &login}, Body: &body, CreatedAt: p.UpdatedAt, UpdatedAt: p.UpdatedAt,
	}
	p.Comments = append(p.Comments, comment)
	return comment
}

// Edit has someone replace a comment's text, as anyone with write access can.
func (p *Pull) Edit(comment *gh.IssueComment, login, body string) {
	comment.Body, comment.UpdatedAt = &body, &gh.Timestamp{Time: p.server.now()}
	p.server.editors[comment.GetID()] = login
}

// Reply adds someone's answer to an inline comment.
func (p *Pull) Reply(to *gh.PullRequestComment, login, body string) {
	p.Inline = append(p.Inline, &gh.PullRequestComment{
		ID: p.server.newID(), InReplyTo: to.ID, User: &gh.User{Login: &login}, Body: &body, Path: to.Path, Line: to.Line,
	})
}

func (s *Server) newID() *int64 {
	s.lastID++
	return gh.Int64(s.lastID)
}

// The most files that are listed, and the longest patch that is given.
const (
	maxFiles = 3000
	maxPatch = 100_000
)

func (p *Pull) files() []*gh.CommitFile {
	if p.diff != nil {
		return p.diff
	}
	// Git prints a record and a name for each file, and then the patches.
	records, text, _ := strings.Cut(p.server.Repo.Git("diff", "--no-renames", "-z", "--patch-with-raw", p.Base.GetRef()+"..."+p.Head.GetSHA()), "\x00\x00")
	fields, patches := strings.Split(records, "\x00"), strings.Split("\n"+text, "\ndiff --git ")[1:]
	for i := range min(len(patches), maxFiles) {
		file := &gh.CommitFile{Filename: &fields[2*i+1]}
		if _, patch, found := strings.Cut(patches[i], "\n@@"); found && len(patch) < maxPatch {
			file.Patch = gh.String("@@" + patch)
		}
		p.diff = append(p.diff, file)
	}
	return p.diff
}

// inOneHunk reports whether a range of the head's lines can take a comment.
func inOneHunk(files []*gh.CommitFile, path string, from, to int) bool {
	for _, file := range files {
		for line := range strings.Lines(file.GetPatch()) {
			if file.GetFilename() == path && strings.HasPrefix(line, "@@") {
				start, count := 0, 1
				_, _ = fmt.Sscanf(strings.Fields(line)[2], "+%d,%d", &start, &count)
				if start <= from && to < start+count {
					return true
				}
			}
		}
	}
	return false
}
