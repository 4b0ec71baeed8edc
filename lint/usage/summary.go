package usage

import (
	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/run/record"
	"github.com/graft-lang/graft-action/lint/result"
)

// summarize adds up a graph's records.
func summarize(graph *result.Graph, runs []*record.Run, prices budget.Prices) result.PipelineUsage {
	u := result.PipelineUsage{Graph: *graph, Runs: len(runs), First: runs[0].Time, ByNode: make([]result.NodeUsage, len(graph.Nodes))}
	nodes := map[string]*result.NodeUsage{}
	for i := range graph.Nodes {
		nodes[graph.Nodes[i].Name] = &u.ByNode[i]
	}
	for _, r := range runs {
		spent := result.Spending{Tokens: float64(r.Spent.Total()), USD: budget.Dollars(r.Spent.Dollars)}
		for i := range r.Calls {
			c := &r.Calls[i]
			cost := budget.Dollars(c.Spent.Dollars)
			if cost == 0 && c.Spent.Total() > 0 { // as in a harness, which is told no cost
				cost = c.Spent.ListPrice(prices, c.Model)
				spent.USD += cost
			}
			if node := nodes[c.Node]; node != nil {
				addCall(node, c, cost)
			}
		}
		add(&u.Total, spent)
		if r.Outcome == record.Stopped {
			u.Stopped++
		} else {
			add(&u.Mean, spent)
		}
		if r.Outcome == record.Failed {
			u.Failed++
		}
		if u.Largest = max(u.Largest, budget.Tokens(r.Spent.Total())); r.Time.Before(u.First) {
			u.First = r.Time
		}
		if r.Time.After(u.Last) {
			u.Last = r.Time
		}
	}
	ended := float64(max(u.Runs-u.Stopped, 1))
	u.Mean = result.Spending{Tokens: u.Mean.Tokens / ended, USD: u.Mean.USD / budget.Dollars(ended)}
	for _, node := range nodes {
		calls := float64(max(node.Calls, 1))
		node.In, node.Out = node.In/calls, node.Out/calls
	}
	return u
}

func add(total *result.Spending, spent result.Spending) {
	total.Tokens, total.USD = total.Tokens+spent.Tokens, total.USD+spent.USD
}

func addCall(node *result.NodeUsage, c *record.Call, cost budget.Dollars) {
	if node.Calls++; c.Outcome == record.Failed {
		node.Failed++
	}
	node.In, node.Out = node.In+float64(c.Spent.Input), node.Out+float64(c.Spent.Output)
	add(&node.Total, result.Spending{Tokens: float64(c.Spent.Total()), USD: cost})
}
