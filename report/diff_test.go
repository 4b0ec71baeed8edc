package report

import (
	"math"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

func TestDiffFormats(t *testing.T) {
	golden(t, "diff.txt", written(t, DiffText, sampleDiff()))
	golden(t, "diff.json", written(t, DiffJSON, sampleDiff()))
	golden(t, "diff.md", Markdown(sampleDiff(), MarkdownOptions{LinkBase: linkBase, ApprovalLabel: "budget-approved"}))
}

func TestDiffTextTellsNamesakesApart(t *testing.T) {
	d := sampleDiff()
	d.Graphs[1].Name = d.Graphs[0].Name
	text := written(t, DiffText, d)
	for _, want := range []string{"  in review.gft:40\n", "  in labels.gft:20; moved from Labels in tags.gft\n"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestHeadline(t *testing.T) {
	change := func(base, head *result.Figures, failures ...result.Failure) *result.Diff {
		return &result.Diff{
			Base: "abc", Failures: failures, WorstBefore: base.Worst, WorstDelta: head.Worst - base.Worst, CostDelta: head.WorstUSD - base.WorstUSD,
			Graphs: []result.GraphChange{{File: "a.gft", Name: "A", Status: result.Changed, Base: base, Head: head}},
		}
	}
	before, over := figures(10_000, 20_000, 0.30), figures(25_000, 20_000, 0.34)
	gate := result.Failure{Gate: result.GateOverBudget, File: "a.gft", Graph: "A"}
	waived := gate
	waived.Waived = true
	reportOnly := change(before, over, gate)
	reportOnly.ReportOnly = true
	roomier, removed := change(before, before), change(before, figures(0, 0, 0))
	roomier.Graphs[0].Nodes = []result.NodeChange{{Name: "N", Causes: []result.Cause{{RaisesNodeBudget: true}}}}
	removed.Graphs[0].Status, removed.Graphs[0].Head = result.Removed, nil
	raised := change(before, figures(10_000, 30_000, 0.30))
	raised.Cautions = []result.Failure{{Gate: result.GateRaisedBudget, File: "a.gft", Graph: "A"}}
	limited := change(before, figures(12_000, 20_000, 0.30), result.Failure{Gate: result.GateIncrease, File: "a.gft", Graph: "A"})
	limited.Graphs = append(limited.Graphs, change(before, before).Graphs...)

	for want, d := range map[string]*result.Diff{
		"✅ **Graft: passed, no budget changes**":                                                                 {Base: "abc"},
		"✅ **Graft: passed, with no baseline to compare with**":                                                  {NoBase: "there is no commit yet"},
		"✅ **Graft: passed, no budget changes** · 1 new warning":                                                 {Base: "abc", NewFindings: []result.Finding{{Severity: diag.Warning}}},
		"✅ **Graft: passed** · worst case -5,000 tokens (-50%) · -$0.10 a run":                                   change(before, figures(5000, 20_000, 0.20)),
		"✅ **Graft: passed** · worst case +999 tokens (+9.9%)":                                                   change(before, figures(10_999, 20_000, 0.30)),
		"⚠️ **Graft: passed, but 1 pipeline grew by 10%** · worst case +1,000 tokens (+10%)":                     change(before, figures(11_000, 20_000, 0.30)),
		"⚠️ **Graft: passed, but the cost of 1 pipeline rose by 10%** · +$0.03 a run":                            change(before, figures(10_000, 20_000, 0.33)),
		"⚠️ **Graft: passed, but the cost of 1 pipeline became unknown**":                                        change(before, figures(10_000, 20_000, budget.Dollars(math.NaN()))),
		"⚠️ **Graft: passed, but 1 node budget raised**":                                                         roomier,
		"✅ **Graft: passed, no budget changes** · new usage figures: +$978 a month":                              {Base: "abc", UsageDelta: 978},
		"⚠️ **Graft: passed, but 1 new error**":                                                                  {Base: "abc", NewFindings: []result.Finding{{Severity: diag.Error}}},
		"✅ **Graft: passed** · worst case -10,000 tokens (-100%) · -$0.30 a run · 1 pipeline removed":            removed,
		"❌ **Graft: 1 pipeline past the limit on growth** · worst case +2,000 tokens (+20%)":                     limited,
		"⚠️ **Graft: passed, but 1 file not estimated**":                                                         {Base: "abc", Unmeasured: []string{"a.gft"}},
		"⚠️ **Graft: passed, but 1 new pipeline unbounded** · 1 pipeline added":                                  {Base: "abc", Graphs: []result.GraphChange{{Status: result.Added, Head: &result.Figures{Worst: budget.Unbounded}}}},
		"⚠️ **Graft: passed, but 1 budget raised**":                                                              raised,
		"❌ **Graft: 1 pipeline over budget** · worst case +15,000 tokens (+150%) · +$0.04 a run":                 change(before, over, gate),
		"❌ **Graft: 1 pipeline over budget** · worst case +15,000 tokens (+150%) · +$0.04 a run · report only":   reportOnly,
		"☑️ **Graft: approved, with 1 pipeline over budget** · worst case +15,000 tokens (+150%) · +$0.04 a run": change(before, over, waived),
	} {
		if got, _, _ := strings.Cut(Markdown(d, MarkdownOptions{}), "\n"); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestABrokenPipelineWithNoFindingHasItsOwnRemedy(t *testing.T) {
	d := &result.Diff{Failures: []result.Failure{{Gate: result.GateLostFigures}}}
	if got := remedies(d, "", ""); strings.Contains(got, "findings") {
		t.Errorf("got %q, but there are no findings", got)
	}
}

func TestARemedyFitsTheCause(t *testing.T) {
	const orApprove = " If the figures are intended, one of the `approvers` can accept them with a label on the pull request."
	noRuns := result.Failure{Gate: result.GateLoosened, File: ".graft-usage.yml", NoRuns: true}
	for want, failures := range map[string][]result.Failure{
		"lower the worst case.":                     {{Gate: result.GateOverBudget}},
		"keep the settings as strict as they were.": {{Gate: result.GateLoosened, File: ".graft.yml"}},
		"give the pipeline an entry with `runs-per-month` in `.graft-usage.yml`, or rename its old one.": {noRuns, noRuns},
		"keep the pipeline's dollars a month in `.graft-usage.yml` as high as they were.":                {{Gate: result.GateLoosened, File: ".graft-usage.yml"}},
	} {
		if got := remedies(&result.Diff{Approvers: []string{"reviewer"}, Failures: failures}, "", ""); got != want+orApprove {
			t.Errorf("got  %s\nwant %s", got, want+orApprove)
		}
	}
}

func TestCostsHaveTheDigitsThatTheirChangeNeeds(t *testing.T) {
	for want, costs := range map[string][][2]budget.Dollars{
		"$0.21 → $0.25":                    {{0.21, 0.25}},
		"$0.043 → $0.045":                  {{0.0428, 0.0452}},
		"$0.210 → $0.250; $0.016 → $0.024": {{0.21, 0.25}, {0.016, 0.024}},
		"$0.0006":                          {{0.0006, 0.0006}},
		"$0.21 → unknown":                  {{0.21, budget.Dollars(math.NaN())}},
	} {
		var graphs []result.GraphChange
		for _, cost := range costs {
			graphs = append(graphs, result.GraphChange{Base: figures(1, 1, cost[0]), Head: figures(1, 1, cost[1])})
		}
		if got := strings.Join(mapped(graphs, costCells(graphs)), "; "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOldFindingsAreNotNoteworthy(t *testing.T) {
	if Noteworthy(&result.Diff{Base: "abc", OldFindings: 3, Test: sampleDiff().Test}) {
		t.Error("a change that did nothing is noteworthy")
	}
	if !Noteworthy(&result.Diff{Base: "abc", Config: []string{"a setting"}}) {
		t.Error("a changed configuration is not noteworthy")
	}
}

func TestReasonsCountACalledGraphOnce(t *testing.T) {
	d := sampleDiff()
	d.Graphs[1].Called, d.Graphs[1].WasCalled = true, true
	const want = "+16,000 from `PullRequest`, `max_tokens` 3k → 7k, read by 4 calls in `Review` and `Labels`"
	if got := allReasons(d)[0].String(); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestReasonsShowGrowthThatASavingHides(t *testing.T) {
	d := sampleDiff()
	d.Graphs = d.Graphs[:1]
	node := &d.Graphs[0].Nodes[0]
	node.Causes = append(node.Causes, result.Cause{Place: at("review.gft", 9), Subject: "Style", Message: "no longer runs", Delta: -16_000})
	if got := allReasons(d); len(got) != 2 || got[0].Delta != 16_000 || got[1].Delta != -16_000 {
		t.Errorf("got %v", got)
	}
}

func TestTotalsSayWhatTheyLeaveOut(t *testing.T) {
	added := func(worst budget.Tokens, cost float64) result.GraphChange {
		return result.GraphChange{Status: result.Added, Head: figures(worst, 900, budget.Dollars(cost))}
	}
	priced, unpriced, unbounded := added(100, 0.25), added(100, math.NaN()), added(budget.Unbounded, math.Inf(1))
	moved := result.GraphChange{Status: result.Moved, Base: unpriced.Head, Head: unpriced.Head}
	for want, d := range map[string]*result.Diff{
		"+$0.25 a run, and 1 pipeline of unknown cost": {CostDelta: 0.25, Graphs: []result.GraphChange{priced, unpriced}},
		"1 pipeline of unknown cost":                   {Graphs: []result.GraphChange{unpriced}},
		"+$0.25 a run; totals leave out 1 pipeline":    {CostDelta: 0.25, Graphs: []result.GraphChange{priced, unbounded}},
		"+$0.25 a run": {CostDelta: 0.25, Graphs: []result.GraphChange{priced, moved}},
	} {
		if got := strings.Join(totals(d), "; "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if isNull := strings.Contains(written(t, DiffJSON, d), `"worst_usd_delta": null`); isNull != strings.Contains(want, "unknown") {
			t.Errorf("%s: worst_usd_delta is null: %v", want, isNull)
		}
	}
}

func TestANewGraphsNodesAreNotMarked(t *testing.T) {
	g := result.GraphChange{
		Name: "G", Status: result.Added, Head: figures(100, 900, 0.25),
		Nodes:   []result.NodeChange{{Name: "N", Delta: 100, Causes: []result.Cause{{Subject: "G", Message: "new graph", Delta: 100}}}},
		Diagram: &result.Diagram{Boxes: []result.Box{{Kind: result.NodeBox, Name: "N", Parent: -1}}},
	}
	got := Markdown(&result.Diff{Graphs: []result.GraphChange{g}}, MarkdownOptions{})
	if !strings.Contains(got, "flowchart") || strings.Contains(got, "classDef") || !strings.Contains(got, "| new graph |") {
		t.Errorf("got\n%s", got)
	}
}
