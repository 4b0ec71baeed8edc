package usage

import (
	"cmp"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/run/record"
	"github.com/graft-lang/graft-action/lint/config"
)

// Learn measures a graph's runs. Records hold sizes in tokens, and those become shares of the sizes
// that are declared now, so it does not matter which version of the program made a record. What
// the graph no longer has is left out.
func Learn(p *check.Program, estimate *budget.Estimate, graph *check.Graph, runs []*record.Run) *config.Pipeline {
	calls, routes, lengths := map[string][]*record.Call{}, map[string]map[string]float64{}, map[string][]int{}
	for _, r := range runs {
		for i := range r.Calls {
			c := &r.Calls[i]
			calls[c.Node] = append(calls[c.Node], c)
			countRoute(routes, c)
		}
		for list, all := range r.Items {
			lengths[list] = append(lengths[list], all...)
		}
	}
	entry := &config.Pipeline{MeasuredRuns: int64(len(runs)), Needed: map[string]config.Needs{}}
	entry.Nodes, entry.Items = map[string]budget.NodeUsage{}, map[string][]float64{}
	for list, limit := range budget.PassLimits(p) {
		if len(lengths[list]) > 0 {
			entry.Items[list] = tenths(lengths[list], limit)
		}
	}
	for _, node := range flow.Nodes(p, graph) {
		if usage, measured := measureNode(estimate.Call(node), calls[node.Name]); measured {
			usage.Routes = measureRoutes(node.Route, routes[node.Name])
			entry.Nodes[node.Name] = usage
		}
	}
	readsToShares(&entry.Usage, estimate, graph)
	for _, limit := range record.Limits(p, graph) {
		if needs := needsOf(runs, limit.Key); len(needs) > 0 {
			entry.Needed[limit.Key] = needs
		}
	}
	return entry
}

func countRoute(routes map[string]map[string]float64, c *record.Call) {
	if from := cmp.Or(c.For, c.Node); c.Route != "" {
		if routes[from] == nil {
			routes[from] = map[string]float64{}
		}
		routes[from][c.Route]++
	}
}

// A mean is an average that is being worked out.
type mean struct{ sum, count float64 }

func (m *mean) add(value int64) { m.sum, m.count = m.sum+float64(value), m.count+1 }

func (m *mean) value() float64 { return m.sum / max(m.count, 1) }

// measureNode returns a node's usage, without its routes, and with Reads in tokens.
func measureNode(declared *budget.Call, calls []*record.Call) (usage budget.NodeUsage, measured bool) {
	var failures, retryFailures, overhead, output, toolInput, toolOutput, input, cacheWrites mean
	reads := make([]mean, len(declared.Sources))
	for _, c := range calls {
		// A call that was cut short says little, unless its tools were what ran into the budget.
		if c.Outcome == record.Stopped && (!c.Tools || c.Spent.Output == 0) {
			continue
		}
		tries, failed := &failures, int64(0)
		if c.Attempt > 1 {
			tries = &retryFailures
		}
		if c.Outcome == record.Failed {
			failed = 1
		}
		tries.add(failed)
		input.add(c.Spent.Input)
		cacheWrites.add(min(c.Spent.CacheWrite, c.Spent.Input))
		in, out := c.Spent.Input-int64(declared.Prompt.Instructions), c.Spent.Output
		for _, size := range c.Reads {
			in -= size
		}
		for i := range reads {
			if size, read := sizeOf(&declared.Sources[i], c); read {
				reads[i].add(size)
			}
		}
		if c.Tools { // tokens beyond one request and its answer were spent by the tools
			prompt, answer := min(in, int64(declared.Prompt.Schema+declared.Prompt.Rest)), min(out, c.Answer)
			toolInput.add(in - prompt)
			toolOutput.add(out - answer)
			in, out = prompt, answer
		}
		overhead.add(in)
		output.add(out)
	}
	outputShare := output.value() / max(declared.Out.Float(), 1)
	usage = budget.NodeUsage{
		Failures: failures.value(), Overhead: overhead.value(), Output: &outputShare,
		ToolInput: toolInput.value(), ToolOutput: toolOutput.value(), CacheWrites: cacheWrites.sum / max(input.sum, 1), Reads: map[string]float64{},
	}
	if again := retryFailures.value(); retryFailures.count > 0 {
		usage.RetryFailures = &again
	}
	for i := range reads {
		if reads[i].count > 0 {
			usage.Reads[declared.Sources[i].Name()] = reads[i].value()
		}
	}
	return usage, output.count > 0
}

// sizeOf returns the size of a value in a call. It is listed in full under one of its names.
func sizeOf(source *budget.Source, c *record.Call) (size int64, read bool) {
	for _, r := range source.Reads {
		tokens, listed := c.Reads[r.Decl.Name.Name]
		size, read = max(size, tokens), read || listed
	}
	return size, read
}

// readsToShares turns the tokens of each read into a share of the size that the estimate counts for it.
// That size can differ from call to call, so its mean is taken from the estimate: with a tiny share
// for every read, none is capped at its worst case, and the expected tokens are that share of the mean.
func readsToShares(usage *budget.Usage, estimate *budget.Estimate, graph *check.Graph) {
	const low = 1e-9
	tokens := map[[2]string]float64{}
	for name, node := range usage.Nodes {
		for read, size := range node.Reads {
			tokens[[2]string{name, read}], node.Reads[read] = size, low
		}
	}
	shares := map[[2]string]float64{}
	for node, share := range estimate.Expected(graph, usage, nil).Nodes {
		for read, counted := range share.Reads {
			if key := [2]string{node.Name, read}; counted > 0 {
				shares[key] = tokens[key] / (counted / share.Calls / low)
			}
		}
	}
	for key := range tokens {
		if share, known := shares[key]; known && share >= 0 { // not for an unbounded number of calls
			usage.Nodes[key[0]].Reads[key[1]] = share
		} else {
			delete(usage.Nodes[key[0]].Reads, key[1])
		}
	}
}

// measureRoutes returns the share of every branch, so that one which is never taken is known to be.
func measureRoutes(route *check.Route, counts map[string]float64) map[string]float64 {
	if route == nil || len(counts) == 0 {
		return nil
	}
	total, taken, shares := 0.0, map[string]float64{}, map[string]float64{}
	for _, count := range counts {
		total += count
	}
	for i := range route.Branches {
		taken[budget.BranchName(route, i)] = 0
	}
	for name, count := range counts {
		taken[name] = count / total
	}
	for i, share := range budget.BranchShares(route, taken) {
		if i < len(route.Branches) || share > 0 {
			shares[budget.BranchName(route, i)] += share
		}
	}
	return shares
}

// tenths sorts the lengths of a list, and returns the mean of each tenth. Unlike one mean, that shows what
// another max_iterations would do. A tenth with lengths on both sides of the limit counts the longer ones
// as the limit: with a limit of 5, lengths of 2 and 20 make 3.5 passes on average, where a mean of 11 would say 5.
func tenths(lengths []int, limit int64) []float64 {
	slices.Sort(lengths)
	parts := min(len(lengths), 10)
	means := make([]mean, parts)
	for i := range parts * len(lengths) { // each length is cut in parts, so that any number of them divides evenly
		length, first := int64(lengths[i/parts]), int64(lengths[i/len(lengths)*len(lengths)/parts])
		if first < limit {
			length = min(length, limit)
		}
		means[i/len(lengths)].add(length)
	}
	values := make([]float64, parts)
	for i := range means {
		values[i] = means[i].value()
	}
	if values[0] == values[parts-1] {
		return values[:1]
	}
	return values
}

// needsOf sums up how much of a limit each run needed. It lists a size only if a quarter more runs
// needed it than the one listed before, so the list grows with the logarithm of the runs.
func needsOf(runs []*record.Run, key string) (needs config.Needs) {
	sizes, listed := sizesOf(runs, key), 0
	for i, size := range sizes {
		if count := i + 1; (count == len(sizes) || sizes[count] < size) && 4*count >= 5*listed {
			needs, listed = append(needs, config.Need{Tokens: size, Runs: int64(count)}), count
		}
	}
	return needs
}

// sizesOf returns how much of a limit each run that used it needed, the largest first.
func sizesOf(runs []*record.Run, key string) (sizes []int64) {
	for _, r := range runs {
		if size := r.Needed[key]; size > 0 {
			sizes = append(sizes, size)
		}
	}
	slices.Sort(sizes)
	slices.Reverse(sizes)
	return sizes
}
