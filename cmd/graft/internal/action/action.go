// Package action is the GitHub Action. It reads the event, finds and fetches the base,
// compares, applies the approval label, and reports. It only ever dry-runs a pipeline.
package action

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/graft-lang/graft-action/cmd/graft/internal/fetch"
	"github.com/graft-lang/graft-action/cmd/graft/internal/github"
	"github.com/graft-lang/graft-action/lint/compare"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/report"
)

// A step is one run of the Action, as a step of a workflow.
type step struct {
	inputs
	version  string
	runner   github.Runner
	client   *github.Client
	outage   bool // GitHub failed to give a pull request's events or comments, for a reason that may be temporary
	checkout *checkout
	history  *fetch.History
}

// A job judges one change. A step usually has one, for the event that started it.
type job struct {
	*step
	event *github.Event
	change

	diff     *result.Diff // nil if the change could not be judged
	err      error        // why not
	lines    github.LineMap
	unmapped error              // why some line could not be mapped
	inline   []github.Candidate // for the review
	pull     *pullRequest       // nil for other events
	notices  []string           // what the job skipped, or wants a reader to know
}

// fetchPauses are the waits before a failed fetch is tried again.
var fetchPauses = []time.Duration{time.Second, 3 * time.Second, 10 * time.Second}

// Run does what the environment asks, and reports whether the change must be stopped. An error
// means that the job could not be done; its text is safe to log.
func Run(ctx context.Context, runner github.Runner, version string) (blocked bool, err error) {
	s := &step{runner: runner, version: version}
	events, err := s.open(ctx)
	if s.history != nil {
		defer s.history.Close()
	}
	worst := &job{step: s, err: err} // the first job that did not pass, or else the first
	for i, event := range events {
		j := &job{step: s, event: event, err: err}
		if err == nil {
			j.judge(ctx)
		}
		if event.Pull != nil {
			j.updatePull(ctx)
		} else if j.diff != nil {
			j.judgeLandedPulls(ctx)
		}
		if i == 0 || worst.passed() && !j.passed() {
			worst = j
		}
	}
	if err := worst.publish(); err != nil {
		return false, err
	}
	return worst.diff.Blocks(), nil
}

// open reads the inputs and finds the checkout. It returns the events to judge, and may do so with an
// error, so that an earlier verdict on a pull request can be withdrawn.
func (s *step) open(ctx context.Context) (_ []*github.Event, err error) {
	if s.inputs, err = readInputs(s.runner); err != nil {
		return nil, err
	}
	if s.checkout, err = findCheckout(s.runner, s.dir); err != nil {
		return nil, err
	}
	// Jobs for different folders of one repository keep separate comments by default.
	if s.key == "" && s.checkout.folder() != "." {
		s.key = s.checkout.folder()
	}
	event, err := s.runner.ReadEvent()
	if err != nil {
		return nil, err
	}
	s.client = github.NewClient(event, s.token)
	events, err := s.pullEvents(ctx, event)
	if err == nil {
		s.history, err = fetch.Open(ctx, s.checkout.repo, fetch.Origin{URL: event.RepositoryURL(), Token: s.token, Pauses: fetchPauses})
	}
	return events, err
}

// pullEvents turns the end of a workflow that ran for a pull request into an event about that pull
// request. There are several if one branch is to be merged into several. Any other event stays as it is.
func (s *step) pullEvents(ctx context.Context, event *github.Event) (events []*github.Event, _ error) {
	run := event.WorkflowRun
	if run == nil || !strings.HasPrefix(run.Event, "pull_request") {
		return []*github.Event{event}, nil
	}
	pulls, err := s.client.PullsOfRun(ctx, run)
	if err != nil {
		return nil, fmt.Errorf("cannot find the pull request that the workflow ran for, so nothing was judged: %w", err)
	}
	for _, pull := range pulls {
		pull.Head.SHA, pull.UpdatedAt = run.HeadSHA, run.CreatedAt // as it was when the workflow started
		events = append(events, event.About(pull))
	}
	return events, nil
}

// judge finds the change and compares its sides. It sets j.diff or j.err.
func (j *job) judge(ctx context.Context) {
	if j.err = j.findChange(ctx); j.err == nil {
		j.err = j.compare(ctx)
	}
}

func (j *job) compare(ctx context.Context) error {
	head, paths, err := j.openHead(ctx)
	if err != nil {
		return err
	}
	defer head.Close()
	d, err := compare.Run(ctx, compare.Options{
		Head: head, Base: j.base, Paths: paths, Thresholds: j.limits, FailOn: j.failOn, DryRun: j.dryRun,
	})
	if err != nil {
		return err
	}
	j.diff, j.lines = d, j.lineMap(ctx)
	if j.event.Pull != nil && j.review {
		j.inline = github.Candidates(d, head.Source, j.lines)
	}
	return nil
}

func (j *job) passed() bool { return j.diff != nil && j.diff.Passed() }

// notice adds a line to the report, and an annotation.
func (j *job) notice(format string, args ...any) {
	j.notices = append(j.notices, fmt.Sprintf(format, args...))
}

// logUnread logs a failed request that the job can do without. A job with no access expects them.
func (s *step) logUnread(what string, err error) {
	if s.client.Usable() {
		_ = s.runner.Print(report.Inert(s.redact(what+": "+err.Error())) + "\n")
	}
}

// describe returns an error as one line that is safe to show.
func (s *step) describe(err error) error {
	return errors.New(report.LogLine(s.redact(strings.ReplaceAll(err.Error(), "\n", "; "))))
}

// shortestSecret is the length below which a token is a placeholder, and may be an ordinary word.
const shortestSecret = 8

// redact removes the token from text that may quote a server's answer.
func (s *step) redact(text string) string {
	if len(s.token) < shortestSecret {
		return text
	}
	return strings.ReplaceAll(text, s.token, "***")
}
