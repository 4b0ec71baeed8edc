// Package advice finds the single changes that would lower a graph's worst case most. Each halves
// something, and each removes real calls or real data: none only moves the estimate.
package advice

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
)

// Advice is one change, with what the estimator says it saves.
type Advice struct {
	diag.Place
	Message string
	Saving  budget.Tokens
}

const (
	mostShown = 3
	mostTried = 16 // of the candidates that promise most
)

type candidate struct {
	at       diag.Place
	describe func() string
	change   budget.Change
	promise  budget.Tokens // no less than it can save
}

// For returns the best advice for one graph of an estimate, the largest saving first.
func For(program *check.Program, estimate *budget.Estimate, graph *budget.Graph) []Advice {
	if !graph.Worst.Bounded() {
		return nil
	}
	candidates := loops(program, graph)
	for _, share := range graph.Shares {
		if share.Calls > 0 {
			candidates = appendRetries(candidates, estimate, share)
			candidates = appendEdges(candidates, program, estimate, share)
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.promise, a.promise) })

	var found []Advice
	for _, c := range candidates[:min(len(candidates), mostTried)] {
		if len(found) >= mostShown && c.promise <= found[mostShown-1].Saving {
			break
		}
		if worst, ok := estimate.WorstWith(graph.Graph, c.change); ok && worst < graph.Worst {
			found = append(found, Advice{c.at, c.describe(), graph.Worst - worst})
			slices.SortStableFunc(found, func(a, b Advice) int { return cmp.Compare(b.Saving, a.Saving) })
		}
	}
	return found[:min(len(found), mostShown)]
}

func appendRetries(candidates []candidate, estimate *budget.Estimate, share budget.Share) []candidate {
	node := share.Node
	retries := node.Decl.Failure.Retries
	if retries.Value == 0 {
		return candidates
	}
	fewer := budget.Tokens(retries.Value / 2)
	return append(candidates, candidate{
		at:      node.File.At(retries.Span),
		change:  budget.Change{Node: node, Count: fewer},
		promise: estimate.Call(node).Total().Times(share.Calls),
		describe: func() string {
			if fewer == 0 {
				return fmt.Sprintf("remove `retry(1)` from `%s`", node.Name)
			}
			return fmt.Sprintf("lower `retry(%d)` to `retry(%d)` on `%s`", retries.Value, fewer, node.Name)
		},
	})
}

// loops returns a candidate for each loop in a graph and in those that it calls.
func loops(program *check.Program, graph *budget.Graph) []candidate {
	var candidates []candidate
	seen := map[*check.Step]bool{}
	for use := range new(budget.Counter).Uses(graph.Tree, budget.Worst) {
		for _, part := range use.Parts {
			passes := budget.TokensOf(part.Times[budget.Worst])
			if passes < 2 || seen[part.Step] {
				continue
			}
			seen[part.Step] = true
			step, fewer := part.Step.Decl, (passes+1)/2
			candidates = append(candidates, candidate{
				at:      program.At(step.Loop.Max.Span),
				change:  budget.Change{Loop: part.Step, Count: fewer},
				promise: graph.Worst / 2,
				describe: func() string {
					return fmt.Sprintf("lower `max_iterations` from %d to %d in the loop over `%s.%s`", passes, fewer, step.Name.Name, step.Loop.Field.Name)
				},
			})
		}
	}
	return candidates
}
