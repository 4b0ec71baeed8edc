package result

import (
	"time"

	"github.com/graft-lang/graft-action/compiler/budget"
)

// Usage is what pipelines have really spent.
type Usage struct {
	Pipelines []PipelineUsage // those with records, by file and line
	Notices   []string        // what was passed over, a line each
	Written   bool            // the usage file now holds the measurements
}

// A PipelineUsage sets the records of a graph beside its figures.
type PipelineUsage struct {
	Graph                 // Expected is by the usage file, if that has an entry
	Runs, Failed, Stopped int
	First, Last           time.Time
	Total                 Spending // of all runs
	Mean                  Spending // of the runs that were not stopped; zero if all were
	Largest               budget.Tokens
	ByNode                []NodeUsage // in the order of Graph.Nodes
	Sizes                 []SizeAdvice
}

// Spending is an amount of tokens with its cost.
type Spending struct {
	Tokens float64
	USD    budget.Dollars
}

// A NodeUsage is one node's part in a pipeline's records.
type NodeUsage struct {
	Calls, Failed int
	In, Out       float64  // the mean of a call
	Total         Spending // of all calls
}

// A SizeAdvice says that a declared size is nearly full, or far too large.
type SizeAdvice struct {
	Place
	Subject, What               string // such as "Writer" and "output budget"
	Declared, Needed, Suggested budget.Tokens
}

// Usage returns u with its paths replaced.
func (to PathFunc) Usage(u *Usage) *Usage {
	shown := *u
	shown.Pipelines = edited(u.Pipelines, func(p *PipelineUsage) {
		p.File, p.Sizes = to(p.File), edited(p.Sizes, func(s *SizeAdvice) { s.File = to(s.File) })
	})
	return &shown
}
