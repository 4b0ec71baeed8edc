package usage

import (
	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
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

// enoughRuns is how many runs must have used a size before it is called too large.
const enoughRuns = 20

// adviseSizes finds the sizes of which some run needed nine tenths, and those of which none needed more than a third.
func adviseSizes(p *check.Program, graph *check.Graph, runs []*record.Run) (advice []result.SizeAdvice) {
	for _, limit := range record.Limits(p, graph) {
		sizes := sizesOf(runs, limit.Key)
		if len(sizes) == 0 {
			continue
		}
		needed, suggested := sizes[0], roundUp(sizes[0]+sizes[0]/2+1)
		// A budget costs nothing while it is not used, and has to cover the worst case.
		tooLarge := len(sizes) >= enoughRuns && 3*needed <= limit.Tokens && suggested < limit.Tokens && !limit.IsBudget()
		if tooLarge || 10*needed >= 9*limit.Tokens {
			advice = append(advice, result.SizeAdvice{
				Place: result.PlaceOf(limit.Place), Subject: limit.Subject, What: limit.What,
				Declared: budget.Tokens(limit.Tokens), Needed: budget.Tokens(needed), Suggested: budget.Tokens(suggested),
			})
		}
	}
	return advice
}

// roundUp rounds to two digits, and at least to tens.
func roundUp(tokens int64) int64 {
	unit := int64(10)
	for tokens > 100*unit {
		unit *= 10
	}
	return (tokens + unit - 1) / unit * unit
}
