// Package advice finds the single changes that would lower a graph's worst case most. It tries each
// on the graph's cost tree, so a saving is what the worst case would really lose.
package advice

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
)

// Advice is one change, with what it saves.
type Advice struct {
	diag.Place
	Message string
	Saving  budget.Tokens
}

const (
	mostShown = 3
	mostTried = 16 // those with the highest potential
)

// A candidate is a change that may save something.
type candidate struct {
	at        diag.Place
	potential float64 // about the most that it can save
	// propose builds the message and the change. It is called only for the candidates that are tried.
	propose func() (string, budget.Change)
}

// candidates has one entry for each thing that can be changed, however often the tree holds it.
type candidates struct {
	program *check.Program
	list    []candidate
	index   map[any]int
}

func (c *candidates) add(key any, found candidate) {
	if i, known := c.index[key]; known {
		c.list[i].potential += found.potential
	} else {
		c.index[key], c.list = len(c.list), append(c.list, found)
	}
}

// For returns the best advice for one graph of an estimate, the largest saving first. The graphs
// of a file should share a counter, which grows to the size of the whole estimate.
func For(program *check.Program, estimate *budget.Estimate, graph *budget.Graph, counter *budget.Counter) []Advice {
	if !graph.Worst.Bounded() {
		return nil
	}
	nodes := len(graph.Shares) // most have a candidate
	c := candidates{program: program, list: make([]candidate, 0, nodes), index: make(map[any]int, nodes)}
	for use := range counter.Uses(graph.Tree, budget.Worst) {
		if use.Call != nil {
			c.addRetries(use)
		}
		if use.Metric == budget.Worst { // and not the count of calls that get a loop's items
			c.addReads(use, graph)
			c.addLoops(use, graph.Worst.Float())
		}
	}
	slices.SortStableFunc(c.list, func(a, b candidate) int { return cmp.Compare(b.potential, a.potential) })

	var found []Advice
	for _, candidate := range c.list[:min(len(c.list), mostTried)] {
		if len(found) >= mostShown && candidate.potential <= found[mostShown-1].Saving.Float() {
			break
		}
		message, change := candidate.propose()
		if worst, ok := estimate.WorstWith(graph.Graph, change); ok && worst < graph.Worst {
			found = append(found, Advice{candidate.at, message, graph.Worst - worst})
			slices.SortStableFunc(found, func(a, b Advice) int { return cmp.Compare(b.Saving, a.Saving) })
		}
	}
	return found[:min(len(found), mostShown)]
}

// addRetries proposes half as many retries.
func (c *candidates) addRetries(use budget.Use) {
	node := use.Call.Node
	retries := node.Decl.Failure.Retries
	if retries.Value == 0 {
		return
	}
	potential := use.Times * use.Call.Amount(use.Metric)
	c.add(node, candidate{node.File.At(retries.Span), potential, func() (string, budget.Change) {
		edited, decl := *node, *node.Decl
		edited.Decl, decl.Failure.Retries.Value = &decl, retries.Value/2
		message := fmt.Sprintf("lower `retry(%d)` to `retry(%d)` on `%s`", retries.Value, retries.Value/2, node.Name)
		if retries.Value == 1 {
			message = fmt.Sprintf("remove `retry(1)` from `%s`", node.Name)
		}
		return message, budget.Change{Node: node, NewNode: &edited}
	}})
}

// addLoops proposes, for each loop of a flow, half as many passes and a list of half the size.
func (c *candidates) addLoops(use budget.Use, worst float64) {
	for _, part := range use.Parts {
		if part.Step == nil || len(part.Term.Parts) != 2 || part.Term.Parts[1].Items == nil {
			continue
		}
		step, loop, sent := part.Step, part.Step.Decl.Loop, &part.Term.Parts[1]
		if passes := loop.Max.Value; passes > 1 {
			// The passes also set the size of what the loop collects, wherever that is read.
			c.add(step, candidate{c.program.At(loop.Max.Span), worst, func() (string, budget.Change) {
				return fmt.Sprintf("lower `max_iterations` from %d to %d in the loop over `%s.%s`", passes, (passes+1)/2, step.Decl.Name.Name, loop.Field.Name),
					budget.Change{Loop: step, Count: budget.Tokens(passes+1) / 2}
			}})
		}
		source, items := sent.Items.Producer, sent.Items
		potential := use.Times * items.Size.Float() * sent.Term.Total[budget.Calls]
		c.addBound(&source.Origin, source, source.Decl.Fields.Find(loop.Field.Name), min(items.Size, items.Whole), potential)
	}
}
