package action

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestTheReviewNamesTheHeadAndSkipsLinesOutsideTheDiff(t *testing.T) {
	all := project()
	all["old.gft"] = strings.Replace(pipeline("Old"), "[Brief]", "[Brief.text]", 1)
	f := setup(t, all)
	p := f.openPull(files{"shared.gft": strings.Replace(library("1k"), "text:", "texts:", 1), "review.gft": misspelt("Review")})

	f.judge(p, nil).exits(1)
	if got := only(t, p.Reviews).GetCommitID(); got != p.Head.GetSHA() {
		t.Errorf("the review is of %s", got)
	}
	has(t, only(t, p.Inline).GetBody(), "```suggestion\n  reads: [Brief]\n```")
	has(t, only(t, p.Comments).GetBody(), "old.gft:4")
}

func TestLinesAreThoseOfTheHeadWhenTheBaseEditedTheFile(t *testing.T) {
	all := project()
	all["triage.gft"] = pipeline("Triage")
	f := setup(t, all)
	f.Repo.Commit("topic", files{"review.gft": misspelt("Review"), "shared.gft": library("2k")})
	above := strings.Repeat("// more\n", 10)
	f.Repo.Commit("main", files{"review.gft": above + pipeline("Review"), "shared.gft": above + library("1k")})
	p := f.OpenPull("topic")

	o := f.onPull(p, "opened").checkout().run(nil).exits(1)
	count(t, o.commands("::error file=review.gft,line=4,endLine=4,col=11,"), 1)
	has(t, o.log, "\nreview.gft:4:11: error")
	has(t, only(t, p.Comments).GetBody(), "review.gft#L4", "shared.gft#L2")
	var places []string
	for _, comment := range p.Inline {
		places = append(places, fmt.Sprint(comment.GetPath(), ":", comment.GetLine()))
	}
	has(t, strings.Join(places, " "), "shared.gft:2 review.gft:4")
}

func TestLinesAreMappedInFilesOfAnyName(t *testing.T) {
	names := []string{"a b.gft", "dépôt.gft", "[x].gft"}
	onMain, onTopic, later := project(), files{}, files{}
	for i, name := range names {
		onMain[name], onTopic[name] = pipeline("P"), misspelt("P")
		later[name] = strings.Repeat("// more\n", i+1) + pipeline("P")
	}
	f := setup(t, onMain)
	f.Repo.Commit("topic", onTopic)
	f.Repo.Commit("main", later)
	o := f.judge(f.OpenPull("topic"), with{"review": "false"}).exits(1)
	for _, name := range names {
		count(t, o.commands("::error file="+name+",line=4,"), 1)
	}
}

func TestALargeReviewIsCappedAndNeverRepeated(t *testing.T) {
	f := setup(t, project())
	changes := files{}
	for i := range 200 {
		changes[fmt.Sprintf("p%d.gft", i)] = misspelt(fmt.Sprint("P", i))
	}
	p := f.openPull(changes)
	f.Inject(fault{Request: "POST /reviews", Status: http.StatusBadGateway, Stored: true})
	job := f.onPull(p, "opened").clone()
	for range 2 {
		job.run(nil).exits(1)
		count(t, p.Inline, 30)
		count(t, p.Reviews, 1)
		has(t, only(t, p.Comments).GetBody(), "170 more")
	}
	count(t, f.Writes(), 0)
}

func TestStaleInlineCommentsGoUnlessSomeoneReplied(t *testing.T) {
	f := setup(t, project())
	p := f.openPull(files{"a.gft": misspelt("A"), "b.gft": misspelt("B")})
	f.judge(p, nil)
	answered := count(t, p.Inline, 2)[1]
	p.Reply(answered, "someone", "Will do.")

	p.Push(files{"a.gft": "", "b.gft": "\n" + misspelt("B")})
	f.judge(p, nil)
	count(t, p.Inline, 2)
	p.Push(files{"b.gft": ""})
	f.judge(p, nil).exits(0)
	if count(t, p.Inline, 2)[0] != answered {
		t.Error("the comment with a reply is gone")
	}
}

func TestAFixThatDeletesALineSuggestsNothingInItsPlace(t *testing.T) {
	all := project()
	all["other.gft"] = "context Other(max_tokens: 1k) {\n  text: String\n}\n"
	f := setup(t, all)
	p := f.openPull(files{"review.gft": strings.ReplaceAll("import { Other } from \"./other.gft\"\n"+pipeline("Review"), "\n", "\r\n")})
	f.judge(p, nil).exits(0)
	comment := only(t, p.Inline)
	if comment.GetLine() != 1 || comment.StartLine != nil {
		t.Errorf("the suggestion replaces lines %d to %d", comment.GetStartLine(), comment.GetLine())
	}
	has(t, comment.GetBody(), "```suggestion\n```")
}

func TestTheVerdictDoesNotNeedGitHubsDiff(t *testing.T) {
	all := project()
	all["old.gft"] = misspelt("Old")
	f := setup(t, all)
	others := func(n int) files {
		changes := files{"shared.gft": library("2k")}
		for i := range n - 1 {
			changes[fmt.Sprintf("docs/%d.md", i)] = "A page\n"
		}
		return changes
	}

	p := f.openPull(others(301))
	count(t, f.judge(p, nil).exits(0).grew("1000").commands("::"), 0)
	count(t, p.Inline, 1)

	for _, changes := range []files{others(3001), {"shared.gft": library("2k") + strings.Repeat("// more\n", 20_000)}} {
		p = f.openPull(changes)
		f.judge(p, nil).exits(0).grew("1000")
		has(t, only(t, p.Comments).GetBody(), "Skipped 1 inline comment")
	}

	p = f.openPull(others(1))
	f.Inject(fault{Request: "GET /files", Status: http.StatusUnprocessableEntity})
	o := f.judge(p, nil).exits(0).grew("1000")
	has(t, only(t, p.Comments).GetBody(), "Could not post the inline review")
	count(t, o.commands("::notice file=shared.gft"), 1)
}

func TestAReviewHasNoTextUnlessGitHubInsists(t *testing.T) {
	f := setup(t, project())
	for _, f.ReviewsNeedBody = range []bool{false, true} {
		p := f.openPull(files{"shared.gft": library("2k")})
		count(t, f.judge(p, nil).commands("::notice"), 0)
		if text := only(t, p.Reviews).Body; (text != nil) != f.ReviewsNeedBody {
			t.Errorf("a body is needed: %t; the review has one: %t", f.ReviewsNeedBody, text != nil)
		}
	}
}
