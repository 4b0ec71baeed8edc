package action

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/graft-lang/graft-action/report"
)

func TestALargerLibraryGetsOneCommentOnEveryImporter(t *testing.T) {
	all := project()
	all["triage.gft"], all["digest.gft"] = pipeline("Triage"), pipeline("Digest")
	f := setup(t, all)
	p := f.openPull(files{"shared.gft": library("3k")})

	o := f.judge(p, nil).exits(0)
	if diff := cmp.Diff(with{"passed": "true", "errors": "0", "warnings": "0", "worst-delta": "6000"}, o.outputs); diff != "" {
		t.Error(diff, o.log)
	}
	for _, text := range []string{only(t, p.Comments).GetBody(), o.summary} {
		has(t, text, "Review", "Triage", "Digest", "+6,000", "1k → 3k", "/blob/"+p.Head.GetSHA()+"/shared.gft#L2")
	}
	inline := only(t, p.Inline)
	if inline.GetPath() != "shared.gft" || inline.GetLine() != 2 {
		t.Errorf("the inline comment is at %s:%d", inline.GetPath(), inline.GetLine())
	}
	has(t, inline.GetBody(), "Review", "Triage", "Digest")
}

func TestAHugeReportFitsInAComment(t *testing.T) {
	all := project()
	for i := range 2000 {
		all[fmt.Sprintf("流水线-été-%d.gft", i)] = pipeline(fmt.Sprint("P", i))
	}
	f := setup(t, all)
	p := f.openPull(files{"shared.gft": library("12k")})
	f.approve(p, reviewer).exits(0)
	body := only(t, p.Comments).GetBody()
	if len(body) > report.CommentLimit || !utf8.ValidString(body) || strings.Count(body, "<details") != strings.Count(body, "</details>") {
		t.Errorf("%d bytes, or not well formed:\n%s", len(body), body)
	}
	has(t, body, "+22,011,000", "omitted", "<!-- graft-action:")
	f.judge(p, nil).exits(0)
	count(t, f.Writes(), 0)
}

func TestOneCommentIsKeptCurrentAmongMany(t *testing.T) {
	f := setup(t, project())
	p := f.openPull(nil)
	for range 150 {
		p.Comment("someone", "Looks fine.")
	}
	for _, size := range []string{"2k", "3k", "4k"} {
		p.Push(files{"shared.gft": library(size)})
		f.judge(p, nil).exits(0)
		has(t, count(t, p.Comments, 151)[150].GetBody(), "1k → "+size)
	}
	f.judge(p, nil)
	count(t, f.Writes(), 0)
	p.Push(files{"README.md": "Reworded\n"})
	f.judge(p, nil)
	count(t, f.Writes(), 0)
}

func TestNothingToReportPostsNothingButClearsAnOldFailure(t *testing.T) {
	f := setup(t, project())
	p := f.openPull(files{"README.md": "Reworded\n"})
	f.judge(p, nil).exits(0)
	count(t, f.Writes(), 0)

	p.Push(files{"shared.gft": library("12k")})
	has(t, only(t, f.judge(p, nil).exits(1).commands("::error")), "file=review.gft,line=11")
	has(t, only(t, p.Comments).GetBody(), "over budget")

	p.Push(files{"shared.gft": library("1k")})
	f.judge(p, nil).exits(0)
	lacks(t, only(t, p.Comments).GetBody(), "over budget")
	count(t, p.Inline, 0)
}

func TestCommentAlwaysAndNever(t *testing.T) {
	f := setup(t, project())
	quiet := f.openPull(files{"README.md": "Reworded\n"})
	f.judge(quiet, with{"comment": "always"}).exits(0)
	count(t, quiet.Comments, 1)

	f.judge(f.openPull(files{"shared.gft": library("12k")}), with{"comment": "never", "review": "false"}).exits(1)
	count(t, f.Writes(), 0)
}

func TestAPastedMarkerIsNotOurComment(t *testing.T) {
	f := setup(t, project())
	for _, viewerRefused := range []bool{false, true} {
		if viewerRefused {
			f.Inject(fault{Request: "POST /graphql", Status: http.StatusForbidden})
		}
		for _, f.Login = range []string{"github-actions[bot]", "an-app[bot]", "a-person"} {
			p := f.openPull(files{"shared.gft": library("2k")})
			const forged = "Mine\n\n<!-- graft-action: -->"
			p.Comment("someone", forged)
			p.Comment("another-app[bot]", forged)
			f.judge(p, nil)
			p.Push(files{"shared.gft": library("3k")})
			f.judge(p, nil)

			comments := count(t, p.Comments, 3)
			if comments[0].GetBody() != forged || comments[1].GetBody() != forged {
				t.Errorf("%s edited another's comment", f.Login)
			}
			has(t, comments[2].GetBody(), "1k → 3k", "<!-- graft-action: ")
		}
	}
}

func TestAnOutageDoesNotMakeUsDisownOurComments(t *testing.T) {
	f := setup(t, project())
	f.Login = "an-app[bot]"
	p := f.openPull(files{"shared.gft": library("2k")})
	f.judge(p, nil).exits(0)
	f.Inject(fault{Request: "POST /graphql", Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"3600"}}})
	has(t, f.judge(p, nil).exits(0).summary, "rate limit")
	count(t, f.Writes(), 0)
}

func TestKeysKeepCommentsApart(t *testing.T) {
	all := under("api", project())
	for name, text := range under("api-v2", project()) {
		all[name] = text
	}
	f := setup(t, all)
	p := f.openPull(files{"api/shared.gft": library("2k"), "api-v2/shared.gft": library("3k")})
	job := f.onPull(p, "opened").clone()
	job.run(with{"paths": "api-v2", "comment-key": "api-v2"}).grew("2000")
	job.run(with{"paths": "api", "comment-key": "api"}).grew("1000")
	count(t, p.Comments, 2)
	count(t, p.Inline, 2)
	has(t, p.Comments[0].GetBody(), " · for `api-v2`\n")
	has(t, p.Comments[1].GetBody(), " · for `api`\n")

	job.run(with{"working-directory": "api"}) // which is its own key
	count(t, f.Writes(), 0)
	job.run(with{"paths": "api api-v2/*.gft", "comment": "never", "review": "false"}).grew("3000")
}

func TestCommentsFromSimultaneousJobsBecomeOne(t *testing.T) {
	f := setup(t, project())
	p := f.openPull(files{"shared.gft": library("2k")})
	f.judge(p, nil)
	p.Comment(f.Login, only(t, p.Comments).GetBody())
	f.judge(p, nil)
	count(t, p.Comments, 1)
}

func TestAReadOnlyTokenGetsOneNoticeAndTheSameVerdict(t *testing.T) {
	f := setup(t, project())
	f.ReadOnly = true
	p := f.openPull(files{"shared.gft": library("2k")})
	o := f.judge(p, nil).exits(0)
	has(t, only(t, o.commands("::notice title=")), "pull-requests: write")
	has(t, only(t, o.commands("::notice file=shared.gft,line=2,")), "+1,000")
	has(t, o.summary, "1k → 2k")

	p.Push(files{"review.gft": misspelt("Review")})
	o = f.judge(p, nil).exits(1)
	count(t, o.commands("::notice title="), 1)
	count(t, o.commands("::error file=review.gft,line=4,"), 1)
}

func TestEveryFormOfAPIAddressWorks(t *testing.T) {
	f := setup(t, project())
	p := f.openPull(files{"shared.gft": library("2k")})
	job := f.onPull(p, "opened").clone()
	for _, path := range []string{"", "/", "/api/v3", "/api/v3/"} {
		p.Comments = nil
		o := job.run(with{"GITHUB_API_URL": f.URL + path, "GITHUB_GRAPHQL_URL": f.URL + "/api/graphql"}).exits(0)
		count(t, p.Comments, 1)
		has(t, o.requests, "POST "+strings.TrimSuffix(path, "/")+"/repos/")
		if path != "" { // by now there is an inline comment, whose author must be checked
			has(t, o.requests, "POST /api/graphql")
		}
	}
}

func TestAStoredCommentIsNotPostedAgainAfterABadGateway(t *testing.T) {
	f := setup(t, project())
	for _, stored := range []bool{true, false} {
		p := f.openPull(files{"shared.gft": library("2k")})
		f.Inject(fault{Request: "POST /comments", Status: http.StatusBadGateway, Times: 1, Stored: stored})
		count(t, f.judge(p, nil).exits(0).commands("::notice"), 0)
		count(t, p.Comments, 1)
	}
}

func TestAnOldJobLeavesANewerReportAlone(t *testing.T) {
	f := setup(t, project())
	p := f.openPull(files{"shared.gft": library("12k")})
	old := f.onPull(p, "opened").clone()
	p.Push(files{"shared.gft": library("2k")})
	f.judge(p, nil).exits(0)
	old.run(nil).exits(1)
	count(t, f.Writes(), 0)
}

func TestAnEarlierVerdictDoesNotOutliveAFailureToJudge(t *testing.T) {
	f := setup(t, project())
	p := f.openPull(files{"shared.gft": library("2k")})
	f.judge(p, nil).exits(0)
	p.Push(files{".graft.yml": "fail-no: never\n"})
	f.judge(p, nil).exits(2)
	has(t, only(t, p.Comments).GetBody(), "could not judge", ".graft.yml:1")
}

func TestARetiredVersionOfTheAPIIsNotAskedForAgain(t *testing.T) {
	f, p := overBudget(t)
	f.RetiredVersion = true
	count(t, f.judge(p, nil).exits(1).commands("::notice"), 0)
	count(t, p.Comments, 1)
	count(t, p.Inline, 1)
}

func TestARefusalIsShownWithItsReasons(t *testing.T) {
	f, p := overBudget(t)
	reasons := []any{"Line could not be resolved", payload{"field": "path", "code": "invalid"}, payload{"message": "Body is too long"}}
	f.Inject(fault{Request: "POST /reviews", Status: http.StatusUnprocessableEntity, Errors: reasons})
	has(t, f.judge(p, nil).summary, "Line could not be resolved; path invalid; Body is too long")
}

func TestTheFirstReleasesCommentIsStillOurs(t *testing.T) {
	f, p := overBudget(t)
	p.SetLabel(reviewer, label, true)
	labeled := f.onPull(p, "labeled").clone()
	old := p.Comment(f.Login, read("testdata/first_release_comment.md"))
	has(t, old.GetBody(), "approved")
	p.Push(files{"shared.gft": library("13k")})
	has(t, f.judge(p, nil).exits(1).summary, "put it on again")
	p.Push(files{"shared.gft": library("12k")})
	labeled.run(nil).exits(0)
	if only(t, p.Comments) != old {
		t.Error("the comment was replaced")
	}
	has(t, old.GetBody(), "approved by `reviewer`")
}
