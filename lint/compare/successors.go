package compare

// Some pipelines stand in for others that they are not paired with. To say what that costs a month, and what
// it breaks, this file opens both and compares them after all.

import (
	"cmp"
	"slices"

	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/result"
)

// followReplacement adds to the changes and the breaks what only shows across files.
func (c *run) followReplacement() error {
	if c.base == nil {
		return nil
	}
	if err := c.addExcluded(); err != nil {
		return err
	}
	s := &successors{Trees: &c.trees, replacement: newReplacement(c.changes), comparisons: map[Pair]*comparison{}}
	c.diff.Breaks = distinctBreaks(append(c.diff.Breaks, s.breaks()...))
	if len(s.usage.gate) > 0 {
		s.inheritUsage(c.changes)
		s.findCopies(c.changes, c.diff.Head.Graphs)
	}
	return s.err
}

// addExcluded adds the graphs of excluded files that came or grew, if they can replace a pipeline.
func (c *run) addExcluded() error {
	for _, g := range c.changes {
		g.excluded = !c.gate.Includes(g.File) && !c.gate.Includes(cmp.Or(g.OldFile, g.File))
	}
	losesNodes := func(g *change) bool {
		return g.removesPipeline() || g.continues() && len(g.base.without(g.head).Nodes) > 0
	}
	if len(c.trees.Excluded) == 0 || !slices.ContainsFunc(c.changes, losesNodes) {
		return nil
	}
	all := slices.Clone(c.changes)
	for _, pair := range c.trees.Excluded {
		base, head, err := c.trees.open(pair)
		if err != nil {
			return err
		}
		if base != nil && base.Estimate == nil { // so that its graphs count as new
			base = nil
		}
		found, _ := c.trees.compare(pairByName(base, head))
		for _, g := range found {
			if g.excluded = true; g.Head != nil && (g.Base == nil || g.added() != nil) {
				all = append(all, g)
			}
		}
	}
	if len(newReplacement(all).base) > 0 {
		c.changes = all
	}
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
	for _, part := range s.parts {
		owners := ownersOf(part.base)
		for _, heir := range part.head {
			from := owners.of(heir)
			if len(part.base) == 1 && len(part.head) == 1 && !s.changeOf[heir].excluded {
				from = part.base
			}
			for _, old := range from {
				if s.changeOf[old].Status == result.Removed {
					heirs[old] = append(heirs[old], heir)
				}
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

// inPlaceOf returns the mean run of a graph of the head, if it is run as a graph of the base with an entry was.
func (u *usageFiles) inPlaceOf(pair sides[graph], renamed *renames) *result.Figures {
	return &result.Figures{Expected: u.expectedAtHead(u.weighing(pair, u.gate[pipelineName(&pair.base.Graph)], renamed))}
}

// inheritUsage takes each pipeline that replaces others to run as often as the busiest of them, and in the
// same way, unless its own entry makes it dearer.
func (s *successors) inheritUsage(changes []*change) {
	busiestOf := map[*group]*change{}
	for _, heir := range changes {
		origin := s.origin(heir.head)
		if origin == nil || s.merged[heir] == nil && (heir.continues() || runsOf(heir.Base) >= 0) {
			continue
		}
		if busiestOf[origin] == nil {
			busiestOf[origin] = s.busiest(origin)
		}
		busiest := busiestOf[origin]
		runs, own := runsOf(busiest.Base), s.usage.head[pipelineName(&busiest.base.Graph)]
		// If it is still there, and the new usage file says that it runs as before, the heir may say how often it does.
		goesOn := busiest.Head != nil && own != nil && own.RunsPerMonth != nil && *own.RunsPerMonth >= runs
		if runs <= 0 || goesOn && runsOf(heir.Head) >= 0 {
			continue
		}
		for _, old := range s.callees[heir] { // their runs are now those of their caller
			s.changeOf[old].Head.Expected = nil
		}
		c, pair := s.pair(busiest.base.id(), heir.ID())
		if c == nil || runsOf(heir.Base) >= runs {
			continue
		}
		if after := s.usage.inPlaceOf(pair, c.renames); runsOf(after) > runsOf(heir.Head) || after.GatedMonthlyUSD() > heir.Head.GatedMonthlyUSD() {
			heir.Head.Expected = after.Expected
			heir.Notes = append(heir.Notes, result.Cause{Place: pair.head.at, Subject: heir.Name, Message: "taken to run as often as `" + busiest.base.Name + "` did"})
		}
	}
}

// busiest returns the pipeline of a group that ran most often at the base, leaving out those that took others in.
func (s *successors) busiest(g *group) *change {
	runs := func(old *summary) float64 {
		if c := s.changeOf[old]; !c.continues() || s.merged[c] == nil {
			return runsOf(c.Base)
		}
		return -2
	}
	return s.changeOf[slices.MaxFunc(g.base, func(a, b *summary) int { return cmp.Compare(runs(a), runs(b)) })]
}

// An original is a pipeline with a run count, and its mean run before and after a copy takes its runs over.
type original struct {
	name          string
	before, after *result.Figures
}

// findCopies gives each new pipeline that has no run count its original: the busiest that has one of its nodes.
func (s *successors) findCopies(changes []*change, pipelines []result.Graph) {
	copies := slices.DeleteFunc(slices.Clone(changes), func(c *change) bool { return !c.addsPipeline() || runsOf(c.Head) >= 0 })
	if len(copies) == 0 {
		return
	}
	type counted struct {
		result.GraphID // at the base
		runs           float64
	}
	busiest := map[nodeKey]counted{}
	for _, g := range pointers(pipelines) {
		id := result.GraphID{File: g.File, Name: g.Name}
		if c := s.atHead[id]; c != nil && c.Base != nil {
			id = c.base.id()
		}
		if entry := s.usage.gate[config.PipelineName(id.File, id.Name)]; entry != nil && entry.RunsPerMonth != nil && s.Base.Holds(id.File) {
			for i := range g.Nodes {
				for _, key := range keysOf(&g.Nodes[i]) {
					if *entry.RunsPerMonth > busiest[key].runs {
						busiest[key] = counted{id, *entry.RunsPerMonth}
					}
				}
			}
		}
	}
	for _, c := range copies {
		var from counted
		for i := range c.head.Nodes {
			for _, key := range keysOf(&c.head.Nodes[i]) {
				if busiest[key].runs > from.runs {
					from = busiest[key]
				}
			}
		}
		if from.runs == 0 {
			continue
		}
		if compared, pair := s.pair(from.GraphID, c.ID()); compared != nil {
			name := pipelineName(&pair.base.Graph)
			c.copyOf = &original{name, &result.Figures{Expected: s.usage.expected(pair.base, s.usage.gate[name])}, s.usage.inPlaceOf(pair, compared.renames)}
		}
	}
}
