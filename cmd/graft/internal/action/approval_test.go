package action

import (
	"net/http"
	"testing"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github/githubtest"
)

func overBudget(t *testing.T) (*fixture, *githubtest.Pull) {
	f := setup(t, project())
	return f, f.openPull(files{"shared.gft": library("12k")})
}

func TestTheLabelWorksOnARerunAndNeverWaivesAnError(t *testing.T) {
	f, p := overBudget(t)
	first := f.onPull(p, "opened").clone()
	has(t, first.run(nil).exits(1).summary, label)
	p.SetLabel(reviewer, label, true)
	has(t, first.run(nil).exits(0).outputs["passed"], "true")
	first.run(with{"approval-label": ""}).exits(1)
	first.run(with{"approval-label": "another"}).exits(1)

	labelled := f.onPull(p, "labeled").clone()
	p.SetLabel(reviewer, label, false)
	labelled.run(nil).exits(1)

	p.Push(files{"triage.gft": misspelt("Triage")})
	p.SetLabel(reviewer, label, true)
	f.onPull(p, "labeled").clone().run(nil).exits(1)
}

func TestFurtherGrowthNeedsTheLabelAgain(t *testing.T) {
	for name, renew := range map[string]func(*fixture, *githubtest.Pull){
		"the job for putting it on runs": func(f *fixture, p *githubtest.Pull) {
			f.Inject(fault{Request: "GET /events", Status: http.StatusNotFound})
			p.SetLabel(reviewer, label, true)
			f.onPull(p, "labeled").clone().run(nil).exits(0)
		},
		"the job for taking it off runs": func(f *fixture, p *githubtest.Pull) {
			f.Inject(fault{Request: "GET /events", Status: http.StatusNotFound})
			f.onPull(p, "unlabeled").clone().run(nil).exits(1)
			p.SetLabel(reviewer, label, true)
		},
		"neither runs": func(_ *fixture, p *githubtest.Pull) { p.SetLabel(reviewer, label, true) },
	} {
		t.Run(name, func(t *testing.T) {
			f, p := overBudget(t)
			p.SetLabel(reviewer, label, true)
			labelled := f.onPull(p, "labeled").clone()
			labelled.run(nil).exits(0)
			p.Push(files{"shared.gft": library("11k")})
			f.judge(p, nil).exits(0)
			p.Push(files{"shared.gft": library("13k")})
			has(t, f.judge(p, nil).exits(1).summary, "put it on again")
			labelled.run(nil)
			f.judge(p, nil).exits(1)

			p.SetLabel(reviewer, label, false)
			renew(f, p)
			f.judge(p, nil).exits(0)
		})
	}
}

// withAndWithoutDates runs a test where GitHub tells when a label was put on, and where it does not.
func withAndWithoutDates(t *testing.T, test func(t *testing.T, f *fixture)) {
	for name, dated := range map[string]bool{"dated": true, "undated": false} {
		t.Run(name, func(t *testing.T) {
			f := setup(t, project())
			if !dated {
				f.Inject(fault{Request: "GET /events", Status: http.StatusNotFound})
			}
			test(t, f)
		})
	}
}

func TestALabelPutOnEarlyCoversNoLaterGrowth(t *testing.T) {
	withAndWithoutDates(t, func(t *testing.T, f *fixture) {
		p := f.openPull(files{"README.md": "Reworded\n"})
		p.SetLabel(reviewer, label, true)
		f.onPull(p, "labeled").clone().run(nil).exits(0)
		count(t, p.Comments, 0)
		p.Push(files{"shared.gft": library("12k")})
		for range 2 { // the second time there is a comment
			has(t, f.judge(p, nil).exits(1).summary, "put it on again")
		}
		f.Inject(fault{Request: "GET /issues/1/comments", Status: http.StatusUnprocessableEntity, Times: 1})
		f.judge(p, nil).exits(1)

		p.SetLabel(reviewer, label, false)
		p.SetLabel(reviewer, label, true)
		f.onPull(p, "labeled").clone().run(nil).exits(0)
	})
}

func TestALabelThatNoJobHasSeenCoversTheNextPush(t *testing.T) {
	f, p := overBudget(t)
	f.judge(p, nil).exits(1)
	p.SetLabel(reviewer, label, true)
	p.Push(files{"README.md": "Reworded\n"})
	f.judge(p, nil).exits(0)
	p.Push(files{"shared.gft": library("13k")})
	f.judge(p, nil).exits(1)
}

func TestWhereNoFiguresCanBeKeptTheLabelCoversNoLaterPush(t *testing.T) {
	for name, job := range map[string]struct {
		commented, readOnly bool
		inputs              with
	}{
		"the token only reads": {readOnly: true},
		"it once could write":  {commented: true, readOnly: true},
		"comments are off":     {inputs: with{"comment": "never"}},
	} {
		t.Run(name, func(t *testing.T) {
			withAndWithoutDates(t, func(t *testing.T, f *fixture) {
				p := f.openPull(files{"shared.gft": library("12k")})
				if job.commented {
					f.judge(p, nil)
				}
				f.ReadOnly = job.readOnly
				first := f.onPull(p, "synchronize").clone()
				p.SetLabel(reviewer, label, true)
				first.run(job.inputs).exits(0)
				f.onPull(p, "labeled").clone().run(job.inputs).exits(0)
				p.Push(files{"shared.gft": library("13k")})
				o := f.judge(p, job.inputs).exits(1)
				has(t, o.summary, "put it on again")
				has(t, o.outputs["passed"], "false")
			})
		})
	}
}

func TestTheLabelFollowsIntoTheQueueAndOntoTheBranch(t *testing.T) {
	f, p := overBudget(t)
	before := f.Repo.Tip("main")
	queue := func() outcome {
		group := payload{"base_sha": before, "head_ref": "refs/heads/gh-readonly-queue/main/pr-1-" + before}
		return f.on("merge_group", p.GetMergeCommitSHA(), payload{"merge_group": group}).clone().run(nil)
	}
	queue().exits(1).grew("11000")
	f.approve(p, reviewer).exits(0)
	queue().exits(0)
	count(t, f.Writes(), 0)
	p.Push(files{"shared.gft": library("13k")})
	queue().exits(1)
	p.Push(files{"shared.gft": library("12k")})

	push := func(before, after string) outcome {
		commit := payload{"id": after, "message": "Merge pull request #1 from topic"}
		return f.on("push", after, payload{"before": before, "after": after, "commits": []payload{commit}}).clone().run(nil)
	}
	merged := p.Merge()
	push(before, merged).exits(0).grew("11000")
	f.Inject(fault{Request: "GET /pulls", Status: http.StatusNotFound})
	push(before, merged).exits(0)
	push(before, f.Repo.Commit("main", nil)).exits(1) // its message alone proves nothing
}
