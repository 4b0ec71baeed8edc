package compare

import (
	"cmp"
	"context"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/parallel"
	"github.com/graft-lang/graft-action/lint/result"
)

// withPricedParts returns a file's graphs. Where a cost is unknown, it works out the part that is
// known, by taking the models with no price to be free.
func withPricedParts(file *lint.File, prices budget.Prices) []result.Graph {
	graphs := file.Graphs()
	if !slices.ContainsFunc(graphs, func(g result.Graph) bool { return g.Priced.Missing > 0 }) {
		return graphs
	}
	graphs = slices.Clone(graphs)
	for i, g := range file.Priced(freeIfUnpriced(file.Program, prices)).Estimate().Graphs {
		graphs[i].Priced.Best, graphs[i].Priced.Worst = g.BestUSD, g.WorstUSD
	}
	return graphs
}

func freeIfUnpriced(p *check.Program, prices budget.Prices) budget.Prices {
	all := budget.Prices{}
	for _, node := range p.Nodes {
		all[node.Decl.Model.Name] = prices[node.Decl.Model.Name]
	}
	return all
}

// reprice works out what the head's prices do to the head's graphs.
func (c *run) reprice(ctx context.Context) error {
	if len(c.diff.Config) == 0 {
		return nil
	}
	old, now := c.base.Config.Prices, c.Head.Config.Prices
	changed := map[string]bool{}
	for _, model := range slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now)) {
		_, had := old[model]
		_, has := now[model]
		changed[model] = had != has || !reflect.DeepEqual(old[model], now[model])
	}
	var files []string
	for _, g := range pointers(c.diff.Head.Graphs) {
		if slices.ContainsFunc(g.Nodes, func(n result.Node) bool { return changed[n.Model] }) {
			files = append(files, g.File)
		}
	}
	files = sorted.Set(files)
	found := make([][]result.Repricing, len(files))
	err := parallel.For(ctx, len(files), func(i int) error {
		return c.head.Borrow(files[i], func(file *lint.File) (keep bool) {
			before := file.Priced(old).Estimate().Graphs
			for k, g := range pointers(file.Graphs()) {
				if was, is := before[k].WorstUSD, g.WorstUSD; was != is && (!was.Unknown() || !is.Unknown()) {
					found[i] = append(found[i], result.Repricing{File: g.File, Name: g.Name, Line: g.Line, Called: g.Called, Before: was, After: is})
				}
			}
			return false
		})
	})
	c.diff.Repriced = slices.Concat(found...)
	size := func(r result.Repricing) float64 { return math.Abs(float64(r.After - r.Before)) }
	slices.SortStableFunc(c.diff.Repriced, func(a, b result.Repricing) int { return cmp.Compare(size(b), size(a)) })
	return err
}
