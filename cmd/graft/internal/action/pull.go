package action

import (
	"context"
	"fmt"
	"strings"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/report"
)

// A pullRequest is the one that the job is about.
type pullRequest struct {
	event  *github.Pull   // as it was when the job first ran
	live   *github.Pull   // as it is now, or the same as event if that cannot be read
	sticky *github.Sticky // nil if the comments cannot be read
	// unposted is what could not be written, and problem is why.
	unposted []string
	problem  error

	needsComment  bool // only a comment can tell later jobs what the label was seen with
	waivedOnTrust bool // the label is older than this change, and counts only if its figures can be kept
}

func (j *job) openPull(ctx context.Context) {
	p := &pullRequest{event: j.event.Pull, live: j.event.Pull, problem: j.noClient}
	j.pull = p
	if j.client == nil {
		return
	}
	if live, err := j.client.Pull(ctx, p.event.Number); err == nil {
		p.live = live
	} else if j.label != "" {
		j.log("The labels are those of the event, since the present ones cannot be read: " + err.Error())
	}
	if j.comment != commentNever {
		p.sticky, p.problem = j.client.Sticky(ctx, p.event.Number, j.key)
	}
}

// movedOn reports whether the pull request has another head by now.
func (p *pullRequest) movedOn() bool {
	return p.live.Head.SHA != "" && p.live.Head.SHA != p.event.Head.SHA
}

// superseded reports whether a later push has its own job, whose report this one must not replace.
func (p *pullRequest) superseded() bool {
	return p.movedOn() && !p.event.UpdatedAt.IsZero() && p.live.UpdatedAt.After(p.event.UpdatedAt)
}

// keep sets what the comment is to remember.
func (p *pullRequest) keep(state string) {
	if p.sticky != nil {
		p.sticky.State = state
	}
}

func (p *pullRequest) failed(what string, err error) {
	p.unposted, p.problem = append(p.unposted, what), err
}

// notice returns the one notice about all that could not be posted, if anything.
func (p *pullRequest) notice() []string {
	if len(p.unposted) == 0 {
		return nil
	}
	text := fmt.Sprintf("Could not post %s: %s.", strings.Join(p.unposted, " or "), p.problem)
	if github.Refused(p.problem) {
		text += " That needs the permission `pull-requests: write`, which a job for a fork or for Dependabot lacks by default."
	}
	return []string{text + " The job's summary has the whole report."}
}

// postReview brings the inline review up to date, and reports whether it did.
func (j *job) postReview(ctx context.Context, d *result.Diff, source load.Source) bool {
	candidates := github.Candidates(d, source, j.lines)
	notices, err := []string(nil), j.noClient
	if j.unmapped != nil {
		err = fmt.Errorf("cannot match lines with the pull request's head: %w", j.unmapped)
	} else if j.client != nil {
		notices, err = j.client.Review(ctx, j.event.Pull, j.key, candidates)
	}
	if err == nil {
		j.notices = append(j.notices, notices...)
	} else if len(candidates) > 0 {
		j.pull.failed("the inline review", err)
	}
	return err == nil
}

// postComment brings the sticky comment up to date, and reports whether the job may keep one.
func (j *job) postComment(ctx context.Context, d *result.Diff) (allowed bool) {
	p := j.pull
	wanted := j.comment == commentAlways || report.Noteworthy(d)
	var err error
	if p.sticky == nil {
		err = p.problem
	} else if wanted = wanted || p.sticky.Exists() || p.needsComment; wanted {
		err = p.sticky.Write(ctx, j.markdown(d, p.sticky.Room()))
	}
	if err != nil && wanted {
		p.failed("the comment", err)
	}
	return j.client != nil && !github.Refused(err)
}

// withdrawComment replaces an earlier report, whose verdict must not stand for a head that was not judged.
func (j *job) withdrawComment(ctx context.Context, markdown string) {
	if j.event == nil || j.event.Pull == nil || j.pull != nil {
		return
	}
	if j.openPull(ctx); j.pull.sticky != nil && j.pull.sticky.Exists() && !j.pull.superseded() {
		_ = j.pull.sticky.Write(ctx, markdown) // the job fails either way, and says why
	}
}
