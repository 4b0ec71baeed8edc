package compare

// Some pipelines stand in for others that they are not paired with. To say what that costs a month, and what
// it breaks, this file opens both and compares them after all.

import (
	"slices"

	"github.com/graft-lang/graft-action/lint/result"
)

// followReplacement finds the replacement, and adds what it shows to the changes and the breaks.
func (c *run) followReplacement() error {
	if err := c.addExcluded(); err != nil {
		return err
	}
	c.replaced = newReplacement(c.changes)
	s := &successors{Trees: &c.trees, replacement: c.replaced, comparisons: map[Pair]*comparison{}}
	c.diff.Breaks = distinctBreaks(append(c.diff.Breaks, s.breaks()...))
	if len(s.usage.gate) > 0 {
		s.inheritUsage()
	}
	return s.err
}

// addExcluded adds the new pipelines of excluded files that replace others. Else to move one there would
// get it past the gate.
func (c *run) addExcluded() error {
	losesNodes := func(g *change) bool { return g.removesPipeline() || g.continues() && g.base.stepsBeyond(g.head) != nil }
	if len(c.trees.Excluded) == 0 || !slices.ContainsFunc(c.changes, losesNodes) {
		return nil
	}
	var added []*change
	for _, pair := range c.trees.Excluded {
		base, head, err := c.trees.open(pair)
		if err != nil {
			return err
		}
		if base != nil && base.Estimate == nil { // so that its graphs count as new
			base = nil
		}
		found, _ := c.trees.compare(pairByName(base, head))
		added = append(added, slices.DeleteFunc(found, func(g *change) bool { return !g.addsPipeline() })...)
	}
	r := newReplacement(slices.Concat(c.changes, added))
	c.changes = append(c.changes, slices.DeleteFunc(added, func(g *change) bool { return r.originOf[g.head] == nil })...)
	return nil
}

// successors compares graphs of the base with others of the head. Its methods stop at the first error.
type successors struct {
	*Trees
	*replacement
	comparisons map[Pair]*comparison
	err         error
}

// pair returns two graphs with figures, and their files' comparison, which is nil if either is missing.
func (s *successors) pair(was, is result.GraphID) (*comparison, sides[graph]) {
	files := Pair{was.File, is.File}
	if s.comparisons[files] == nil && s.err == nil {
		var f filePair
		f.base, f.head, s.err = s.open(files)
		s.comparisons[files] = newComparison(&f, s.newFiles)
	}
	if c := s.comparisons[files]; s.err == nil {
		if pair := (sides[graph]{c.base.graph(was.Name), c.head.graph(is.Name)}); pair.both() {
			return c, pair
		}
	}
	return nil, sides[graph]{}
}

// breaks returns what the successors of each removed pipeline break. Where it was split, its callers can
// turn to whichever piece is most like it.
func (s *successors) breaks() (found []result.Break) {
	heirs := map[*summary][]*summary{}
	for _, heir := range s.head {
		o := s.originOf[heir]
		if o == nil || o.guessed && len(o.pipelines) > 1 {
			continue
		}
		for _, old := range o.pipelines {
			if s.changeOf[old].Status == result.Removed {
				heirs[old] = append(heirs[old], heir)
			}
		}
	}
	for old, all := range heirs {
		var fewest []result.Break
		for i, heir := range all {
			if c, pair := s.pair(old.id(), heir.id()); c != nil {
				if ends := c.endBreaks(pair, "`"+heir.Name+"`, in place of `"+old.Name+"`"); i == 0 || len(ends) < len(fewest) {
					fewest = ends
				}
				found = append(found, c.routingBreaks(pair.head)...)
			}
		}
		found = append(found, fewest...)
	}
	return found
}

// inheritUsage takes each pipeline that replaces others to run as often as the busiest of them, and in the
// same way, unless its own entry makes it dearer.
func (s *successors) inheritUsage() {
	type claim struct {
		from    *origin
		counted bool // the heir has a run count
	}
	busiest := map[claim]*change{} // since thousands can have one origin
	for _, head := range s.head {
		heir := s.changeOf[head]
		key := claim{s.originOf[head], runsOf(heir.Head) >= 0}
		if _, known := busiest[key]; !known && key.from != nil {
			busiest[key] = s.takeRuns(key.from, key.counted)
		}
		old := busiest[key]
		if old == nil || runsOf(old.Base) <= runsOf(heir.Base) {
			continue
		}
		c, pair := s.pair(old.base.id(), heir.ID())
		if c == nil {
			return
		}
		entry := s.usage.gate[pipelineName(&old.base.Graph)]
		after := &result.Figures{Expected: s.usage.expectedAtHead(s.usage.weighing(pair, entry, c.renames))}
		if runsOf(after) > runsOf(heir.Head) || after.GatedMonthlyUSD() > heir.Head.GatedMonthlyUSD() {
			heir.Head.Expected = after.Expected
			heir.Notes = append(heir.Notes, result.Cause{Place: pair.head.at(), Subject: heir.Name, Message: "taken to run as often as `" + old.base.Name + "` did"})
		}
	}
}

// takeRuns returns the busiest of the pipelines whose runs pass to an heir, if any do. Those that are now
// called lose theirs. If the heir has a run count, one that is still there with its old count keeps them.
func (s *successors) takeRuns(from *origin, heirIsCounted bool) (busiest *change) {
	most := 0.0
	for _, pipeline := range from.pipelines {
		old, own := s.changeOf[pipeline], s.usage.head[pipelineName(&pipeline.Graph)]
		runs := runsOf(old.Base)
		if heirIsCounted && old.Head != nil && own != nil && own.RunsPerMonth != nil && *own.RunsPerMonth >= runs {
			continue
		}
		if old.Head != nil && old.Called {
			old.Head.Expected = nil
		}
		if runs > most {
			busiest, most = old, runs
		}
	}
	return busiest
}
