package action

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github/githubtest"
	"github.com/graft-lang/graft-action/lint/result"
)

func withApprovers(t *testing.T) (*fixture, *githubtest.Pull) {
	all := project()
	all[".graft.yml"] = "approvers: [Reviewer, '@author']\n"
	f := setup(t, all)
	return f, f.openPull(files{"shared.gft": library("12k")})
}

// approve has someone put the label on afresh, and runs the job that this starts.
func (f *fixture) approve(p *githubtest.Pull, login string) outcome {
	f.t.Helper()
	p.SetLabel(login, label, false)
	p.SetLabel(login, label, true)
	return f.onPull(p, "labeled").clone().run(nil)
}

func TestTheCommentNamesWhoApproved(t *testing.T) {
	f, p := overBudget(t)
	f.approve(p, githubtest.Author).exits(0)
	has(t, only(t, p.Comments).GetBody(), "approved by `author`")
	p.Push(files{"shared.gft": library("13k")})
	lacks(t, f.judge(p, nil).exits(1).summary, "add the label", "approved by")
}

func TestOnlyAnApproverWhoIsNotTheAuthorCanApprove(t *testing.T) {
	f, p := withApprovers(t)
	has(t, f.judge(p, nil).exits(1).summary, "`Reviewer` must add the label")
	has(t, f.approve(p, githubtest.Author).exits(1).summary, "is the pull request's author")
	has(t, f.approve(p, "stranger").exits(1).summary, "`stranger`, who put it on, is not among")
	p.Push(files{".graft.yml": "approvers: [stranger]\n"})
	f.approve(p, "stranger").exits(1)

	p.SetLabel(reviewer, label, false)
	p.SetLabel(reviewer, label, true)
	approved := f.onPull(p, "labeled").clone()
	has(t, approved.run(nil).exits(0).summary, "approved by `reviewer`")
	f.approve(p, githubtest.Author).exits(1)
	approved.run(nil).exits(1) // that approval was taken back
}

func TestWithApproversALabelOfUnknownOriginDoesNotCount(t *testing.T) {
	f, p := withApprovers(t)
	f.Inject(fault{Request: "GET /events", Status: http.StatusForbidden})
	p.SetLabel(reviewer, label, true)
	labeled := f.onPull(p, "labeled").clone()
	labeled.run(nil).exits(0) // the event names its sender
	has(t, labeled.run(nil).exits(1).summary, "does not tell this job who put it on")
	p.Push(files{"README.md": "Reworded\n"})
	f.judge(p, nil).exits(1)
	f.ClearFaults()
	f.judge(p, nil).exits(0)
}

func TestAnAuthorsLabelIsNotCreditedToAnEarlierApprover(t *testing.T) {
	f, p := withApprovers(t)
	f.approve(p, reviewer).exits(0)
	p.Push(files{"shared.gft": library("13k")})
	events := p.Events
	p.SetLabel(githubtest.Author, label, false)
	p.SetLabel(githubtest.Author, label, true)
	p.Events = events // GitHub's list is behind
	f.onPull(p, "labeled").clone().run(nil).exits(1)
	p.Push(files{"README.md": "Reworded\n"})
	f.judge(p, nil).exits(1)
}

func TestTheQueueAsksWhoApprovedToo(t *testing.T) {
	f, p := withApprovers(t)
	group := payload{"base_sha": f.Repo.Tip("main"), "head_ref": "refs/heads/gh-readonly-queue/main/pr-1-0"}
	queue := f.on("merge_group", p.GetMergeCommitSHA(), payload{"merge_group": group}).clone()
	f.approve(p, githubtest.Author)
	has(t, queue.run(nil).exits(1).summary, "author")
	f.approve(p, reviewer)
	has(t, queue.run(nil).exits(0).summary, "approved by `reviewer`")
	p.Comments = nil
	has(t, queue.run(nil).exits(1).summary, "no comment")
	queue.run(with{"comment": "never"}).exits(0)
}

func TestTamperingWithTheCommentNeverWidensAnApproval(t *testing.T) {
	for name, tamper := range map[string]func(f *fixture, p *githubtest.Pull, earlier string){
		"deleted": func(_ *fixture, p *githubtest.Pull, _ string) { p.Comments = nil },
		"its state removed": func(_ *fixture, p *githubtest.Pull, _ string) {
			p.Edit(p.Comments[0], githubtest.Author, "Fine\n\n<!-- graft-action: -->")
		},
		"an earlier approval put back": func(f *fixture, p *githubtest.Pull, earlier string) { p.Edit(p.Comments[0], f.Login, earlier) },
		"its state forged": func(_ *fixture, p *githubtest.Pull, earlier string) {
			forged := decodeState(strings.Fields(earlier[strings.LastIndex(earlier, "<!--"):])[2])
			forged.Approval.At = p.UpdatedAt.Time
			p.Edit(p.Comments[0], githubtest.Author, "Fine\n\n<!-- graft-action: "+encode(forged)+" -->")
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, p := withApprovers(t)
			f.approve(p, reviewer).exits(0)
			earlier := only(t, p.Comments).GetBody()
			p.Push(files{"shared.gft": library("10k")})
			f.approve(p, reviewer).exits(0)
			p.Push(files{"shared.gft": library("12k")})
			job := f.onPull(p, "synchronize").clone()
			job.run(nil).exits(1)
			tamper(f, p, earlier)
			for range 2 { // the second time, the comment is ours again
				has(t, job.run(nil).exits(1).summary, "covers nothing")
			}
			f.approve(p, reviewer).exits(0)
		})
	}
}

func TestWithApproversACommentOfUnknownEditorIsNotTrusted(t *testing.T) {
	f, p := withApprovers(t)
	f.judge(p, nil)
	f.approve(p, reviewer).exits(0)
	p.Push(files{"README.md": "Reworded\n"})
	f.Inject(fault{Request: "POST /graphql", Status: http.StatusForbidden})
	has(t, f.judge(p, nil).exits(1).summary, "who last edited")
}

func TestALabelCoversWhatStoodWhenItWasPutOn(t *testing.T) {
	for name, labeledJobRuns := range map[string]bool{"its job runs late": true, "its job is dropped": false} {
		t.Run(name, func(t *testing.T) {
			f, p := overBudget(t)
			if !labeledJobRuns {
				f.judge(p, nil)
			}
			p.SetLabel(reviewer, label, true)
			labeled := f.onPull(p, "labeled").clone()
			p.Push(files{"shared.gft": library("13k")})
			f.judge(p, nil).exits(1)
			if labeledJobRuns {
				labeled.run(nil).exits(0)
			}
			has(t, only(t, p.Comments).GetBody(), "13k", "goes beyond")
			p.Push(files{"shared.gft": library("12k")})
			f.judge(p, nil).exits(0)
		})
	}
}

func TestAPushInTheSameSecondAsTheLabelIsNotApproved(t *testing.T) {
	f, p := overBudget(t)
	f.approve(p, reviewer).exits(0)
	labeledAt := p.Events[len(p.Events)-1].CreatedAt
	p.Push(files{"shared.gft": library("80k")})
	p.UpdatedAt = labeledAt
	job := f.onPull(p, "synchronize").clone()
	job.run(nil).exits(1)
	p.Comments = nil
	job.run(nil).exits(1)
	p.Comments[0].UpdatedAt = labeledAt
	job.run(nil).exits(1)

	p.SetLabel(reviewer, label, false)
	p.SetLabel(reviewer, label, true)
	p.Comments = nil
	job.run(nil).exits(0)
}

func TestAHeadThatWasHiddenFromTheApproverIsNotApproved(t *testing.T) {
	f, p := overBudget(t)
	large, job := p.Head.GetSHA(), f.onPull(p, "synchronize").clone()
	p.Push(files{"shared.gft": library("10k")})
	f.approve(p, reviewer).exits(0)
	p.ForcePush(large)
	job.run(nil).exits(1)
	f.judge(p, nil).exits(1)
}

func TestAnApprovalSurvivesOtherPeoplesMerges(t *testing.T) {
	other := func(size string) files { return files{"shared.gft": library(size)} }
	edited := func(from, to string) string { return strings.Replace(pipeline("Review"), from, to, 1) }
	retried := func(times string) string { return edited("  produces", "  on_failure: retry("+times+")\n  produces") }
	for name, c := range map[string]struct {
		change, more files
		afterMuch    int // the status once the base has made the library five times as large
	}{
		"growth that adds":       {files{"review.gft": edited("/1k", "/12k")}, files{"review.gft": edited("/1k", "/12001")}, 0},
		"growth that multiplies": {files{"review.gft": retried("9")}, files{"review.gft": strings.Replace(retried("9"), "/1k", "/1001", 1)}, 1},
		"a new pipeline":         {files{"new.gft": edited("/1k", "/12k")}, files{"new.gft": edited("/1k", "/12001")}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := setup(t, project())
			p := f.openPull(c.change)
			has(t, f.approve(p, reviewer).exits(0).summary, "approved")
			f.Repo.Commit("main", other("1010"))
			p.Push(files{"README.md": "Reworded\n"})
			f.judge(p, nil).exits(0)
			p.ForcePush(f.Repo.Merge(p.Head.GetSHA(), "main", "Update the branch"))
			f.judge(p, nil).exits(0)
			p.Push(c.more)
			f.judge(p, nil).exits(1)
			p.Push(c.change)
			f.Repo.Commit("main", other("5k"))
			p.Synchronize()
			f.judge(p, nil).exits(c.afterMuch)
		})
	}
}

func TestAnApprovalSurvivesAnothersEditToTheSameNode(t *testing.T) {
	f := setup(t, project())
	p := f.openPull(files{"review.gft": strings.Replace(pipeline("Review"), "  produces", "  on_failure: retry(9)\n  produces", 1)})
	f.approve(p, reviewer).exits(0)
	f.Repo.Commit("main", files{"review.gft": strings.Replace(pipeline("Review"), "/1k", "/1010", 1)})
	p.Synchronize()
	f.judge(p, nil).exits(0)
}

func TestAnApprovalDoesNotCoverAGraphThatAnotherAdds(t *testing.T) {
	f, p := overBudget(t)
	f.approve(p, reviewer).exits(0)
	f.Repo.Commit("main", files{"triage.gft": pipeline("Triage")})
	p.Synchronize()
	has(t, f.judge(p, nil).exits(1).summary, "goes beyond")
}

func TestAForksApprovalIsKeptByTheSecondWorkflow(t *testing.T) {
	f, p := withApprovers(t)
	p.FromFork()
	both := func(action string, status int) {
		t.Helper()
		f.ReadOnly = true
		f.onPull(p, action).clone().run(nil).exits(status)
		f.ReadOnly = false
		f.afterWorkflow(p).run(nil).exits(status)
	}
	both("opened", 1)
	p.SetLabel(reviewer, label, true)
	both("labeled", 0)
	has(t, only(t, p.Comments).GetBody(), "approved by `reviewer`")
	p.Push(files{"README.md": "Reworded\n"})
	both("synchronize", 0)
	p.Push(files{"shared.gft": library("13k")})
	both("synchronize", 1)
}

func TestAScopeTooLargeToKeepStillCoversItself(t *testing.T) {
	change := func(more int) (*result.Diff, scope) {
		d := new(result.Diff)
		for i := range 1000 + more {
			file := digest(result.Approval{Growth: map[string]result.Growth{fmt.Sprint(i): {}}})
			d.Graphs = append(d.Graphs, result.GraphChange{File: file, Head: &result.Figures{Worst: 1}})
			d.Failures = append(d.Failures, result.Failure{Gate: result.GateOverBudget, File: file})
		}
		return d, newScope(d, "")
	}
	_, approved := change(0)
	saved := encode(state{Report: approved})
	for more, want := range []bool{true, false} {
		d, now := change(more)
		if decodeState(saved).Report.waive(d, now); d.Passed() != want || len(saved) > maxScopeSize {
			t.Errorf("with %d more graphs, it passes: %t; the state has %d bytes", more, d.Passed(), len(saved))
		}
	}
}

func TestWithApproversALooserConfigurationNeedsOne(t *testing.T) {
	all := project()
	all[".graft.yml"] = "approvers: [reviewer]\nlimits: {budget: 900k}\n"
	f := setup(t, all)
	p := f.openPull(files{".graft.yml": "approvers: [reviewer]\nlimits: {budget: 950k}\n"})
	has(t, f.judge(p, nil).exits(1).summary, "Graft: looser settings", "`limits.budget` is 950k")
	f.approve(p, reviewer).exits(0)
	p.Push(files{".graft.yml": "approvers: [reviewer]\n"})
	has(t, f.judge(p, nil).exits(1).summary, "`limits.budget` is gone")
}

func TestWithApproversARaisedBudgetAndAShellNeedOne(t *testing.T) {
	f, p := withApprovers(t)
	edited := func(budget, tools string) files {
		text := strings.NewReplacer("budget: 10k", "budget: "+budget, "  produces", "  tools: ["+tools+"]\n  produces").Replace(pipeline("Review"))
		return files{"shared.gft": library("1k"), "review.gft": text}
	}
	p.Push(edited("90k", "terminal"))
	has(t, f.judge(p, nil).exits(1).summary, "90,000", "terminal")
	f.approve(p, reviewer).exits(0)
	p.Push(edited("80k", "terminal"))
	f.judge(p, nil).exits(0)
	p.Push(edited("91k", "terminal"))
	f.judge(p, nil).exits(1)
	p.Push(edited("90k", "terminal, file_write"))
	f.judge(p, nil).exits(1)
}

func TestAnOutageAsksForARerunAndNotForANewApproval(t *testing.T) {
	for _, request := range []string{"GET /issues/1/comments", "GET /events"} {
		t.Run(request, func(t *testing.T) {
			f, p := withApprovers(t)
			f.approve(p, reviewer).exits(0)
			p.Push(files{"README.md": "More\n"})
			job := f.onPull(p, "synchronize").clone()
			f.Inject(fault{Request: request, Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"3600"}}})
			got := job.run(nil).exits(1)
			has(t, got.summary, "Re-run this job")
			lacks(t, got.summary, "take the label off")
			f.ClearFaults()
			job.run(nil).exits(0)
		})
	}
}
