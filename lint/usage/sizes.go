package usage

import (
	"context"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/run/record"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/result"
)

// A size is a declared limit, with how much of it runs have needed.
type size struct {
	result.SizeAdvice        // without Suggested
	key               string // of its record.Limit
	runs              int    // that used it
	isBudget          bool
}

// measureSizes returns the limits that a graph's runs have used.
func measureSizes(p *check.Program, graph *check.Graph, runs []*record.Run) (sizes []size) {
	for _, limit := range record.Limits(p, graph) {
		if needed := sizesOf(runs, limit.Key); len(needed) > 0 {
			sizes = append(sizes, size{result.SizeAdvice{
				Place: result.PlaceOf(limit.Place), Subject: limit.Subject, What: limit.What,
				Declared: budget.Tokens(limit.Tokens), Needed: budget.Tokens(needed[0]),
			}, limit.Key, len(needed), limit.IsBudget()})
		}
	}
	return sizes
}

// enoughRuns is how many runs must have used a size before it is called too large.
const enoughRuns = 20

// advice suggests another size if some run needed nine tenths of this one, or none needed more than a third.
func (s size) advice() (_ result.SizeAdvice, ok bool) {
	s.Suggested = budget.Tokens(roundUp(int64(s.Needed + s.Needed/2 + 1)))
	// A budget costs nothing while it is not used, and has to cover the worst case.
	tooLarge := s.runs >= enoughRuns && 3*s.Needed <= s.Declared && s.Suggested < s.Declared && !s.isBudget
	return s.SizeAdvice, tooLarge || 10*s.Needed >= 9*s.Declared
}

// sharedSizes holds each declared size, with the runs of all the pipelines that use it.
type sharedSizes map[sizeID]size

type sizeID struct {
	result.Place
	what string
}

func (s size) id() sizeID { return sizeID{s.Place, s.What} }

func (all sharedSizes) add(pipelines []*pipeline) {
	for _, p := range pipelines {
		for _, s := range p.sizes {
			others := all[s.id()]
			s.Needed, s.runs = max(s.Needed, others.Needed), s.runs+others.runs
			all[s.id()] = s
		}
	}
}

// adviseSizes puts the advice on each size under the first of some pipelines that uses it. s.runs must
// hold the records of all other pipelines: a context or a node can be shared, and those may need more of it.
func (s *survey) adviseSizes(ctx context.Context, pipelines []*pipeline) error {
	all, advised := sharedSizes{}, map[string]bool{}
	all.add(pipelines)
	for _, size := range all {
		if _, ok := size.advice(); ok && !size.isBudget {
			advised[size.key] = true
		}
	}
	var sharing []string // pipelines whose records have a size of the same name
	for name, runs := range s.runs {
		for _, r := range runs {
			for key := range r.Needed {
				if advised[key] {
					sharing = append(sharing, name)
				}
			}
		}
	}
	selection, err := s.Resolve(ctx, filesOf(sorted.Set(sharing)))
	if err != nil {
		return err
	}
	others, _, err := s.pipelines(ctx, selection, false)
	all.add(others)
	for _, p := range pipelines {
		for _, own := range p.sizes {
			shared, first := all[own.id()]
			if advice, ok := shared.advice(); ok && first {
				p.Sizes = append(p.Sizes, advice)
			}
			delete(all, own.id())
		}
	}
	return err
}

// roundUp rounds to two digits, and at least to tens.
func roundUp(tokens int64) int64 {
	unit := int64(10)
	for tokens > 100*unit {
		unit *= 10
	}
	return (tokens + unit - 1) / unit * unit
}
