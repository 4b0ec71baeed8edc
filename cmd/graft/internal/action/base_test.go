package action

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestGrowthOnMainIsNotChargedToAPullRequest(t *testing.T) {
	f := setup(t, project())
	f.Repo.Commit("topic", files{"README.md": "Reworded\n"})
	f.Repo.Commit("main", files{"shared.gft": library("12k")})
	p := f.OpenPull("topic")
	judgeEveryWay := func() {
		t.Helper()
		f.ClearFaults()
		f.onPull(p, "synchronize").checkout().run(nil).exits(0).grew("0")
		head := f.onPull(p, "synchronize").checkoutAt(p.Head.GetSHA())
		head.run(nil).exits(0).grew("0")
		f.Inject(fault{Request: "GET " + p.Head.GetSHA(), Status: http.StatusNotFound}) // the comparison
		head.run(nil).exits(0).grew("0")
		count(t, p.Comments, 0)
	}
	judgeEveryWay()

	// Now the head is itself a merge, far from the merge base, and the payload's base is older still.
	f.Repo.Git("branch", "--force", "topic", f.Repo.Merge("topic", "main", "Catch up"))
	tip := "main"
	for i := range 40 {
		tip = f.Repo.Git("commit-tree", "main^{tree}", "-p", tip, "-m", fmt.Sprint(i))
	}
	f.Repo.Git("update-ref", "refs/heads/main", tip)
	f.Repo.Commit("main", files{"shared.gft": library("14k")})
	p.Synchronize()
	judgeEveryWay()
}

func TestTheHeadIsJudgedWithoutABaseline(t *testing.T) {
	for name, onMain := range map[string]files{
		"no pipelines":  {"README.md": "Soon\n"},
		"broken file":   {"review.gft": "graph {{{"},
		"broken config": {".graft.yml": "no-such-key: 1\n"},
	} {
		t.Run(name, func(t *testing.T) {
			f := setup(t, onMain)
			changes := project()
			changes[".graft.yml"] = "fail-on: error\n"
			p := f.openPull(changes)
			f.judge(p, nil).exits(0)
			has(t, only(t, p.Comments).GetBody(), "Review")
			p.Push(files{"triage.gft": misspelt("Triage")})
			f.judge(p, nil).exits(1)
		})
	}
}

func TestAPushWithoutABaseIsStillChecked(t *testing.T) {
	f := setup(t, project())
	clean := f.Repo.Tip("main")
	faulty := f.Repo.Commit("main", files{"review.gft": misspelt("Review")})
	for _, before := range []string{strings.Repeat("0", 40), strings.Repeat("a", 40)} {
		for status, after := range []string{clean, faulty} {
			o := f.on("push", after, payload{"before": before, "after": after}).checkout().run(nil).exits(status)
			has(t, strings.ToLower(o.summary), "no baseline")
			count(t, f.Writes(), 0)
		}
	}
}

func TestAPushIsComparedWithWhatItReplaced(t *testing.T) {
	f := setup(t, project())
	before := f.Repo.Tip("main")
	f.Repo.Commit("main", files{"shared.gft": library("2k")})
	after := f.Repo.Commit("main", files{"shared.gft": library("12k")})
	f.on("push", after, payload{"before": before, "after": after}).checkout().run(nil).exits(1).grew("11000")
	f.on("push", after, payload{"before": before, "after": strings.Repeat("0", 40)}).checkout().run(nil).exits(0).grew("0")
}

func TestADispatchIsComparedWithTheNamedBase(t *testing.T) {
	f := setup(t, project())
	first := f.Repo.Tip("main")
	f.Repo.Git("tag", "--annotate", "--message=v1", "v1")
	head := f.Repo.Commit("topic", files{"shared.gft": library("2k")})
	f.Repo.Commit("main", files{"shared.gft": library("5k")})
	job := f.on("workflow_dispatch", head, nil).checkout()
	for _, base := range []string{"main", "origin/main", "v1", "HEAD~1", first} {
		job.run(with{"base": base}).exits(0).grew("1000")
	}
	has(t, strings.ToLower(job.run(nil).exits(0).summary), "no baseline")
	for _, base := range []string{"mian", "--upload-pack=false", "main:main"} {
		has(t, job.run(with{"base": base}).exits(2).problem, base)
	}
}

func TestATagIsNotTakenForTheBranchOfItsName(t *testing.T) {
	f := setup(t, project())
	p := f.openPull(files{"shared.gft": library("12k")})
	f.Repo.Git("tag", "main", p.Head.GetSHA())
	p.Push(files{"README.md": "Reworded\n"})
	f.on("workflow_dispatch", p.Head.GetSHA(), nil).checkout().run(with{"base": "main"}).exits(1).grew("11000")
	f.onPull(p, "synchronize").checkoutAt(p.Head.GetSHA()).run(nil).exits(1).grew("11000")
}

func TestPullRequestTargetJudgesTheHeadNotTheCheckout(t *testing.T) {
	f := setup(t, project())
	changes := under("new", project())
	changes["shared.gft"] = library("12k")
	p := f.openPull(changes)
	main := f.Repo.Commit("main", files{"README.md": "Reworded\n"})
	job := f.on("pull_request_target", main, payload{"pull_request": p.PullRequest}).checkout()

	job.run(nil).exits(1).grew("13934")
	has(t, only(t, p.Comments).GetBody(), "over budget")
	has(t, read(job.workspace+"/shared.gft"), "1k")
	job.run(with{"working-directory": "new"}).exits(0).grew("2934")
	job.run(with{"working-directory": "nwe"}).exits(2)

	f.Inject(fault{Request: "GET /info/refs", Status: http.StatusNotFound})
	has(t, job.run(nil).exits(2).problem, "head")
}

func TestAStaleTestMergeIsNotTrusted(t *testing.T) {
	f := setup(t, project())
	p := f.openPull(files{"shared.gft": library("2k")})
	stale := p.GetMergeCommitSHA()
	p.Push(files{"shared.gft": library("3k")})
	f.onPull(p, "synchronize").checkoutAt(stale).run(nil).exits(0).grew("2000")
}

func TestAMergedPullRequestIsNotComparedWithItself(t *testing.T) {
	f := setup(t, project())
	p := f.openPull(files{"shared.gft": library("2k")})
	p.Merge()
	f.onPull(p, "closed").checkoutAt(p.Head.GetSHA()).run(nil).exits(0).grew("1000")
}

func TestAPullRequestWhoseBaseCannotBeHadIsNotPassed(t *testing.T) {
	f := setup(t, project())
	p := f.openPull(files{"shared.gft": library("2k")})
	for _, commit := range []string{p.GetMergeCommitSHA(), p.Head.GetSHA()} {
		o := f.onPull(p, "opened").checkoutAt(commit).run(with{"github-token": "a-token-that-expired"}).exits(2)
		for _, text := range []string{o.problem, o.summary, only(t, o.commands("::error"))} {
			has(t, text, "base", "the budget gate did not run")
		}
		has(t, o.outputs["passed"], "false")
	}
}

func TestARefusedTokenIsNamed(t *testing.T) {
	f := setup(t, project())
	p := f.openPull(files{"shared.gft": library("2k")})
	got := f.onPull(p, "opened").checkout().run(with{"github-token": "an-expired-token"}).exits(2)
	has(t, got.problem, "wants a valid `github-token`")
}
