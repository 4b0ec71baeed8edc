package action

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"strings"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github"
	"github.com/graft-lang/graft-action/report"
)

// A pullRequest is what a job has read about the pull request that it judges, and what it failed to post.
type pullRequest struct {
	live     *github.Pull // as it is now, or the event's if that cannot be read
	timeline github.Timeline
	sticky   *github.Sticky // nil if the comments are off or cannot be read
	saved    state          // from the comment; zero if there is none that can be trusted
	approval *approval      // nil unless the label is on

	reviewed bool     // the inline review is up to date
	unposted []string // what could not be written
	problem  error    // why
}

// maxCatchUps is how often a job follows a pull request that keeps changing while it writes.
const maxCatchUps = 2

// updatePull applies the label, and brings the comment and the review up to date.
//
// GitHub has no conditional write, so this job's may land on top of a newer job's. It therefore looks at
// the pull request again after writing. If that has changed, it judges the new state and writes once
// more. Whichever job writes last thus leaves the newest report. The job's own verdict stays as it is.
func (j *job) updatePull(ctx context.Context) {
	j.pull = &pullRequest{live: j.event.Pull}
	var earlier *pullRequest
	for catchUps := maxCatchUps; ; catchUps-- {
		writes := j.client.Writes
		j.post(ctx, earlier)
		earlier = j.pull
		// A push right after the label must not keep this job from recording what was approved.
		unsaved := j.superseded(earlier.live) && earlier.sticky != nil && earlier.approval.needsSaving(earlier.saved.Approval)
		if catchUps == 0 || j.client.Writes == writes && !unsaved {
			return
		}
		live, event := j.readLive(ctx), j.event
		if j.superseded(live) {
			event = event.About(live)
		} else if !j.relabeled(ctx, live) {
			return
		}
		j = &job{step: j.step, event: event, pull: &pullRequest{live: live}}
		j.judge(ctx)
	}
}

// relabeled reports whether the label has been put on or taken off since the job last read the pull request.
func (j *job) relabeled(ctx context.Context, live *github.Pull) bool {
	on := live.HasLabel(j.label)
	return on != j.pull.live.HasLabel(j.label) || on && j.readTimeline(ctx, live.Number).LabeledAt.After(j.pull.timeline.LabeledAt)
}

// post writes the review and then the comment, unless a newer job will.
func (j *job) post(ctx context.Context, earlier *pullRequest) {
	p := j.pull
	if j.diff != nil && j.review && !j.superseded(j.readLive(ctx)) {
		j.postReview(ctx)
	}
	// The review can take long, so the comment is decided on what is read after it.
	p.live, p.timeline = j.readLive(ctx), j.readTimeline(ctx, p.live.Number)
	var unreadable error
	if j.comment != commentNever {
		p.sticky, unreadable = j.client.Sticky(ctx, p.live.Number, j.key)
		p.saved, j.outage = j.trustedState(p.sticky, p.live.Number), j.outage || github.Outage(unreadable)
	}
	next := state{Pull: p.live.Number, Base: j.base.Commit, EventAt: j.event.Pull.UpdatedAt, Report: j.scope(ctx)}
	j.approvePull(next.Report, earlier)
	next.Approval = p.approval
	if j.superseded(p.live) || p.saved.isNewerThan(next) {
		j.notice("The pull request has changed since this job started, so its comments are left to the newer job.")
	} else if j.comment != commentNever {
		j.postComment(ctx, next, unreadable)
	}
}

func (j *job) readLive(ctx context.Context) *github.Pull {
	live, err := j.client.Pull(ctx, j.event.Pull.Number)
	if err != nil {
		j.logUnread("The pull request is taken as the event has it, since it cannot be read", err)
		return j.event.Pull
	}
	return live
}

func (s *step) readTimeline(ctx context.Context, number int) github.Timeline {
	timeline, err := s.client.Timeline(ctx, number, s.label)
	if err != nil {
		s.logUnread("The pull request's events cannot be read", err)
		s.outage = s.outage || github.Outage(err)
	}
	return timeline
}

// superseded reports whether the pull request has had a push or a new base branch since the event.
func (j *job) superseded(live *github.Pull) bool {
	judged := j.event.Pull
	differs := cmp.Or(live.Head.SHA, judged.Head.SHA) != judged.Head.SHA || cmp.Or(live.Base.Ref, judged.Base.Ref) != judged.Base.Ref
	return differs && !live.UpdatedAt.Before(judged.UpdatedAt) // the API can be behind the event
}

func (j *job) postReview(ctx context.Context) {
	var notices []string
	var err error
	if j.unmapped != nil {
		err = fmt.Errorf("cannot match lines with the pull request's head: %w", j.unmapped)
	} else {
		notices, err = j.client.Review(ctx, j.event.Pull, j.key, j.inline)
	}
	if j.pull.reviewed = err == nil; err == nil {
		j.notices = append(j.notices, notices...)
	} else if len(j.inline) > 0 {
		j.pull.failed("the inline review", err)
	}
}

// postComment writes the report. If there is none, it withdraws an earlier verdict, which must not
// stand for a head that was not judged.
func (j *job) postComment(ctx context.Context, next state, unreadable error) {
	p := j.pull
	wanted := j.diff != nil && (j.comment == commentAlways || report.Noteworthy(j.diff))
	if p.sticky == nil && wanted {
		p.failed("the comment", unreadable)
	}
	if p.sticky == nil || !wanted && !p.sticky.Exists() {
		return
	}
	encoded := encode(next)
	markdown := j.markdown(p.sticky.Room(encoded))
	// A new base or event alone is not worth an edit.
	if p.sticky.Says(markdown) && p.saved.Pull != 0 && reflect.DeepEqual(p.saved.content(), decodeState(encoded).content()) {
		encoded = p.sticky.State
	}
	if err := p.sticky.Write(ctx, markdown, encoded); err != nil {
		p.failed("the comment", err)
	}
}

func (p *pullRequest) failed(what string, err error) {
	p.unposted, p.problem = append(p.unposted, what), err
}

// notice returns the one notice about all that could not be posted, if anything.
func (p *pullRequest) notice() []string {
	if p == nil || len(p.unposted) == 0 {
		return nil
	}
	text := fmt.Sprintf("Could not post %s: %s.", strings.Join(p.unposted, " or "), p.problem)
	if github.Refused(p.problem) {
		text += " That needs the permission `pull-requests: write`, which a job for a fork or for Dependabot lacks by default."
	}
	return []string{text + " The job's summary has the whole report."}
}
