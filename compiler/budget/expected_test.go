package budget_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/gfttest"
)

// In the best case, a call of A is 1,100 tokens, of B 200, of C 400, of D 900 and of E 1,100.
const meanProgram = `
context In(max_tokens: 1k) { q: String }
node A(model: sonnet, budget: 2k/100) { reads: [In]  POLICY  produces Plan { n: Int  items: List<String> } }
node B(model: sonnet, budget: 2k/200) { produces Small { text: String } }
node C(model: opus, budget: 2k/400) { tools: [file_read]  produces Large { text: String } }
node D(model: sonnet, budget: 2k/900) { produces Plan { n: Int  items: List<String> } }
node E(model: sonnet, budget: 2k/900) { reads: [Small]  produces Sum { text: String } }
ROUTE
graph G(input: In, output: Plan, budget: 100k) { FLOW -> done }
`

const threeWays = "edge A -> {\n when n > 5 -> C\n when n > 1 -> B\n else -> done\n}"

func TestExpected(t *testing.T) {
	type nodes = map[string]budget.NodeUsage
	type shares = map[string]float64
	half, never := 0.5, 0.0
	loop := "A -> foreach(A.output.items as item, max_iterations: 6) { B }"
	for _, c := range []struct {
		name, policy, route, flow string
		usage                     budget.Usage
		want                      budget.Tokens
	}{
		{name: "no failures and the best case's sizes", policy: "retry(2, fallback(D))", flow: "A", want: 1100},
		{name: "equal branches", route: threeWays, flow: "A", want: 1100 + (400+200)/3},
		{name: "half the passes", flow: loop, want: 1100 + 3*200},
		{name: "a collected read has a value for each pass", flow: loop + " -> E", want: 1100 + 3*200 + 900 + 3*200},
		{name: "lists longer than the loop", flow: loop, usage: budget.Usage{Items: map[string][]float64{"A.items": {2, 100}}}, want: 1100 + 4*200},
		{name: "sizes", flow: "A", usage: budget.Usage{Nodes: nodes{"A": {Overhead: 30, Reads: shares{"In": 0.2}, Output: &half}}}, want: 30 + 200 + 50},
		{name: "tools count only where there are some", flow: "B -> C", usage: budget.Usage{Nodes: nodes{"B": {ToolInput: 7}, "C": {ToolInput: 1000, ToolOutput: 50}}}, want: 200 + 400 + 1050},
		{name: "branches", route: threeWays, flow: "A", usage: budget.Usage{Nodes: nodes{"A": {Routes: shares{"C": 0.1, "B": 0.5}}}}, want: 1100 + 40 + 100},
		{name: "retries and a fallback", policy: "retry(2, fallback(D))", flow: "A", usage: budget.Usage{Nodes: nodes{"A": {Failures: 0.5}}}, want: 1100*1.75 + 113},
		{name: "a retry that succeeds", policy: "retry(2, fallback(D))", flow: "A", usage: budget.Usage{Nodes: nodes{"A": {Failures: 0.5, RetryFailures: &never}}}, want: 1650},
		{name: "a failure ends the run", flow: "A -> B", usage: budget.Usage{Nodes: nodes{"A": {Failures: 0.25}}}, want: 1100 + 150},
		{name: "a failure ends a loop", flow: loop + " -> C", usage: budget.Usage{Nodes: nodes{"B": {Failures: 0.5}}}, want: 1100 + 1.75*200 + 400/8},
		{name: "a skipped node does not route", policy: "skip", route: threeWays, flow: "A -> B", usage: budget.Usage{Nodes: nodes{"A": {Failures: 0.5}}}, want: 1100 + 100 + 200},
		{name: "a cycle ends the run", route: "edge A -> {\n when n > 1 -> A\n else -> done\n}", flow: "A -> B", want: 1100 + 100},
	} {
		if c.policy != "" {
			c.policy = "on_failure: " + c.policy
		}
		p := gfttest.Program(t, strings.NewReplacer("POLICY", c.policy, "ROUTE", c.route, "FLOW", c.flow).Replace(meanProgram))
		if got := gfttest.Estimate(p, nil).Expected(p.Graphs[0], &c.usage, budget.DefaultPrices()); got.Tokens != c.want {
			t.Errorf("%s: got %s tokens, want %s", c.name, got.Tokens, c.want)
		}
	}
}

// Each runs one loop over the list of whichever node it is given. E reads what the latest such loop collected.
func TestACollectedReadHasThePassesOfItsOwnLoop(t *testing.T) {
	const graphs = `
		graph Each(input: In, output: Small, budget: 100k, p: Node) { foreach(p.output.items as item, max_iterations: 6) { B } -> done }
		graph Sum(input: In, output: Sum, budget: 100k) { E -> done }`
	usage := budget.Usage{Items: map[string][]float64{"A.items": {1}, "D.items": {5}}}
	for steps, want := range map[string]struct{ passes, sums, valuesRead float64 }{
		"Each(p: A) -> Each(p: D) -> Each(p: A) -> E": {7, 1, 1},
		"Each(p: A) -> Sum() -> Each(p: D) -> Sum()":  {6, 2, 1 + 5},
		"Each(p: D) -> E -> Each(p: A)":               {6, 1, 5},
		"foreach(A.output.items as item, max_iterations: 1) { Each(p: D) } -> Each(p: A) -> Each(p: D) -> E": {11, 1, 5},
	} {
		p := gfttest.Program(t, strings.NewReplacer("POLICY", "", "ROUTE", "", "FLOW", "A -> D -> "+steps).Replace(meanProgram)+graphs)
		mean := gfttest.Estimate(p, nil).Expected(p.Graphs[0], &usage, budget.DefaultPrices())
		ofE := 900*want.sums + 200*want.valuesRead
		if total, got := 1100+900+200*want.passes+ofE, mean.Nodes[p.Node("E")].Tokens; mean.Tokens.Float() != total || got != ofE {
			t.Errorf("%s: %s tokens with %v of E, want %v with %v", steps, mean.Tokens, got, total, ofE)
		}
	}
}

func TestBranchSharesSurviveEdits(t *testing.T) {
	type shares = map[string]float64
	route := gfttest.Program(t, strings.NewReplacer("POLICY", "", "ROUTE", threeWays, "FLOW", "A").Replace(meanProgram)).Node("A").Route
	for _, c := range []struct {
		name  string
		named shares
		want  []float64
	}{
		{"no edit", shares{"n > 5 -> C": 0.1, "n > 1 -> B": 0.2, "else -> done": 0.7}, []float64{0.1, 0.2, 0.7, 0}},
		{"another threshold", shares{"n > 9 -> C": 0.1, "n > 1 -> B": 0.2, "else -> done": 0.7}, []float64{0.1, 0.2, 0.7, 0}},
		{"swapped targets", shares{"n > 5 -> B": 0.1, "n > 1 -> C": 0.2, "else -> done": 0.7}, []float64{0.1, 0.2, 0.7, 0}},
		{"a new branch", shares{"n > 1 -> B": 0.25, "else -> done": 0.75}, []float64{1.0 / 3, 1.0 / 6, 0.5, 0}},
		{"a removed branch", shares{"n > 5 -> C": 0.1, "n > 3 -> D": 0.6, "n > 1 -> B": 0.2, "else -> done": 0.1}, []float64{0.1, 0.2, 0.7, 0}},
		{"one share, by hand", shares{"C": 0.9}, []float64{0.9, 0.05, 0.05, 0}},
	} {
		if got := budget.BranchShares(route, c.named); !slices.EqualFunc(got, c.want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestTheDefaultMeanIsWithinTheWorstCase(t *testing.T) {
	gfttest.Property(t, func(t *rapid.T) {
		source := gfttest.Draw(t, gfttest.Shape{Sizes: true, Cycles: rapid.Bool().Draw(t, "")}).String()
		estimate := gfttest.Estimate(gfttest.Program(t, source), budget.DefaultPrices())
		for _, g := range estimate.Graphs {
			mean := estimate.Expected(g.Graph, new(budget.Usage), budget.DefaultPrices())
			if mean.Tokens <= 0 || mean.Tokens > g.Worst || !(mean.USD <= g.WorstUSD) {
				t.Fatalf("%s: a mean of %s ($%g), with a worst case of %s ($%g)\n%s", g.Graph.Name, mean.Tokens, mean.USD, g.Worst, g.WorstUSD, source)
			}
		}
	})
}
