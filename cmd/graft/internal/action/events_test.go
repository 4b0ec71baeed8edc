package action

import (
	"net/http"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github/githubtest"
)

// afterWorkflow returns the job that follows a pull request's own workflow, with the default branch
// checked out. As for a fork, the event lists no pull request.
func (f *fixture) afterWorkflow(p *githubtest.Pull) *testJob {
	return f.on("workflow_run", f.Repo.Tip("main"), payload{"action": "completed", "workflow_run": payload{
		"event": "pull_request", "head_sha": p.Head.GetSHA(), "head_branch": p.Head.GetRef(), "head_repository": p.Head.Repo,
		"created_at": p.UpdatedAt, "pull_requests": []any{},
	}}).clone()
}

func TestWorkflowRunJudgesAndCommentsAsPullRequestDoes(t *testing.T) {
	f := setup(t, project())
	f.Repo.Commit("topic", files{"shared.gft": library("6k"), "triage.gft": misspelt("Triage")})
	// The pipeline is over its budget only together with this.
	f.Repo.Commit("main", files{"review.gft": strings.Replace(pipeline("Review"), "budget: 10k", "budget: 5k", 1)})
	p := f.OpenPull("topic").FromFork()
	namesake := f.OpenPull("topic") // a branch of the same name, but not the fork's

	f.ReadOnly = true
	gate := f.judge(p, nil).exits(1)
	f.ReadOnly = false
	job := f.afterWorkflow(p)
	job.workspace = t.TempDir()
	job.checkout().run(nil).exits(1).grew(gate.outputs["worst-delta"])
	has(t, only(t, p.Comments).GetBody(), "over budget", "triage.gft:4")
	count(t, p.Inline, 2)
	count(t, namesake.Comments, 0)
	has(t, read(job.workspace+"/shared.gft"), "1k")

	f.judge(p, nil)
	count(t, f.Writes(), 0)
}

func TestWorkflowRunWithoutItsPullRequestIsNeverAPass(t *testing.T) {
	f, p := overBudget(t)
	job := f.afterWorkflow(p.FromFork())
	has(t, job.run(with{"github-token": ""}).exits(2).problem, "cannot find the pull request")
	f.Inject(fault{Request: "GET /pulls", Status: http.StatusForbidden, Times: 1})
	has(t, job.run(nil).exits(2).outputs["passed"], "false")

	p.Push(files{"shared.gft": library("2k")})
	job.run(nil).exits(1) // its own commit, which is no longer the head
	count(t, p.Comments, 0)
	*p.State = "closed"
	has(t, job.run(nil).exits(2).problem, "none is open")
	f.afterWorkflow(p).run(nil).exits(0).grew("1000")
}

func TestWorkflowRunCommentsOnEachPullRequestOfABranch(t *testing.T) {
	f, p := overBudget(t)
	f.Repo.Commit("release", nil)
	second := f.OpenPull(p.Head.GetRef())
	second.Retarget("release")
	second.SetLabel(reviewer, label, true)
	f.onPull(second, "labeled").clone().run(nil).exits(0)
	has(t, f.afterWorkflow(p).run(nil).exits(1).outputs["passed"], "false")
	has(t, only(t, p.Comments).GetBody(), "❌")
	has(t, only(t, second.Comments).GetBody(), "approved")
}

func TestWorkflowRunAfterAPushChecksThatCommit(t *testing.T) {
	f := setup(t, project())
	run := payload{"event": "push", "head_sha": f.Repo.Commit("topic", files{"review.gft": misspelt("Review")})}
	f.on("workflow_run", f.Repo.Tip("main"), payload{"workflow_run": run}).checkout().run(nil).exits(1)
	f.on("workflow_run", f.Repo.Tip("main"), payload{}).clone().run(nil).exits(2)
}

func TestANewBaseBranchGetsANewVerdict(t *testing.T) {
	f := setup(t, project())
	f.Repo.Git("branch", "topic", f.Repo.Commit("stacked", files{"shared.gft": library("12k")}))
	f.Repo.Commit("topic", files{"README.md": "Reworded\n"})
	p := f.OpenPull("topic")
	p.Retarget("stacked")
	p.Synchronize()
	before := f.onPull(p, "synchronize").clone()
	before.run(nil).exits(0).grew("0")

	p.Retarget("main") // the test merge is still the one into the old branch
	f.judge(p, nil).exits(1).grew("11000")
	f.Inject(fault{Request: "GET /events", Status: http.StatusNotFound})
	edited := payload{"action": "edited", "pull_request": p.PullRequest, "changes": payload{"base": payload{"ref": payload{"from": "stacked"}}}}
	f.on("pull_request", p.GetMergeCommitSHA(), edited).checkout().run(nil).exits(1).grew("11000")

	f.ClearFaults()
	before.run(nil)
	has(t, only(t, p.Comments).GetBody(), "over budget")
}

func TestBranchingFromAnOldCommitEscapesNoThreshold(t *testing.T) {
	f := setup(t, project())
	p := f.openPull(files{"shared.gft": library("5k")})
	f.Repo.Commit("main", files{".graft.yml": "budget: {max-increase: 10%}\n"})
	o := f.onPull(p, "synchronize").checkoutAt(p.Head.GetSHA()).run(nil).exits(1)
	has(t, o.log, "max-increase")
	lacks(t, o.summary, "configuration changed")
}

func (f *fixture) onPush(before string, commits ...string) *testJob {
	var pushed []payload
	for _, id := range commits {
		pushed = append(pushed, payload{"id": id})
	}
	after := commits[len(commits)-1]
	return f.on("push", after, payload{"ref": "refs/heads/main", "before": before, "after": after, "commits": pushed})
}

func TestPullRequestsThatLandTogetherAreJudgedOneByOne(t *testing.T) {
	all := project()
	all[".graft.yml"] = "budget: {max-increase: 1500}\n"
	f := setup(t, all)
	output := func(size string) files {
		return files{"review.gft": strings.Replace(pipeline("Review"), "/1k", "/"+size, 1)}
	}
	start := f.Repo.Tip("main")
	first, second := f.openPull(files{"shared.gft": library("2k")}), f.openPull(output("2k"))
	one, two := first.Merge(), second.Merge()
	o := f.onPush(start, first.Head.GetSHA(), one, second.Head.GetSHA(), two).checkout().run(nil).exits(0).grew("2000")
	has(t, o.summary, "each pull request")

	// One that fails by itself needs its own approval.
	large := f.openPull(files{"shared.gft": library("5k")})
	f.judge(large, nil).exits(1)
	three := large.Merge()
	push := f.onPush(start, one, two, three).clone()
	push.run(nil).exits(1)
	large.SetLabel(reviewer, label, true)
	has(t, push.run(nil).exits(0).summary, "approved by `reviewer`")

	// Commits that came with no pull request are judged together.
	direct := []string{f.Repo.Commit("main", files{"shared.gft": library("6k")}), f.Repo.Commit("main", output("3k"))}
	f.onPush(two, three, direct[0], direct[1]).clone().run(nil).exits(1)
}

func TestAFailedFetchIsTriedAgainAndNeverPasses(t *testing.T) {
	f := setup(t, project())
	before := f.Repo.Tip("main")
	job := f.onPush(before, f.Repo.Commit("main", files{"shared.gft": library("12k")})).checkout()
	for _, request := range []fault{{Request: "GET /info/refs", Status: http.StatusTooManyRequests}, {Request: "POST /git-upload-pack", Status: http.StatusForbidden}} {
		request.Times = 2
		f.Inject(request)
		job.run(nil).exits(1).grew("11000")
		request.Times = 0
		f.Inject(request)
		o := job.run(nil).exits(2)
		has(t, o.problem, "the budget gate did not run")
		has(t, o.outputs["passed"], "false")
		f.ClearFaults()
	}
}
