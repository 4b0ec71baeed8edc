package budget

// The mean run.
//
// Best and Worst each take one branch, so their tree leaves out the others. Expected takes every
// branch in part, by shares that differ from graph to graph. So a graph with a Usage gets a tree of
// its own, with all branches, in which each part's count is then set to its mean. A run that fails ends
// there, so a step counts only as often as the steps before it succeed.

import (
	"math"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
)

// The tree of a mean run has no use for a best case, and keeps its metrics in those places. Metrics of
// their own would enlarge the trees of the many programs that have no usage.
const (
	expected    = Best
	expectedUSD = BestUSD
)

// A Mean is the mean run of a graph.
type Mean struct {
	Tokens Tokens
	USD    Dollars
	Nodes  map[*check.Node]*NodeMean // those that it calls
}

// A NodeMean is a node's part in a mean run.
type NodeMean struct {
	Calls, Tokens float64 // retries included
	USD           Dollars
	Reads         map[string]float64 // the tokens of each read, over all those calls
}

// Expected returns the mean run of one of the estimate's graphs. It is unbounded if the graph has too
// many branches to weigh.
func (e *Estimate) Expected(graph *check.Graph, usage *Usage, prices Prices) Mean {
	full := e.withSameCalls()
	defer full.finish()
	full.everyBranch = true
	tree := full.root(graph)
	if full.tooLarge() {
		return Mean{Tokens: Unbounded, USD: Dollars(math.Inf(1))}
	}
	w := weigher{usage, prices, map[*Term]float64{}, map[flow.Collector]float64{}, map[*check.Node][]float64{}}
	w.weigh(tree, nil)
	tree.Total[expected] = math.Round(tree.Total[expected])
	mean := Mean{Nodes: map[*check.Node]*NodeMean{}}
	mean.Tokens, mean.USD = tree.figure(expected, expectedUSD)
	for use := range full.counter.Uses(tree, expected) {
		if use.Call != nil {
			w.addShare(mean.Nodes, use)
		}
	}
	return mean
}

type weigher struct {
	*Usage
	prices   Prices
	survives map[*Term]float64          // for each term that is weighed, the share of runs that go on after it
	passes   map[flow.Collector]float64 // see meanPasses
	shares   map[*check.Node][]float64
}

// weigh sets a term's counts and totals, and returns the share of runs that go on after it.
// step is the one that leads to the term, if it is a part of a flow.
func (w *weigher) weigh(t *Term, step *check.Step) float64 {
	survives, weighed := w.survives[t]
	if weighed {
		return survives
	}
	t.Total = Amounts{}
	for i := range t.Parts {
		t.Parts[i].Times = Amounts{}
	}
	switch {
	case t.Call != nil:
		survives = w.link(t)
	case step != nil && step.Decl.Loop != nil:
		survives = w.loop(t, step)
	default:
		survives = 1
		for i := range t.Parts {
			survives *= w.count(t, &t.Parts[i], survives)
		}
	}
	w.survives[t] = survives
	return survives
}

// count adds a part to a term so many times, and returns the share of runs that go on after the part.
func (w *weigher) count(t *Term, part *Part, times float64) (survives float64) {
	survives = w.weigh(part.Term, part.Step)
	for _, m := range [...]Metric{expected, expectedUSD} {
		part.Times[m] = times
		t.Total[m] += Product(times, part.Term.Total[m])
	}
	return survives
}

// lengths returns the equally likely lengths of the list that a loop iterates, and the most passes that it makes.
func (w *weigher) lengths(source *check.Node, step *check.Step) (lengths []float64, limit float64) {
	limit = (*Change)(nil).passes(step).Float()
	if lengths = w.Items[ListName(source, step)]; len(lengths) == 0 {
		lengths = []float64{limit / 2}
	}
	return lengths, limit
}

// meanPasses returns the passes of a loop that runs to its end, and so the values in what it collects.
func (w *weigher) meanPasses(loop flow.Collector) float64 {
	mean, known := w.passes[loop]
	if !known {
		lengths, limit := w.lengths(loop.Source, loop.Step)
		for _, length := range lengths {
			mean += min(length, limit)
		}
		mean /= float64(len(lengths))
		w.passes[loop] = mean
	}
	return mean
}

func (w *weigher) loop(t *Term, step *check.Step) (survives float64) {
	lengths, limit := w.lengths(t.Parts[1].Items.Producer, step)
	each, started := w.weigh(t.Parts[0].Term, nil), 0.0
	for _, length := range lengths {
		passes := min(length, limit)
		all := math.Pow(each, passes)
		survives += all
		if each < 1-1e-9 {
			passes = min(passes, (1-all)/(1-each)) // 1 + each + each² + …
		}
		started += passes
	}
	count := float64(len(lengths))
	w.count(t, &t.Parts[0], started/count)
	return survives / count
}

func (w *weigher) link(t *Term) (survives float64) {
	node := t.Call.Node
	tries, _ := w.tries(t.Call)
	tokens, dollars := w.try(t.Call, nil)
	t.Total[expected], t.Total[expectedUSD] = Product(tries, tokens), Product(tries, dollars)

	// The fallbacks of a link have no branches: the node's own apply to whoever answers.
	unanswered, last := 1.0, t
	for attempt := t; attempt != nil; {
		_, failed := w.tries(attempt.Call)
		unanswered, last = unanswered*failed, attempt
		fallback := attempt.Fallback()
		if attempt = nil; fallback != nil {
			attempt = fallback.Term
			if last == t {
				w.count(t, fallback, failed)
			}
		}
	}
	if last.Call.Node.Decl.Failure.Skip {
		survives = unanswered
	}
	if node.Route == nil {
		return survives + (1 - unanswered)
	}
	next := map[*check.Branch]*Part{}
	for i := range t.Parts {
		next[t.Parts[i].Branch] = &t.Parts[i]
	}
	if w.shares[node] == nil {
		w.shares[node] = BranchShares(node.Route, w.Nodes[node.Name].Routes)
	}
	for i, share := range w.shares[node] {
		share *= 1 - unanswered
		if branches := node.Route.Branches; i == len(branches) || branches[i].Target == nil {
			survives += share
		} else if part := next[&branches[i]]; part != nil && share > 0 { // one that closes a cycle has none
			survives += share * w.count(t, part, share)
		}
	}
	return min(survives, 1)
}

// tries returns the mean number of a call's tries, and the share of calls in which all of them fail.
func (w *weigher) tries(call *Call) (mean, failed float64) {
	usage, retries := w.Nodes[call.Node.Name], call.Tries.Float()-1
	again := valueOr(usage.RetryFailures, usage.Failures)
	allRetries := math.Pow(again, retries)
	if again < 1 {
		retries = (1 - allRetries) / (1 - again)
	}
	return 1 + Product(usage.Failures, retries), usage.Failures * allRetries
}

func valueOr(value *float64, otherwise float64) float64 {
	if value == nil {
		return otherwise
	}
	return *value
}

// try returns the mean of one try. It tells each read's size to eachRead, if that is not nil.
func (w *weigher) try(call *Call, eachRead func(name string, tokens float64)) (tokens, dollars float64) {
	usage := w.Nodes[call.Node.Name]
	in, out := call.Prompt.Instructions.Float()+usage.Overhead, Product(valueOr(usage.Output, 1), call.Out.Float())
	for i := range call.Sources {
		size := w.read(&call.Sources[i], usage.Reads)
		if in += size; eachRead != nil {
			eachRead(call.Sources[i].Name(), size)
		}
	}
	in = max(in, 0)
	price := w.prices.of(call.Node.Decl.Model.Name).at(TokensOf(in))
	if len(call.Node.Decl.Tools) > 0 {
		in, out = in+usage.ToolInput, out+usage.ToolOutput
	}
	return in + out, price.cost(WithCacheWrites(in, Product(in, usage.CacheWrites)), out)
}

func (w *weigher) read(source *Source, shares map[string]float64) float64 {
	size := source.best.Float()
	for _, read := range source.Reads {
		if share, given := shares[read.Decl.Name.Name]; given {
			size = Product(size, share)
			break
		}
	}
	for _, loop := range source.Ceiling().Looped.By {
		size = Product(size, w.meanPasses(loop))
	}
	if source.Item { // its worst case leaves the item to the loop
		return size
	}
	return min(size, source.worst.Float())
}

func (w *weigher) addShare(nodes map[*check.Node]*NodeMean, use Use) {
	share := nodes[use.Call.Node]
	if share == nil {
		share = &NodeMean{Reads: map[string]float64{}}
		nodes[use.Call.Node] = share
	}
	tries, _ := w.tries(use.Call)
	calls := Product(use.Times, tries)
	tokens, dollars := w.try(use.Call, func(name string, size float64) { share.Reads[name] += Product(calls, size) })
	share.Calls, share.Tokens = share.Calls+calls, share.Tokens+Product(calls, tokens)
	share.USD += Dollars(Product(calls, dollars))
}
