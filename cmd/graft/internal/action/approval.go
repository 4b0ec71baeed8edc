package action

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github"
	"github.com/graft-lang/graft-action/lint/result"
)

// An approval is one putting on of the label, and what the pull request asked for at that moment.
//
// Who and when come from GitHub's timeline. What was asked for is known to a job whose head stood at that
// moment, and from the comment if it has not been written since. Later jobs find it in the comment's state.
type approval struct {
	At    time.Time `json:"at,omitzero"` // zero if GitHub does not tell
	Scope *scope    `json:"scope"`       // nil if it is not known, and then nothing is covered
}

// clockSlack is how far apart an event's payload and the timeline may date the same change.
const clockSlack = 5 * time.Second

// isFor reports whether a is for the label that was last put on at a time, which may be unknown.
func (a *approval) isFor(labeledAt time.Time) bool {
	return a != nil && !labeledAt.After(a.At.Add(clockSlack))
}

// isNew reports whether a tells more than the approval that is saved.
func (a *approval) isNew(saved *approval) bool {
	return a != nil && a.Scope != nil &&
		(!saved.isFor(a.At) || saved.Scope == nil || digest(a.Scope.Approval) != digest(saved.Scope.Approval))
}

// savedApproval returns what the comment tells about the label that is on, or nil.
func (p *pullRequest) savedApproval(labeledAt time.Time) *approval {
	saved := p.saved
	switch {
	case saved.Pull == 0:
		return nil
	case saved.Approval.isFor(labeledAt) && saved.Approval.Scope != nil:
		return saved.Approval
	case labeledAt.IsZero() && saved.Approval == nil, !labeledAt.IsZero() && !p.sticky.UpdatedAt.After(labeledAt):
		return &approval{labeledAt, &saved.Report} // this report stood when the label was put on
	}
	return nil
}

// approvePull waives the budget gates that the label covers. now is what the change asks for, and earlier
// is what this step read before it last wrote the comment, if it did.
func (j *job) approvePull(now scope, earlier *pullRequest) {
	p, judged := j.pull, j.event.Pull
	if j.label == "" || !p.live.HasLabel(j.label) {
		if p.live == judged && j.event.Action != "unlabeled" { // an old payload is no proof that it is off
			p.approval = p.saved.Approval
		}
		return
	}
	labeler, at := p.timeline.Labeler, p.timeline.LabeledAt
	// This job was started by putting the label on, or by opening the pull request with it.
	started := j.event.Action == "labeled" && strings.EqualFold(j.event.Label.Name, j.label) || j.event.Action == "opened" && judged.HasLabel(j.label)
	started = started && !at.After(judged.UpdatedAt.Add(clockSlack))
	if started && j.event.Rerun {
		started = !at.IsZero() || !j.superseded(p.live) // undated, it may have been put on again since
	} else if started && (labeler == "" || at.Before(judged.UpdatedAt.Add(-clockSlack))) { // the timeline is behind, or unread
		labeler, at = j.event.Sender.Login, judged.UpdatedAt
	}
	// Or the label came after the event, as before a re-run, and the head has stayed the same all along.
	later := (!at.IsZero() && !at.Before(judged.UpdatedAt) || !judged.HasLabel(j.label)) && !j.superseded(p.live) && !p.timeline.RewroteAt.After(judged.UpdatedAt)

	p.approval = p.savedApproval(at)
	if earlier != nil && earlier.approval.isFor(at) && earlier.approval.Scope != nil {
		p.approval = earlier.approval
	} else if earlier != nil && p.approval == nil {
		p.approval = earlier.savedApproval(at)
	}
	p.approval = cmp.Or(p.approval, &approval{At: at})
	if j.diff != nil && (started || later) {
		p.approval = &approval{p.approval.At, &now}
	}
	if j.diff != nil {
		j.applyApproval(now, p, labeler, cmp.Or(p.live.User.Login, judged.User.Login))
	}
}

// applyApproval waives what a pull request's approval covers, if its labeler may approve. If a budget
// gate stays shut, it says why.
func (j *job) applyApproval(now scope, p *pullRequest, labeler, author string) {
	d := j.diff
	if !trippedBudgetGate(d) {
		return
	}
	why := mayNotApprove(d.Approvers, labeler, author)
	if why == "" && p.approval.Scope != nil {
		why = "covers what the pull request asked for when it was put on, and this goes beyond that"
		if p.approval.Scope.waive(d, now) && labeler != "" && !slices.Contains(d.ApprovedBy, labeler) {
			d.ApprovedBy = append(d.ApprovedBy, labeler)
		}
	}
	if !trippedBudgetGate(d) {
		return
	}
	who := ""
	if len(d.Approvers) > 0 {
		who = approversBut(d.Approvers, author) + " must "
	}
	j.notice("The label `%s` %s. To approve the change as it is now, %stake the label off and put it on again.",
		j.label, cmp.Or(why, unknownScope(p.sticky)), who)
}

// mayNotApprove returns why a label does not count, or "" if it does.
func mayNotApprove(approvers []string, labeler, author string) string {
	switch {
	case len(approvers) == 0:
		return ""
	case labeler == "" || author == "":
		return "does not count, since GitHub does not tell this job who put it on; that needs the permission `pull-requests: read`"
	case strings.EqualFold(labeler, author):
		return "does not count, since `" + labeler + "`, who put it on, is the pull request's author"
	case !slices.ContainsFunc(approvers, func(login string) bool { return strings.EqualFold(login, labeler) }):
		return "does not count, since `" + labeler + "`, who put it on, is not among the `approvers`"
	}
	return ""
}

// approversBut names those who can approve an author's pull request.
func approversBut(approvers []string, author string) string {
	others := slices.DeleteFunc(slices.Clone(approvers), func(login string) bool { return strings.EqualFold(login, author) })
	if len(others) == 0 || len(others) > 5 {
		return "one of the `approvers` other than the author"
	}
	return "`" + strings.Join(others, "` or `") + "`"
}

// unknownScope says why it is not known what a label was put on.
func unknownScope(sticky *github.Sticky) string {
	const nothing = "covers nothing, since "
	switch {
	case sticky != nil && sticky.EditedBy != "":
		return nothing + "`" + sticky.EditedBy + "` edited the comment that records what was approved"
	case sticky != nil && sticky.EditorUnknown:
		return nothing + "GitHub does not tell who last edited the comment that records what was approved"
	}
	return nothing + "the pull request has changed since it was put on, and no comment records what was approved"
}

func trippedBudgetGate(d *result.Diff) bool {
	return slices.ContainsFunc(d.Failures, func(f result.Failure) bool { return f.Gate != result.GateFindings && !f.Waived })
}
