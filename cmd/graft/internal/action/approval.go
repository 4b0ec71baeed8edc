package action

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github"
	"github.com/graft-lang/graft-action/lint/result"
)

// An approval records who put the label on, when, and how much growth the pull request had then.
//
// Who and when come from GitHub's timeline. The growth comes from the first of these that applies:
//   - this job's own result, if it judges the commit that the label was put on;
//   - the approval that an earlier job saved in the comment;
//   - the figures that the comment shows, if it has not been written since the label was put on.
type approval struct {
	labeling
	Scope *scope `json:"scope"` // nil if it is not known, and then nothing is covered
}

// A labeling is who last put the label on, and when. Either is zero if GitHub does not tell.
type labeling struct {
	By string    `json:"by,omitempty"`
	At time.Time `json:"at,omitzero"`
}

// clockSlack is how far apart an event's payload and the timeline may date the same change.
const clockSlack = 5 * time.Second

// isFor reports whether a is for a labeling, and not for an earlier one or someone else's.
func (a *approval) isFor(l labeling) bool {
	return a != nil && !l.At.After(a.At.Add(clockSlack)) && (l.By == "" || a.By == "" || strings.EqualFold(l.By, a.By))
}

// hasScopeFor reports whether a is for a labeling, and knows what that approved.
func (a *approval) hasScopeFor(l labeling) bool { return a.isFor(l) && a.Scope != nil }

// needsSaving reports whether a has a scope that the saved approval lacks.
func (a *approval) needsSaving(saved *approval) bool {
	return a != nil && a.Scope != nil && (!saved.hasScopeFor(a.labeling) || digest(a.Scope.Approval) != digest(saved.Scope.Approval))
}

// savedApproval returns what the comment tells about a labeling, or nil.
func (p *pullRequest) savedApproval(l labeling) *approval {
	if p == nil || p.saved.Pull == 0 {
		return nil
	}
	switch saved := p.saved.Approval; {
	case saved.hasScopeFor(l):
		return saved
	case saved.isFor(l), !l.At.IsZero() && p.sticky.UpdatedAt.After(l.At): // the report is newer than the label
		return nil
	}
	return &approval{l, &p.saved.Report}
}

// approvePull waives the budget gates that the label covers. now is the change's present growth. earlier
// is nil, unless this step has written the comment already: then it is what was read before that write.
func (j *job) approvePull(now scope, earlier *pullRequest) {
	p := j.pull
	if j.label == "" || !p.live.HasLabel(j.label) {
		if p.live == j.event.Pull && j.event.Action != "unlabeled" { // only the payload says that the label is off, and that may be old
			p.approval = p.saved.Approval
		}
		return
	}
	l, started := j.lastLabeling()
	p.approval = cmp.Or(p.savedApproval(l), earlier.savedApproval(l), &approval{labeling: l})
	if earlier != nil && earlier.approval.hasScopeFor(l) {
		p.approval = earlier.approval
	}
	if j.diff == nil {
		return
	}
	// If the saved scope has the same edits, keep it: the approver saw that, and this job may have an older base.
	recorded := p.approval.Scope != nil && now.Edits != "" && p.approval.Scope.Edits == now.Edits
	if started || !recorded && j.judgesLabeledHead(l.At) {
		p.approval = &approval{p.approval.labeling, &now}
	}
	j.applyApproval(now, p, l.By, cmp.Or(p.live.User.Login, j.event.Pull.User.Login))
}

// lastLabeling returns the labeling of the label that is on, and whether it is what started this job.
// Opening a pull request with the label counts as putting it on.
func (j *job) lastLabeling() (l labeling, started bool) {
	event, timeline := j.event, j.pull.timeline
	l = labeling{timeline.Labeler, timeline.LabeledAt}
	labeled := event.Action == "labeled" && strings.EqualFold(event.Label.Name, j.label) || event.Action == "opened" && event.Pull.HasLabel(j.label)
	switch eventAt := event.Pull.UpdatedAt; {
	case !labeled || l.At.After(eventAt.Add(clockSlack)):
		return l, false
	case event.Rerun: // with no date, the label may have been put on again for a later head
		return l, !l.At.IsZero() || !j.superseded(j.pull.live)
	case l.By == "" || l.At.Before(eventAt.Add(-clockSlack)): // the timeline is unread, or behind
		return labeling{event.Sender.Login, eventAt}, true
	}
	return l, true
}

// judgesLabeledHead reports whether the label was put on the commit that this job judges: it came after
// the job's event, and nothing has been pushed since. That is so when a user labels and then re-runs a job.
func (j *job) judgesLabeledHead(labeledAt time.Time) bool {
	judged, timeline := j.event.Pull, j.pull.timeline
	since := func(at time.Time) bool { return !at.IsZero() && !at.Before(judged.UpdatedAt) }
	// Dates are in whole seconds, so for a push that found the label on, it must have been taken off since.
	later := !judged.HasLabel(j.label) || since(labeledAt) && (j.event.Action != "synchronize" || since(timeline.UnlabeledAt))
	return later && !j.superseded(j.pull.live) && !timeline.RewroteAt.After(judged.UpdatedAt)
}

// applyApproval waives what a pull request's approval covers, if its labeler may approve. If a budget
// gate still fails, it adds a notice that says why.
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
	} else if j.outage { // the approval may well be in order
		j.notice("The label `%s` could not be checked, since GitHub failed to answer. Re-run this job.", j.label)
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
