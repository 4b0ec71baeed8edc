package report

import (
	"math"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/lint/result"
)

// smallDiff is sampleDiff's first graph, grown by 50 tokens and nothing else.
func smallDiff() *result.Diff {
	sample := sampleDiff()
	g := sample.Graphs[0]
	g.Head, g.Advice = figures(28_410, 40_000, 0.2101), nil
	g.Nodes = []result.NodeChange{{Name: "Style", Delta: 50, Causes: []result.Cause{{Place: at("review.gft", 9), Subject: "Style", Message: "output `budget` 450 → 500", Delta: 50}}}}
	return &result.Diff{Base: sample.Base, Graphs: []result.GraphChange{g}, Test: sample.Test, WorstBefore: 100_000, Unchanged: 3, WorstDelta: 50, BestDelta: 25}
}

func TestASmallEditGetsAHeadlineAndARow(t *testing.T) {
	d := smallDiff()
	golden(t, "small.md", Markdown(d, MarkdownOptions{}))
	if got := Growth(d); len(got) != 0 {
		t.Errorf("it gets inline comments: %v", got)
	}
	d.Failures = []result.Failure{{Gate: result.GateIncrease, File: "review.gft", Graph: "Review"}}
	if got := Growth(d); len(got) != 1 {
		t.Errorf("once it fails, it gets these inline comments: %v", got)
	}
}

func TestTheCommentSays(t *testing.T) {
	for want, edit := range map[string]func(*result.Diff, *result.GraphChange){
		"| +50 (+0.2%)<br><sub>called, so not in the total for a run</sub> |": func(_ *result.Diff, g *result.GraphChange) { g.Called, g.WasCalled = true, true },
		"<sub>now called, so -28,360 in the total</sub>":                      func(_ *result.Diff, g *result.GraphChange) { g.Called = true },
		"<sub>no longer called, so +28,410 in the total</sub>":                func(_ *result.Diff, g *result.GraphChange) { g.WasCalled = true },
		"passed, but 1 pipeline grew by 50% in the best case":                 func(_ *result.Diff, g *result.GraphChange) { g.Head.Best = 21_270 },
		"<sub>best case +7,090</sub>":                                         func(_ *result.Diff, g *result.GraphChange) { g.Head.Best = 21_270 },
		"· worst case now unbounded":                                          func(d *result.Diff, _ *result.GraphChange) { d.WorstDelta = budget.Unbounded },
		"$0.21 → $0.05 + unknown": func(_ *result.Diff, g *result.GraphChange) {
			g.Head.WorstUSD, g.Head.Priced = budget.Dollars(math.NaN()), result.Priced{Missing: 1, Worst: 0.05}
		},
		"`Review` is 410 tokens over its budget of 28,000 (`review.gft`)": func(d *result.Diff, g *result.GraphChange) {
			d.Failures = []result.Failure{{Gate: result.GateOverBudget, File: g.File, Graph: g.Name, Head: *figures(28_410, 28_000, 0)}}
			d.Graphs = append(d.Graphs, result.GraphChange{File: "other.gft", Name: g.Name, Base: g.Base, Head: g.Head})
		},
		"**Worth a look:** `Review` gives `New` the tool `lint`\n": func(d *result.Diff, g *result.GraphChange) {
			g.Nodes[0].Base = new(result.Node)
			for _, node := range []string{"Style", "New"} {
				d.Cautions = append(d.Cautions, result.Failure{Gate: result.GateWritingTool, File: g.File, Graph: g.Name, Node: node, Uses: "lint"})
			}
		},
		"passed, but routing and memory changed": func(d *result.Diff, _ *result.GraphChange) {
			d.Breaks = []result.Break{{Kind: result.MemoryBreak, Message: "one"}, {Kind: result.RoutingBreak, Message: "two"}}
		},
		"passed, but `Style` gained the tool `terminal` and settings loosened": func(d *result.Diff, _ *result.GraphChange) {
			d.Cautions = []result.Failure{{Gate: result.GateLoosened}, {Gate: result.GateWritingTool, Graph: "Review", Node: "Style", Uses: "terminal"}}
		},
		"passed, but the gate on dollars a month weakened": func(d *result.Diff, _ *result.GraphChange) {
			d.Cautions = []result.Failure{{Gate: result.GateLoosened, File: ".graft-usage.yml"}}
		},
		"Graft: a weaker gate on dollars a month**": func(d *result.Diff, _ *result.GraphChange) {
			d.Failures = []result.Failure{{Gate: result.GateLoosened, File: ".graft-usage.yml"}}
		},
		"Graft: 1 pipeline outside the limits, looser settings**": func(d *result.Diff, _ *result.GraphChange) {
			d.Failures = []result.Failure{{Gate: result.GateLoosened}, {Gate: result.GateToolLimit, Graph: "Review"}, {Gate: result.GateBudgetLimit, Graph: "Review"}}
		},
		"**Failed:** `A` and `B`, in place of `Old`, grew by 50 tokens, from 28,360; `max-increase` is 0\n": func(d *result.Diff, g *result.GraphChange) {
			for _, name := range []string{"A", "B"} {
				d.Failures = append(d.Failures, result.Failure{Gate: result.GateIncrease, Graph: name, Base: *g.Base, Head: *g.Head, Limit: "0", Removed: []string{"Old"}, Added: []string{"A", "B"}})
			}
		},
		"Graft: 1 node outside the limits**": func(d *result.Diff, _ *result.GraphChange) {
			d.Failures = []result.Failure{{Gate: result.GateModelLimit, File: "lib.gft", Node: "Spare"}, {Gate: result.GateToolLimit, File: "lib.gft", Node: "Spare"}}
		},
		"**Failed:** `Spare` is declared with `opus`; `limits.models` is `[haiku]`": func(d *result.Diff, _ *result.GraphChange) {
			d.Failures = []result.Failure{{Gate: result.GateModelLimit, File: "lib.gft", Node: "Spare", Uses: "opus", Limit: "[haiku]"}}
		},
		"`Review` runs `Style` with `local`, which has no price at the base; `limits.cost` is $1": func(d *result.Diff, _ *result.GraphChange) {
			d.Failures = []result.Failure{{Gate: result.GateCostLimit, Graph: "Review", Node: "Style", Uses: "local", Limit: "$1"}}
		},
		"**Graft: passed** · new prices for 1 pipeline: +$0.10 a run · configuration changed": func(d *result.Diff, _ *result.GraphChange) {
			*d = result.Diff{Base: d.Base, Config: []string{"a price"}, Repriced: []result.Repricing{{File: "a.gft", Name: "A", Before: 0.20, After: 0.30}}}
		},
	} {
		d := smallDiff()
		edit(d, &d.Graphs[0])
		if got := Markdown(d, MarkdownOptions{}); !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestAnInlineCommentOnUnboundedGrowth(t *testing.T) {
	d := smallDiff()
	d.Graphs[0].Nodes[0].Causes[0].Delta = budget.Unbounded
	if got := ReasonComment(allReasons(d)...); !strings.HasPrefix(got, "**Graft: worst case now unbounded** from") {
		t.Errorf("got %s", got)
	}
}

func TestTheHookIsBriefForAnyChange(t *testing.T) {
	d := hugeDiff(200)
	d.ReportOnly = true
	if got := written(t, DiffBrief, d); strings.Count(got, "\n") > 12 || strings.Contains(got, "failed:") {
		t.Errorf("got\n%s", got)
	}
}
