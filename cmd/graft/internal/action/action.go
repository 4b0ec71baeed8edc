// Package action is the GitHub Action. It reads the event, finds and fetches the base,
// compares, applies the approval label, and reports. It only ever dry-runs a pipeline.
package action

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/graft-lang/graft-action/cmd/graft/internal/fetch"
	"github.com/graft-lang/graft-action/cmd/graft/internal/github"
	"github.com/graft-lang/graft-action/lint/compare"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/report"
)

// A job is one run of the Action.
type job struct {
	inputs
	version  string
	runner   github.Runner
	event    *github.Event
	client   *github.Client
	noClient error // why there is no client

	checkout *checkout
	history  *fetch.History
	change
	pull     *pullRequest // nil for other events
	lines    github.LineMap
	unmapped error    // why some line could not be mapped
	notices  []string // what the job skipped, or wants a reader to know
}

// Run does what the environment asks, and reports whether the change must be stopped. An error
// means that the job could not be done; its text is safe to log.
func Run(ctx context.Context, runner github.Runner, version string) (blocked bool, err error) {
	j := &job{runner: runner, version: version}
	d, err := j.run(ctx)
	if d != nil {
		err = errors.Join(err, j.setOutputs(d, d.Passed() && err == nil))
	}
	if err != nil {
		return false, j.reportFailure(ctx, err, d != nil)
	}
	return d.Blocks(), nil
}

func (j *job) run(ctx context.Context) (_ *result.Diff, err error) {
	if j.inputs, err = readInputs(j.runner); err != nil {
		return nil, err
	}
	if j.checkout, err = findCheckout(j.runner.Env("GITHUB_WORKSPACE"), j.dir); err != nil {
		return nil, err
	}
	// Jobs for different folders of one repository keep separate comments by default.
	if j.key == "" && j.checkout.folder() != "." {
		j.key = j.checkout.folder()
	}
	if j.event, err = j.runner.ReadEvent(); err != nil {
		return nil, err
	}
	j.client, j.noClient = github.NewClient(j.event, j.token)
	if j.history, err = fetch.Open(ctx, j.checkout.repo, fetch.Origin{URL: j.event.RepositoryURL(), Token: j.token}); err != nil {
		return nil, err
	}
	defer j.history.Close()
	if err = j.findChange(ctx); err != nil {
		return nil, err
	}
	head, paths, err := j.openHead(ctx)
	if err != nil {
		return nil, err
	}
	defer head.Close()
	d, err := compare.Run(ctx, compare.Options{
		Head: head, Base: j.base, Paths: paths, Limits: j.limits, FailOn: j.failOn, DryRun: j.dryRun,
	})
	if err != nil {
		return nil, err
	}
	j.lines = j.lineMap(ctx)
	if j.event.Pull != nil {
		j.openPull(ctx)
	}
	j.approve(ctx, d)
	return d, j.publish(ctx, d, head.Source)
}

// reportFailure puts the reason why the job failed in an annotation and, if there is no verdict, in
// the summary and the comment. It returns the reason as an error that is safe to log.
func (j *job) reportFailure(ctx context.Context, problem error, judged bool) error {
	why := report.Inert(j.redact(strings.ReplaceAll(problem.Error(), "\n", "; ")))
	_ = j.runner.Annotate(github.Annotation{Level: github.Error, Title: "Graft could not do its job", Message: why})
	if !judged {
		markdown := report.Unjudged(why)
		_ = cmp.Or(j.runner.SetOutput("passed", "false"), j.runner.AddSummary(markdown))
		j.withdrawComment(ctx, markdown)
	}
	return errors.New(report.LogLine(why))
}

// log writes a line that needs no annotation.
func (j *job) log(text string) { _ = j.runner.Print(report.Inert(j.redact(text)) + "\n") }

// shortestSecret is the length below which a token is a placeholder, and may be an ordinary word.
const shortestSecret = 8

// redact removes the token from text that may quote a server's answer.
func (j *job) redact(text string) string {
	if len(j.token) < shortestSecret {
		return text
	}
	return strings.ReplaceAll(text, j.token, "***")
}
