package action

import (
	"net/http"
	"sync"
	"testing"
)

// Most of these tests hold up one request of a job, and let other jobs run from start to end meanwhile.

func TestJobsThatStartTogetherLeaveOneOfEachComment(t *testing.T) {
	for _, request := range []string{"POST /reviews", "POST /comments"} {
		t.Run(request, func(t *testing.T) {
			f, p := overBudget(t)
			f.Delay(request, func() {
				f.Delay(request, func() { f.judge(p, nil) })
				f.judge(p, nil)
			})
			f.judge(p, nil).exits(1)
			count(t, p.Comments, 1)
			count(t, p.Inline, 1)
		})
	}
}

func TestJobsThatRunFreelyAtOnceLeaveTheNewestReport(t *testing.T) {
	f, p := overBudget(t)
	var jobs []*testJob
	for _, size := range []string{"2k", "3k", "13k"} {
		p.Push(files{"shared.gft": library(size)})
		jobs = append(jobs, f.onPull(p, "synchronize").clone())
	}
	p.SetLabel(reviewer, label, true)
	var running sync.WaitGroup
	for _, job := range append(jobs, f.onPull(p, "labeled").clone(), f.onPull(p, "edited").clone()) {
		running.Go(func() { job.run(nil) })
	}
	running.Wait()
	has(t, only(t, p.Comments).GetBody(), "13k", "approved by")
	has(t, only(t, p.Inline).GetBody(), "13k")
}

func TestAnOlderJobThatWritesLastLeavesTheNewerReport(t *testing.T) {
	for _, request := range []string{"GET /files", "POST /reviews", "POST /comments", "PATCH "} {
		t.Run(request, func(t *testing.T) {
			f := setup(t, project())
			p := f.openPull(files{"shared.gft": library("2k")})
			if request == "PATCH " {
				f.judge(p, nil)
				p.Push(files{"shared.gft": library("3k")})
			}
			f.Delay(request, func() {
				p.Push(files{"shared.gft": library("12k")})
				f.judge(p, nil)
			})
			f.judge(p, nil).exits(0)
			has(t, only(t, p.Comments).GetBody(), "over budget", p.Head.GetSHA())
			has(t, only(t, p.Inline).GetBody(), "12k")
		})
	}
}

func TestALateFailureDoesNotOutliveItsFix(t *testing.T) {
	f, p := overBudget(t)
	f.Delay("POST /comments", func() {
		p.Push(files{"shared.gft": library("1k")})
		f.judge(p, nil) // which has nothing to report
	})
	f.judge(p, nil).exits(1)
	has(t, only(t, p.Comments).GetBody(), "no budget changes")
}

func TestALateWriteDoesNotUndoAnApproval(t *testing.T) {
	f, p := overBudget(t)
	f.Delay("POST /comments", func() {
		p.SetLabel(reviewer, label, true)
		f.onPull(p, "labeled").clone().run(nil)
	})
	f.judge(p, nil)
	has(t, only(t, p.Comments).GetBody(), "approved by `reviewer`")
	p.Push(files{"README.md": "Reworded\n"})
	f.judge(p, nil).exits(0)
}

func TestAReportOnAnOlderBaseDoesNotReplaceANewerOne(t *testing.T) {
	f := setup(t, project())
	p := f.openPull(files{"shared.gft": library("6k")})
	old := f.onPull(p, "opened").clone()
	f.Repo.Commit("main", files{".graft.yml": "budget: {max-increase: 10%}\n"})
	p.Synchronize()
	f.onPull(p, "edited").clone().run(nil).exits(1)
	old.run(nil).exits(0)
	has(t, only(t, p.Comments).GetBody(), "❌")
}

func TestACommentThatIsDeletedUnderAJobIsPostedAgain(t *testing.T) {
	f, p := overBudget(t)
	f.judge(p, nil)
	p.Push(files{"shared.gft": library("13k")})
	f.Delay("PATCH ", func() { p.Comments = nil })
	f.judge(p, nil)
	has(t, only(t, p.Comments).GetBody(), "13k")

	p.Push(files{"shared.gft": library("14k")})
	f.Inject(fault{Request: "PATCH ", Status: http.StatusNotFound}) // as for a token that may not write
	has(t, f.judge(p, nil).summary, "Could not post the comment")
}
