package action

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/report"
)

// publish reports a diff everywhere that the job can.
func (j *job) publish(ctx context.Context, d *result.Diff, source load.Source) error {
	reviewed := j.pull == nil || !j.review
	if j.pull != nil && j.pull.superseded() {
		j.notices = append(j.notices, "The pull request has a newer commit, so its comments are left to that commit's job.")
	} else if j.pull != nil {
		if j.review {
			reviewed = j.postReview(ctx, d, source)
		}
		if j.comment == commentNever || !j.postComment(ctx, d) {
			j.withdrawWaiver(d)
		}
	}
	return errors.Join(
		j.annotate(d, !reviewed),
		j.logReport(d),
		j.runner.AddSummary(j.markdown(d, report.SummaryLimit)),
		j.writeReport("sarif-file", j.sarifFile, func(w io.Writer) error { return report.SARIF(w, d.Head.Findings, j.version) }),
		j.writeReport("json-file", j.jsonFile, func(w io.Writer) error { return report.DiffJSON(w, d) }),
		j.writeReport("markdown-file", j.markdownFile, func(w io.Writer) error {
			_, err := io.WriteString(w, j.markdown(d, report.CommentLimit))
			return err
		}),
	)
}

func (j *job) allNotices() []string {
	if j.pull == nil {
		return j.notices
	}
	return slices.Concat(j.notices, j.pull.notice())
}

func (j *job) markdown(d *result.Diff, limit int) string {
	options := report.MarkdownOptions{MapLine: j.lines, Limit: limit, Notices: j.allNotices()}
	commit := j.head
	if j.event.Pull != nil {
		commit, options.ApprovalLabel = j.event.Pull.Head.SHA, j.label
	}
	if address := j.event.RepositoryURL(); address != "" && commit != "" {
		options.LinkBase = address + "/blob/" + commit
	}
	return j.redact(report.Markdown(d, options))
}

// annotate marks only what is new, since the log has the rest. GitHub shows the
// first few annotations of a level, so the job's own notices go first.
func (j *job) annotate(d *result.Diff, withGrowth bool) error {
	var annotations []github.Annotation
	for _, notice := range j.allNotices() {
		annotations = append(annotations, github.Annotation{Level: github.Notice, Title: "Graft", Message: j.redact(notice)})
	}
	annotations = append(annotations, github.GateAnnotations(d)...)
	if withGrowth {
		annotations = append(annotations, github.GrowthAnnotations(d)...)
	}
	annotations = append(annotations, github.FindingAnnotations(d.NewFindings)...)
	for i := range annotations {
		if a := &annotations[i]; a.File != "" {
			a.Place = j.lines.Place(a.Place)
		}
	}
	return j.runner.Annotate(annotations...)
}

// logReport logs every finding on a line of its own, and then the report.
func (j *job) logReport(d *result.Diff) error {
	var text strings.Builder
	findings := slices.Clone(d.Head.Findings)
	for i := range findings {
		f := &findings[i]
		f.Line = cmp.Or(j.lines(f.File, f.Line), f.Line)
	}
	text.WriteString(github.FindingLines(findings))
	if text.Len() > 0 {
		text.WriteByte('\n')
	}
	if err := report.DiffText(&text, d); err != nil {
		return err
	}
	return j.runner.Print(j.redact(text.String()))
}

func (j *job) setOutputs(d *result.Diff, passed bool) error {
	counts := result.CountSeverities(d.Head.Findings)
	return cmp.Or(
		j.runner.SetOutput("passed", strconv.FormatBool(passed)),
		j.runner.SetOutput("errors", strconv.Itoa(counts[diag.Error])),
		j.runner.SetOutput("warnings", strconv.Itoa(counts[diag.Warning])),
		j.runner.SetOutput("worst-delta", strconv.FormatInt(int64(d.WorstDelta), 10)),
	)
}

func (j *job) writeReport(input, path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	var data bytes.Buffer
	err := write(&data)
	if err == nil {
		err = j.checkout.writeFile(path, data.Bytes())
	}
	if err != nil {
		return fmt.Errorf("the input `%s`: %w", input, err)
	}
	return nil
}
