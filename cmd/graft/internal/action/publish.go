package action

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/report"
)

// publish writes the job's own results: annotations, the log, the summary, the outputs and the report
// files. Its error, which is also annotated, says why there is no verdict or what could not be written.
func (j *job) publish() error {
	err := j.err
	if d := j.diff; d == nil {
		_ = cmp.Or(j.runner.SetOutput("passed", "false"), j.runner.AddSummary(j.markdown(report.SummaryLimit)))
	} else {
		err = errors.Join(
			j.annotate(d),
			j.logReport(d),
			j.runner.AddSummary(j.markdown(report.SummaryLimit)),
			j.writeReport("sarif-file", j.sarifFile, func(w io.Writer) error { return report.SARIF(w, d.Head.Findings, j.version) }),
			j.writeReport("json-file", j.jsonFile, func(w io.Writer) error { return report.DiffJSON(w, d) }),
			j.writeReport("markdown-file", j.markdownFile, func(w io.Writer) error {
				_, err := io.WriteString(w, j.markdown(report.CommentLimit))
				return err
			}),
		)
		err = errors.Join(err, j.setOutputs(d, d.Passed() && err == nil))
	}
	if err != nil {
		err = j.describe(err)
		_ = j.runner.Annotate(github.Annotation{Level: github.Error, Title: "Graft could not do its job", Message: err.Error()})
	}
	return err
}

func (j *job) allNotices() []string { return slices.Concat(j.notices, j.pull.notice()) }

// markdown returns the report, or why there is none, in at most limit bytes.
func (j *job) markdown(limit int) string {
	if j.diff == nil {
		return report.Unjudged(j.key, j.describe(j.err).Error())
	}
	options := report.MarkdownOptions{MapLine: j.lines, Limit: limit, Key: j.key, Notices: j.allNotices()}
	commit := j.head
	if pull := j.event.Pull; pull != nil {
		commit = pull.Head.SHA
		if !j.pull.live.HasLabel(j.label) { // if it is on, a notice says why that is not enough
			options.ApprovalLabel = j.label
		}
		if len(j.diff.Approvers) > 0 {
			options.Approver = approversBut(j.diff.Approvers, pull.User.Login)
		}
	}
	if address := j.event.RepositoryURL(); address != "" && commit != "" {
		options.LinkBase = address + "/blob/" + commit
	}
	return j.redact(report.Markdown(j.diff, options))
}

// annotate marks only what is new, since the log has the rest. GitHub shows the
// first few annotations of a level, so the job's own notices go first.
func (j *job) annotate(d *result.Diff) error {
	var annotations []github.Annotation
	for _, notice := range j.allNotices() {
		annotations = append(annotations, github.Annotation{Level: github.Notice, Title: "Graft", Message: j.redact(notice)})
	}
	annotations = append(annotations, github.GateAnnotations(d)...)
	if j.pull != nil && j.review && !j.pull.reviewed {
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
	findings := slices.Clone(d.Head.Findings)
	for i := range findings {
		f := &findings[i]
		f.Line = cmp.Or(j.lines(f.File, f.Line), f.Line)
	}
	text := bytes.NewBufferString(github.FindingLines(findings))
	if text.Len() > 0 {
		text.WriteByte('\n')
	}
	if err := report.DiffText(text, d); err != nil {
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
