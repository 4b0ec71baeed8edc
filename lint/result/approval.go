package result

import (
	"math"

	"github.com/graft-lang/graft-action/compiler/budget"
)

// An Approval accepts one graph up to the figures that a reviewer saw. It can be stored as JSON.
type Approval struct {
	File      string        `json:"file"`
	Graph     string        `json:"graph"`
	Worst     budget.Tokens `json:"worst"`
	MicroUSD  int64         `json:"micro_usd"` // the largest int64 for a cost that is unknown or unbounded
	NoBudget  bool          `json:"no_budget,omitempty"`
	NoFigures bool          `json:"no_figures,omitempty"`
}

// Figures returns the approvals that would waive every budget gate that the change trips.
func (d *Diff) Figures() []Approval {
	heads := d.heads()
	var approvals []Approval
	for _, failure := range d.Failures {
		id := failure.GraphID()
		if head, ok := heads[id]; ok {
			approvals = append(approvals, head)
			delete(heads, id)
		}
	}
	return approvals
}

// Waive lifts the budget gates of each graph that is within its approval. It never lifts GateFindings.
func (d *Diff) Waive(approvals []Approval) {
	approved := map[GraphID]Approval{}
	for _, approval := range approvals {
		approved[GraphID{approval.File, approval.Graph}] = approval
	}
	heads := d.heads()
	for i := range d.Failures {
		failure := &d.Failures[i]
		id := failure.GraphID()
		if approval, ok := approved[id]; ok && approval.covers(failure.Gate, heads[id]) {
			failure.Waived = true
		}
	}
}

func (a Approval) covers(gate Gate, head Approval) bool {
	switch gate {
	case GateFindings:
		return false
	case GateLostFigures:
		return a.NoFigures
	case GateLostBudget:
		return a.NoBudget && head.Worst <= a.Worst
	case GateCostIncrease:
		return head.MicroUSD <= a.MicroUSD && head.Worst <= a.Worst
	default:
		return head.Worst <= a.Worst
	}
}

// heads returns the figures at the head, in the form of approvals.
func (d *Diff) heads() map[GraphID]Approval {
	heads := map[GraphID]Approval{}
	for i := range d.Graphs {
		g := &d.Graphs[i]
		if g.Status == Removed {
			continue
		}
		head := Approval{File: g.File, Graph: g.Name, NoFigures: g.Head == nil}
		if g.Head != nil {
			head.Worst, head.NoBudget, head.MicroUSD = g.Head.Worst, !g.Head.HasBudget, math.MaxInt64
			if micro := math.Round(float64(g.Head.WorstUSD) * 1e6); micro < math.MaxInt64 {
				head.MicroUSD = int64(micro)
			}
		}
		heads[g.ID()] = head
	}
	return heads
}
