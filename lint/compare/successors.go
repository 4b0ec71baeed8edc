package compare

// Some pipelines stand in for others that they are not paired with. To say what that costs a month, and what
// it breaks, this file opens both and compares them after all.

import (
	"cmp"
	"slices"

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
	busiest := map[donors]*change{}
	for _, heir := range changes {
		from := donors{s.origin(heir.head), runsOf(heir.Head) >= 0}
		if runsOf(heir.Base) >= 0 && s.merged[heir] == nil { // it has runs of its own, and takes over only those that surely come to it
			from.group = s.partOf[heir.head]
		}
		if from.group == nil || heir.continues() && s.merged[heir] == nil {
			continue
		}
		for _, callee := range s.callees[heir] {
			if old := s.changeOf[callee]; s.givesRuns(old, from) {
				old.Head.Expected = nil
			}
		}
		if _, known := busiest[from]; !known {
			busiest[from] = s.busiest(from)
		}
		old := busiest[from]
		if old == nil || runsOf(old.Base) <= runsOf(heir.Base) {
			continue
		}
		c, pair := s.pair(old.base.id(), heir.ID())
		if c == nil {
			return
		}
		if after := s.usage.inPlaceOf(pair, c.renames); runsOf(after) > runsOf(heir.Head) || after.GatedMonthlyUSD() > heir.Head.GatedMonthlyUSD() {
			heir.Head.Expected = after.Expected
			heir.Notes = append(heir.Notes, result.Cause{Place: pair.head.at(), Subject: heir.Name, Message: "taken to run as often as `" + old.base.Name + "` did"})
		}
	}
}

// donors are the pipelines whose runs an heir may take over.
type donors struct {
	*group
	heirHasRuns bool
}

// givesRuns reports whether a pipeline's runs pass to an heir. If it is still there, and the new usage file
// says that it runs as before, the heir may say how often it runs itself.
func (s *successors) givesRuns(old *change, from donors) bool {
	own := s.usage.head[pipelineName(&old.base.Graph)]
	return !from.heirHasRuns || old.Head == nil || own == nil || own.RunsPerMonth == nil || *own.RunsPerMonth < runsOf(old.Base)
}

// busiest returns the pipeline that gives the most runs, or nil if none gives any.
func (s *successors) busiest(from donors) (busiest *change) {
	most := 0.0
	for _, old := range from.base {
		if c := s.changeOf[old]; runsOf(c.Base) > most && s.givesRuns(c, from) {
			busiest, most = c, runsOf(c.Base)
		}
	}
	return busiest
}

// An original is a pipeline with a run count, and its mean run before and after a copy takes its runs over.
type original struct {
	name          string
	before, after *result.Figures
}

// findCopies gives each new pipeline that has no run count its original: the busiest that has one of its nodes.
func (s *successors) findCopies(changes []*change, atHead []result.Graph) {
	copies := slices.DeleteFunc(slices.Clone(changes), func(c *change) bool { return !c.addsPipeline() || runsOf(c.Head) >= 0 })
	if len(copies) == 0 {
		return
	}
	type counted struct {
		result.GraphID // at the base
		runs           float64
	}
	busiest := map[nodeKey]counted{}
	index := func(g *result.Graph) {
		entry := s.usage.gate[pipelineName(g)]
		for i := 0; entry != nil && entry.RunsPerMonth != nil && i < len(g.Nodes); i++ {
			for _, key := range keysOf(&g.Nodes[i]) {
				if *entry.RunsPerMonth > busiest[key].runs {
					busiest[key] = counted{result.GraphID{File: g.File, Name: g.Name}, *entry.RunsPerMonth}
				}
			}
		}
	}
	for _, g := range pointers(atHead) {
		if s.atHead[result.GraphID{File: g.File, Name: g.Name}] == nil && s.Base.Holds(g.File) { // it has not changed
			index(g)
		}
	}
	for _, c := range changes {
		if c.Base != nil {
			index(&c.base.Graph)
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
