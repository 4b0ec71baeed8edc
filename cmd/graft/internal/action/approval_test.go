package action

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github/githubtest"
	"github.com/graft-lang/graft-action/lint/result"
)

func overBudget(t *testing.T) (*world, *githubtest.Pull) {
	w := newWorld(t, project())
	return w, w.openPull(files{"shared.gft": library("12k")})
}

func TestTheLabelWorksOnARerunAndNeverWaivesAnError(t *testing.T) {
	w, p := overBudget(t)
	first := w.onPull(p, "opened").checkout()
	has(t, first.run(nil).exits(1).summary, label)
	p.SetLabel(label, true)
	has(t, first.run(nil).exits(0).outputs["passed"], "true")
	first.run(with{"approval-label": ""}).exits(1)
	first.run(with{"approval-label": "another"}).exits(1)

	labelled := w.onPull(p, "labeled").checkout()
	p.SetLabel(label, false)
	labelled.run(nil).exits(1)

	p.Push(files{"triage.gft": misspelt("Triage")})
	p.SetLabel(label, true)
	w.onPull(p, "labeled").checkout().run(nil).exits(1)
}

func TestFurtherGrowthNeedsTheLabelAgain(t *testing.T) {
	for name, renew := range map[string]func(*world, *githubtest.Pull){
		"the job for putting it on runs": func(w *world, p *githubtest.Pull) {
			w.Break(fault{Request: "GET /events", Status: http.StatusNotFound})
			p.SetLabel(label, true)
			w.onPull(p, "labeled").checkout().run(nil).exits(0)
		},
		"the job for taking it off runs": func(w *world, p *githubtest.Pull) {
			w.Break(fault{Request: "GET /events", Status: http.StatusNotFound})
			w.onPull(p, "unlabeled").checkout().run(nil).exits(1)
			p.SetLabel(label, true)
		},
		"neither runs": func(_ *world, p *githubtest.Pull) { p.SetLabel(label, true) },
	} {
		t.Run(name, func(t *testing.T) {
			w, p := overBudget(t)
			p.SetLabel(label, true)
			labelled := w.onPull(p, "labeled").checkout()
			labelled.run(nil).exits(0)
			p.Push(files{"shared.gft": library("11k")})
			w.judge(p, nil).exits(0)
			p.Push(files{"shared.gft": library("13k")})
			has(t, w.judge(p, nil).exits(1).summary, "put it on again")
			labelled.run(nil)
			w.judge(p, nil).exits(1)

			p.SetLabel(label, false)
			renew(w, p)
			w.judge(p, nil).exits(0)
		})
	}
}

// withAndWithoutDates runs a test where GitHub tells when a label was put on, and where it does not.
func withAndWithoutDates(t *testing.T, test func(t *testing.T, w *world, dated bool)) {
	for name, dated := range map[string]bool{"dated": true, "undated": false} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, project())
			if !dated {
				w.Break(fault{Request: "GET /events", Status: http.StatusNotFound})
			}
			test(t, w, dated)
		})
	}
}

func TestALabelPutOnEarlyCoversNoLaterGrowth(t *testing.T) {
	withAndWithoutDates(t, func(t *testing.T, w *world, dated bool) {
		p := w.openPull(files{"README.md": "Reworded\n"})
		p.SetLabel(label, true)
		w.onPull(p, "labeled").checkout().run(nil).exits(0)
		if dated {
			count(t, p.Comments, 0)
		}
		p.Push(files{"shared.gft": library("12k")})
		for range 2 { // the second time there is a comment
			has(t, w.judge(p, nil).exits(1).summary, "put it on again")
		}
		w.Break(fault{Request: "GET /issues/1/comments", Status: http.StatusUnprocessableEntity, Times: 1})
		w.judge(p, nil).exits(1)

		p.SetLabel(label, false)
		p.SetLabel(label, true)
		w.onPull(p, "labeled").checkout().run(nil).exits(0)
	})
}

func TestALabelThatNoJobHasSeenCoversTheNextPush(t *testing.T) {
	w, p := overBudget(t)
	w.judge(p, nil).exits(1)
	p.SetLabel(label, true)
	p.Push(files{"README.md": "Reworded\n"})
	w.judge(p, nil).exits(0)
	p.Push(files{"shared.gft": library("13k")})
	w.judge(p, nil).exits(1)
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
			withAndWithoutDates(t, func(t *testing.T, w *world, _ bool) {
				p := w.openPull(files{"shared.gft": library("12k")})
				if job.commented {
					w.judge(p, nil)
				}
				w.ReadOnly = job.readOnly
				first := w.onPull(p, "synchronize").checkout()
				p.SetLabel(label, true)
				first.run(job.inputs).exits(0)
				w.onPull(p, "labeled").checkout().run(job.inputs).exits(0)
				p.Push(files{"shared.gft": library("13k")})
				o := w.judge(p, job.inputs).exits(1)
				has(t, o.summary, "put it on again")
				has(t, o.outputs["passed"], "false")
			})
		})
	}
}

func TestTheLabelFollowsIntoTheQueueAndOntoTheBranch(t *testing.T) {
	w, p := overBudget(t)
	before := w.Repo.Git("rev-parse", "main")
	queue := func() outcome {
		group := payload{"base_sha": before, "head_ref": "refs/heads/gh-readonly-queue/main/pr-1-" + before}
		return w.on("merge_group", p.GetMergeCommitSHA(), payload{"merge_group": group}).checkout().run(nil)
	}
	queue().exits(1).grew("11000")
	p.SetLabel(label, true)
	w.judge(p, nil).exits(0)
	queue().exits(0)
	count(t, w.Writes(), 0)
	p.Push(files{"shared.gft": library("13k")})
	queue().exits(1)
	p.Push(files{"shared.gft": library("12k")})

	push := func(before, after string) outcome {
		commit := payload{"id": after, "message": "Merge pull request #1 from topic"}
		return w.on("push", after, payload{"before": before, "after": after, "commits": []payload{commit}}).checkout().run(nil)
	}
	merged := p.Merge()
	push(before, merged).exits(0).grew("11000")
	w.Break(fault{Request: "GET /pulls", Status: http.StatusNotFound})
	push(before, merged).exits(0)
	push(before, w.Repo.Commit("main", nil)).exits(1) // its message alone proves nothing
}

func TestFiguresTooManyToKeepStillCoverThemselves(t *testing.T) {
	change := func(more int) *result.Diff {
		d := new(result.Diff)
		for i := range 3000 + more {
			file := digest([]result.Approval{{Graph: fmt.Sprint(i)}})
			d.Graphs = append(d.Graphs, result.GraphChange{File: file, Head: &result.Figures{Worst: 1}})
			d.Failures = append(d.Failures, result.Failure{Gate: result.GateOverBudget, File: file})
		}
		return d
	}
	state := (&approval{Figures: change(0).Figures()}).encode()
	same, larger := change(0), change(1)
	decodeApproval(state).waive(same)
	decodeApproval(state).waive(larger)
	if len(state) > maxApprovalSize || !same.Passed() || larger.Passed() {
		t.Errorf("%d bytes; the same change passes: %t; a larger one: %t", len(state), same.Passed(), larger.Passed())
	}
}
