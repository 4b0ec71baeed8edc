package report

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

func sarifOf(t *testing.T, findings ...result.Finding) (run sarifRun, text string) {
	t.Helper()
	var out strings.Builder
	if err := SARIF(&out, findings, "v1.2.3"); err != nil {
		t.Fatal(err)
	}
	var log sarifLog
	if err := json.Unmarshal([]byte(out.String()), &log); err != nil {
		t.Fatal(err)
	}
	return log.Runs[0], out.String()
}

func TestSARIFResult(t *testing.T) {
	_, text := sarifOf(t, sampleFinding("my flows/café #1.gft"))
	var log struct {
		Runs []struct{ Results json.RawMessage }
	}
	if err := json.Unmarshal([]byte(text), &log); err != nil {
		t.Fatal(err)
	}
	results, err := json.MarshalIndent(log.Runs[0].Results, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	golden(t, "sarif_results.json", string(results)+"\n")
}

func TestSARIFWithoutFindings(t *testing.T) {
	run, text := sarifOf(t)
	if !strings.Contains(text, `"results":[]`) || len(run.Tool.Driver.Rules) == 0 {
		t.Errorf("results are null, or there are no rules")
	}
	for _, rule := range run.Tool.Driver.Rules {
		if rule.Short.Text == "" || rule.Full.Text == "" || !strings.Contains(rule.Help.Text, "Good:") {
			t.Errorf("%s lacks a description or an example", rule.ID)
		}
	}
}

func TestFingerprints(t *testing.T) {
	prints := func(findings ...result.Finding) []string {
		run, _ := sarifOf(t, findings...)
		return mapped(run.Results, func(r *sarifResult) string { return r.Fingerprints.Finding })
	}
	first, moved, elsewhere := sampleFinding("a.gft"), sampleFinding("a.gft"), sampleFinding("a.gft")
	moved.Place, moved.Excerpt.Before, moved.Message = at("a.gft", 99), "\treads : [", "another figure"
	elsewhere.Subject = "node Editor"

	if before, after := prints(first), prints(elsewhere, moved); before[0] != after[1] {
		t.Errorf("a moved finding went from %s to %s", before[0], after[1])
	}
	if twins := prints(first, first, elsewhere); len(slices.Compact(slices.Sorted(slices.Values(twins)))) != 3 {
		t.Errorf("twins share a fingerprint: %v", twins)
	}
}

func TestSARIFKeepsTheGravestWithinTheLimit(t *testing.T) {
	findings := slices.Repeat([]result.Finding{{Code: diag.BudgetExceeded, Severity: diag.Warning}}, mostResults)
	run, _ := sarifOf(t, append(findings, sampleFinding("last.gft"))...)
	if len(run.Results) != mostResults || run.Results[0].Level != "error" || len(run.Invocations[0].Notifications) != 1 {
		t.Errorf("%d results, the first a %s, and notifications %v", len(run.Results), run.Results[0].Level, run.Invocations[0].Notifications)
	}
}
