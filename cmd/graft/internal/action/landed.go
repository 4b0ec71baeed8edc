package action

import (
	"cmp"
	"context"
	"slices"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github"
	"github.com/graft-lang/graft-action/lint/result"
)

// A landing is one part of a push: the commits up to one that merged some pull requests.
type landing struct {
	commit string
	pulls  []*github.Pull
}

// judgeLandedPulls looks again at a merge group or a push that trips a budget gate. Each pull request
// in it is judged by itself and with its approval, as it was before it was merged.
func (j *job) judgeLandedPulls(ctx context.Context) {
	if !j.client.Usable() || !trippedBudgetGate(j.diff) {
		return
	}
	landings, err := j.landings(ctx)
	if len(landings) > 1 && j.baseName == "" {
		err = cmp.Or(j.judgeEach(ctx, landings), err)
	} else {
		for _, l := range landings {
			err = cmp.Or(j.followApprovals(ctx, l.pulls), err)
		}
	}
	if err != nil && trippedBudgetGate(j.diff) {
		j.notice("Could not look at the pull requests that this change brings, or at their approvals: %v.", err)
	}
}

// maxPushedCommits is how many of a push's newest commits are asked about.
const maxPushedCommits = 100

// landings splits the change after each commit that merged a pull request into the branch.
func (j *job) landings(ctx context.Context) (landings []landing, problem error) {
	event := j.event
	if event.MergeGroup != nil && event.QueuedPull() != 0 {
		pull, err := j.client.Pull(ctx, event.QueuedPull())
		return []landing{{j.head, []*github.Pull{pull}}}, err
	} else if event.Name != "push" {
		return nil, nil
	}
	commits := event.Commits[max(0, len(event.Commits)-maxPushedCommits):]
	if len(commits) == 0 || commits[len(commits)-1].ID != event.After {
		commits = append(slices.Clip(commits), github.Commit{ID: event.After, Message: event.HeadCommit.Message})
	}
	for _, commit := range commits {
		pulls, err := j.client.PullsOf(ctx, commit)
		problem = cmp.Or(problem, err)
		pulls = slices.DeleteFunc(pulls, (*github.Pull).Abandoned)
		merges := func(p *github.Pull) bool {
			return p.MergeCommit == commit.ID && (event.Ref == "" || event.Ref == "refs/heads/"+p.Base.Ref)
		}
		if commit.ID == event.After || slices.ContainsFunc(pulls, merges) {
			landings = append(landings, landing{commit.ID, pulls})
		}
	}
	return landings, problem
}

// judgeEach replaces the budget gates' failures with those of each landing against the one before it.
func (j *job) judgeEach(ctx context.Context, landings []landing) (problem error) {
	isFindings := func(f result.Failure) bool { return f.Gate == result.GateFindings }
	settings := *j.step
	settings.dryRun = false
	var failures []result.Failure
	base := j.base
	for _, l := range landings {
		part := &job{step: &settings, event: j.event, change: change{base: base, head: l.commit, fromGit: true}}
		if err := j.history.Commit(ctx, l.commit); err != nil {
			return err
		}
		if err := part.compare(ctx); err != nil {
			return err
		}
		problem = cmp.Or(problem, part.followApprovals(ctx, l.pulls))
		failures = append(failures, slices.DeleteFunc(part.diff.Failures, isFindings)...)
		j.notices, j.diff.ApprovedBy = append(j.notices, part.notices...), append(j.diff.ApprovedBy, part.diff.ApprovedBy...)
		base.Commit = l.commit
	}
	j.diff.Failures = slices.Concat(failures, slices.DeleteFunc(j.diff.Failures, func(f result.Failure) bool { return !isFindings(f) }))
	slices.Sort(j.diff.ApprovedBy)
	j.diff.ApprovedBy = slices.Compact(j.diff.ApprovedBy)
	j.notice("The budget gates judged each pull request in this push by itself. The figures are those of the whole push.")
	return problem
}

// followApprovals applies the approvals of pull requests that are being merged, or were.
func (j *job) followApprovals(ctx context.Context, pulls []*github.Pull) (problem error) {
	for _, pull := range pulls {
		if j.label == "" || !pull.HasLabel(j.label) || !trippedBudgetGate(j.diff) {
			continue
		}
		sticky, err := j.client.Sticky(ctx, pull.Number, j.key)
		if err != nil {
			problem = err
			continue
		}
		p := &pullRequest{sticky: sticky, saved: j.trustedState(sticky, pull.Number)}
		timeline := j.readTimeline(ctx, pull.Number)
		now := j.scope(ctx)
		p.approval = cmp.Or(p.savedApproval(labeling{timeline.Labeler, timeline.LabeledAt}), &approval{})
		// Where no job could keep a comment, the pull request passed only if the label was put on its last head.
		unrecorded := !sticky.Exists() && (j.comment == commentNever || pull.FromFork())
		if unrecorded && len(pulls) == 1 && (j.event.MergeGroup != nil || pull.State != "open") {
			p.approval.Scope = &now
		}
		j.applyApproval(now, p, timeline.Labeler, pull.User.Login)
	}
	return problem
}
