package report

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/lint/result"
)

func golden(t *testing.T, name, got string) {
	t.Helper()
	gfttest.Golden(t, filepath.Join("testdata", name), got)
}

func at(file string, line int) result.Place {
	return result.Place{File: file, Line: line, Column: 11, EndLine: line, EndColumn: 15}
}

func figures(worst, limit budget.Tokens, cost budget.Dollars) *result.Figures {
	priced := result.Priced{Best: cost / 2, Worst: cost}
	if cost.Unknown() {
		priced = result.Priced{Missing: 1}
	}
	return &result.Figures{HasBudget: true, Budget: limit, Best: worst / 2, Worst: worst, BestUSD: cost / 2, WorstUSD: cost, Priced: priced}
}

func sampleFinding(file string) result.Finding {
	return result.Finding{
		Code: diag.ScopeUndefinedRef, Severity: diag.Error, Place: at(file, 12), Subject: "node Writer",
		Message: "`Plen` is not declared", Help: "did you mean `Plan`?",
		Excerpt: result.Excerpt{Before: "  reads: [", Within: "Plen", After: "]"},
		Related: []result.Related{{
			Place: at("shared.gft", 4), Message: "`Plan` is declared here",
			Excerpt: result.Excerpt{Before: "  context ", Within: "Plan", After: "(max_tokens: 1k) {"},
		}},
		Fix: &result.Fix{Title: "replace with `Plan`", Edits: []result.Edit{{Place: at(file, 12), Text: "Plan"}}},
	}
}

// grownReader is a node whose calls read a context that grew by 4,000 tokens.
func grownReader(name string, calls budget.Tokens) result.NodeChange {
	return result.NodeChange{
		Name: name, Delta: 4000 * calls,
		Base: &result.Node{Name: name, Model: "sonnet", In: 3000, Out: 2000, Calls: calls, Worst: 5000 * calls},
		Head: &result.Node{Name: name, Model: "sonnet", In: 7000, Out: 2000, Calls: calls, Worst: 9000 * calls},
		Causes: []result.Cause{{
			Place: at("shared.gft", 4), Subject: "PullRequest", Message: "`max_tokens` 3k → 7k", Delta: 4000 * calls, Reads: calls,
		}},
	}
}

// sampleDiff is a change to a library that takes one of its two importers over budget.
func sampleDiff() *result.Diff {
	finding := sampleFinding("drafts/triage.gft")
	return &result.Diff{
		Base: "0123456789abcdef0123456789abcdef01234567", Files: 4,
		WorstBefore: 38_360, WorstDelta: 20_000, BestDelta: 10_000, CostDelta: 0.04,
		Graphs: []result.GraphChange{{
			File: "review.gft", Name: "Review", Line: 40, Status: result.Changed,
			Base: figures(28_360, 40_000, 0.21), Head: figures(44_360, 40_000, 0.242),
			Nodes:  []result.NodeChange{grownReader("Security", 3), grownReader("Style", 1)},
			Advice: []result.Advice{{Place: at("review.gft", 9), Message: "retry `Security` once, not twice", Saving: 9000}},
			Diagram: &result.Diagram{
				Boxes: []result.Box{
					{Kind: result.NodeBox, Name: "Security", Detail: "sonnet · 9,000", Parent: -1},
					{Kind: result.DoneBox, Name: "done", Parent: -1},
				},
				Arrows: []result.Arrow{{From: 0, To: 1}},
			},
		}, {
			File: "labels.gft", Name: "Labels", Line: 20, Status: result.Moved, OldFile: "tags.gft", OldName: "Labels",
			Base: figures(10_000, 12_000, 0.03), Head: figures(14_000, 20_000, 0.038),
			Nodes: []result.NodeChange{grownReader("Tagger", 1)},
			Notes: []result.Cause{{Place: at("labels.gft", 20), Subject: "Labels", Message: "`budget` 12k → 20k"}},
		}},
		Cautions:    []result.Failure{{Gate: result.GateRaisedBudget, File: "labels.gft", Graph: "Labels", Base: *figures(1, 12_000, 0), Head: *figures(1, 20_000, 0)}},
		Breaks:      []result.Break{{Place: at("review.gft", 31), Kind: result.OutputBreak, Message: "`Review`: its output no longer has `verdict`"}},
		NewFindings: []result.Finding{finding}, OldFindings: 2,
		Config: []string{"`fail-on` error → warning"},
		Test: &result.Test{Graphs: []result.TestedGraph{
			{File: "review.gft", Name: "Review", Line: 40, Passed: true, Scenarios: 4, Branches: 3, BranchesCovered: 3},
		}},
		Failures: []result.Failure{
			{Gate: result.GateOverBudget, File: "review.gft", Graph: "Review", Head: result.Figures{HasBudget: true, Budget: 20_000, Worst: 24_360}},
			{Gate: result.GateFindings, Findings: [...]int{diag.Error: 1}},
		},
	}
}

// manyGraphs returns a check with a graph of six nodes and a finding in each file.
func manyGraphs(count int) *result.Check {
	check := &result.Check{Files: count}
	for i := range count {
		file := fmt.Sprintf("teams/t%d/pipeline%d.gft", i%50, i)
		graph := result.Graph{File: file, Name: fmt.Sprint("Pipeline", i), Line: 60, Figures: *figures(44_360, 50_000, 0.24213)}
		for j := range 6 {
			graph.Nodes = append(graph.Nodes, result.Node{Name: fmt.Sprint("Worker", j), Model: "sonnet", In: 3000, Out: 800, Calls: 2, Worst: 7600})
		}
		finding := sampleFinding(file)
		finding.Related, finding.Fix = nil, nil
		check.Graphs, check.Findings = append(check.Graphs, graph), append(check.Findings, finding)
	}
	return check
}
