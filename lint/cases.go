package lint

import (
	"context"
	"errors"
	"path"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/codes"
	"github.com/graft-lang/graft-action/lint/internal/cases"
	"github.com/graft-lang/graft-action/lint/internal/yamlfile"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// runCases runs the cases of a file that has figures, and adds their outcomes to its graphs.
func (a *Analyzer) runCases(ctx context.Context, file *File, caseFiles []string, graphs []result.TestedGraph) (findings []result.Finding, _ error) {
	for _, name := range caseFiles {
		text, mistake, err := a.readCases(name)
		if err != nil {
			return nil, err
		}
		var outcomes []cases.Outcome
		if mistake == nil {
			outcomes, mistake = cases.Run(ctx, text, file.Program, file.Estimate())
		}
		findings = a.addCaseFinding(findings, mistake, "")
		byGraph := map[string][]result.TestedCase{}
		for _, outcome := range outcomes {
			findings = a.addCaseFinding(findings, outcome.Finding, outcome.Name)
			byGraph[outcome.Graph] = append(byGraph[outcome.Graph], outcome.TestedCase)
		}
		for i := range graphs {
			g := &graphs[i]
			g.Cases = append(g.Cases, byGraph[g.Name]...)
			g.Passed = g.Passed && mistake == nil && g.CasesPassed() == len(g.Cases)
		}
	}
	return findings, nil
}

// readCases returns a file of cases. If the repository is why it cannot be read, that is a mistake in it.
func (a *Analyzer) readCases(name string) (file *diag.File, mistake *diag.Diagnostic, err error) {
	file = &diag.File{Name: name}
	file.Text, err = a.ReadSettings(name)
	if unreadable := new(yamlfile.Error); errors.As(err, &unreadable) {
		return file, diag.New(codes.CaseInvalid, diag.Error, file.At(diag.Span{}), "the file %s", unreadable.Message), nil
	}
	return file, nil, err
}

// strayCases reports the cases of sources that are not there.
func (a *Analyzer) strayCases(sources []string) (findings []result.Finding) {
	for _, source := range sources {
		for _, name := range a.CaseFiles(source) {
			// What cannot be read may be another tool's.
			if file, _, _ := a.readCases(name); cases.HoldsCases(file.Text) {
				problem := "there is no `%s` beside them"
				if a.Redirects(source) {
					problem = "`%s` is a symbolic link"
				}
				stray := diag.New(codes.CaseInvalid, diag.Error, file.At(file.LineSpan(1)), "these cases are never run, because "+problem, path.Base(source))
				findings = a.addCaseFinding(findings, stray.WithHelp("put the file beside its pipeline and name it after that, or delete it"), "")
			}
		}
	}
	return findings
}

// addCaseFinding adds d, if there is one, at the level that is configured for the pipeline.
func (a *Analyzer) addCaseFinding(findings []result.Finding, d *diag.Diagnostic, name string) []result.Finding {
	if d == nil {
		return findings
	}
	severity := a.Config.Severity(workspace.SourceOf(d.File.Name), d.Code, d.Severity)
	if severity == diag.Off {
		return findings
	}
	finding := outline{}.finding(d, severity)
	if name != "" {
		finding.Declaration, finding.Subject = name, "case "+clipEnd(name)
	}
	return append(findings, finding)
}
