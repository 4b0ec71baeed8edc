package compare

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/codes"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/internal/limits"
	"github.com/graft-lang/graft-action/lint/result"
)

// judge fills in the diff's graphs, the most serious first, its failures and its totals.
func (c *run) judge() {
	d, failOn := c.diff, cmp.Or(c.FailOn, c.Head.Config.FailOn)
	// `fail-on: never` lifts the budget gates only once the base has it too.
	d.ReportOnly = failOn == config.FailNever && cmp.Or(c.FailOn, c.gate.FailOn) == config.FailNever
	d.OldFindings, d.Unmeasured = len(d.Head.Findings)-len(d.NewFindings), c.unmeasured()
	d.Approvers = c.gate.Approvers

	slices.SortFunc(c.changes, func(a, b *change) int {
		aMonthly, _ := a.MonthlyDelta()
		bMonthly, _ := b.MonthlyDelta()
		return cmp.Or(cmp.Compare(bMonthly, aMonthly), cmp.Compare(b.growth(), a.growth()),
			cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Name, b.Name))
	})
	j := &judge{run: c, legacies: map[*origin]*legacy{}, tripped: map[*change][]result.Failure{}}
	if c.base != nil || c.Base.First { // with no baseline there is nothing to judge by
		j.applyGates()
	}
	var passing []result.GraphChange
	for _, g := range c.changes {
		before := len(d.Failures)
		if c.report(j.tripped[g]); len(d.Failures) > before {
			d.Graphs = append(d.Graphs, g.GraphChange)
		} else {
			passing = append(passing, g.GraphChange)
		}
	}
	d.Graphs = append(d.Graphs, passing...)
	c.report(slices.Concat(j.unrun, c.loosenings(), j.usageLoosenings()))
	if d.Notices = append(d.Notices, c.settingsWarnings()...); c.base != nil {
		d.Config = append(d.Config, c.usageChanges()...)
	}
	if failing := slices.DeleteFunc(slices.Clone(d.NewFindings), func(f result.Finding) bool { return !failOn.Fails(f.Severity) }); len(failing) > 0 {
		d.Failures = append(d.Failures, result.Failure{Gate: result.GateFindings, Findings: result.CountSeverities(failing)})
	}
	addUp(d)
}

// settingsWarnings returns the settings that have no effect. They are no news in a change that has nothing to do
// with pipelines, which would get a comment for them alone.
func (c *run) settingsWarnings() []string {
	isSettings := func(name string) bool { return strings.HasPrefix(path.Base(name), ".graft") }
	if c.base != nil && len(c.changed) > 0 && !c.changesSources() && !slices.ContainsFunc(c.changed, isSettings) {
		return nil
	}
	return append(c.Head.UnusedConfiguration(c.reported.Files), c.diff.Head.Notices...)
}

// report adds tripped gates to the diff. Some fail a change only where the base names approvers.
func (c *run) report(tripped []result.Failure) {
	for _, f := range tripped {
		if len(c.gate.Approvers) == 0 && (f.Gate == result.GateRaisedBudget || f.Gate == result.GateLoosened || f.Gate == result.GateWritingTool) {
			c.diff.Cautions = append(c.diff.Cautions, f)
		} else {
			c.diff.Failures = append(c.diff.Failures, f)
		}
	}
}

// growth ranks a graph by how much it can newly spend.
func (c *change) growth() budget.Tokens {
	delta, known := c.Delta()
	if !known && c.Head != nil && !c.Head.Worst.Bounded() && (c.Base == nil || c.Base.Worst.Bounded()) {
		return budget.Unbounded
	}
	return delta
}

// loosenings returns the ways in which the head's configuration is looser than the base's.
func (c *run) loosenings() (found []result.Failure) {
	if len(c.diff.Config) == 0 {
		return nil
	}
	level := func(code diag.Code) diag.Severity {
		if entry := codes.Lookup(code); entry.LevelRange() != config.WarningsOnly {
			return entry.Severity
		}
		return diag.Warning
	}
	for _, line := range config.Looser(c.base.Config, c.Head.Config, c.gated.Files, level) {
		found = append(found, result.Failure{Gate: result.GateLoosened, File: c.base.ConfigName, Subject: line})
	}
	return found
}

// A judge applies the base's policies to the graphs that differ.
type judge struct {
	*run
	legacies map[*origin]*legacy
	tripped  map[*change][]result.Failure
	unrun    []result.Failure // of the nodes that no graph answers for
}

func (j *judge) applyGates() {
	j.checkCeilings()
	for _, c := range j.changes {
		if c.Head != nil {
			j.checkBudget(c)
			j.checkMove(c)
		} else if c.Status == result.Broken && c.Base != nil && len(j.policies(c)) > 0 {
			j.fail(c, result.Failure{Gate: result.GateLostFigures, Base: *c.Base})
		}
	}
	for _, c := range j.changes {
		if c.Head != nil && !j.replaces(c) {
			// A called graph's nodes are its callers' to answer for, unless a run of its own would use others.
			if compared := j.checkGrowth(c); !c.Called || c.head.takesNodes {
				j.checkUses(&group{j.replaced.oldSelves(c), []*summary{c.head}}, compared, func(*summary) []config.Policy { return j.policies(c) })
			}
		}
	}
	j.checkTotals()
	j.checkParts()
	j.checkUses(&j.replaced.group, true, func(s *summary) []config.Policy {
		if c := j.replaced.changeOf[s]; c.addsPipeline() {
			return j.policies(c)
		}
		return nil // it was judged above
	})
	j.checkDeclarations()
	j.checkMonthly()
}

// replaces reports whether a graph is judged against the pipelines that the change removes.
func (j *judge) replaces(c *change) bool { return c.addsPipeline() && j.replaced.partOf[c.head] != nil }

// A legacy is what an origin passes on. Thousands of pipelines can have the same one.
type legacy struct {
	names    []string
	policies []config.Policy
	largest  *result.Figures // of the pipeline with the largest budget
}

// legacyOf returns what an added pipeline inherits, or nil if it replaces none or is not an added one.
func (j *judge) legacyOf(c *change) *legacy {
	o := j.replaced.originOf[c.head]
	if o == nil || !c.addsPipeline() {
		return nil
	} else if j.legacies[o] == nil {
		largest := slices.MaxFunc(o.pipelines, func(a, b *summary) int { return cmp.Compare(limits.Budget(&a.Figures), limits.Budget(&b.Figures)) })
		j.legacies[o] = &legacy{graphNames(o.pipelines), j.policiesOf(o.pipelines), &largest.Figures}
	}
	return j.legacies[o]
}

// fail records a tripped gate, unless the graph has tripped it for the same reason.
func (j *judge) fail(c *change, f result.Failure) {
	f.File, f.Graph = c.File, c.Name
	if !slices.ContainsFunc(j.tripped[c], func(old result.Failure) bool { return old.Gate == f.Gate && old.Subject == f.Subject }) {
		j.tripped[c] = append(j.tripped[c], f)
	}
}

// failHeir is fail for a gate that a graph can trip through what it inherits, so it names the origin.
func (j *judge) failHeir(c *change, f result.Failure) {
	if inherited := j.legacyOf(c); inherited != nil {
		f.Removed, f.Added = inherited.names, []string{c.Name}
	}
	j.fail(c, f)
}

func (j *judge) policy(file string) config.Policy {
	p := j.gate.Policy(file)
	p.Budget = p.With(j.Thresholds)
	return p
}

// policiesOf returns the policies for some graphs' files, each once. An excluded file has none.
func (j *judge) policiesOf(graphs []*summary, more ...config.Policy) []config.Policy {
	all := slices.Clone(more)
	for _, g := range graphs {
		if g == nil {
			continue
		}
		if p := j.policy(g.File); p.Included && !slices.Contains(all, p) {
			all = append(all, p)
		}
	}
	return all
}

// policies returns the policies that apply to a graph: that of its file and those of the files that it comes
// from, so that moving it loosens nothing.
func (j *judge) policies(c *change) []config.Policy {
	if inherited := j.legacyOf(c); inherited != nil {
		return j.policiesOf([]*summary{c.base, c.head}, inherited.policies...)
	}
	return j.policiesOf(append([]*summary{c.base, c.head}, j.replaced.merged[c]...))
}

// checkMove notes a graph that comes under a looser policy, which would judge its next change.
func (j *judge) checkMove(c *change) {
	for _, old := range j.policies(c) {
		for _, line := range j.policy(c.File).LooserThan(old) {
			j.failHeir(c, result.Failure{Gate: result.GateLoosened, Subject: line})
		}
	}
}

// checkBudget compares a graph's declared budget with its old one, or with the largest of those that it replaces.
func (j *judge) checkBudget(c *change) {
	was := c.Base
	if inherited := j.legacyOf(c); inherited != nil {
		was = inherited.largest
	}
	switch {
	case was == nil || len(j.policies(c)) == 0:
	case was.HasBudget && !c.Head.HasBudget:
		j.failHeir(c, result.Failure{Gate: result.GateLostBudget, Base: *was, Head: *c.Head})
	case limits.RunLimit(c.Head) > limits.RunLimit(was):
		j.failHeir(c, result.Failure{Gate: result.GateRaisedBudget, Base: *was, Head: *c.Head, Subject: "budget", Amount: c.Head.Budget})
	}
}

func addUp(d *result.Diff) {
	var before, worst, best float64
	changed := map[result.GraphID]bool{}
	for _, g := range pointers(d.Graphs) {
		changed[g.ID()] = true
		base, head, _ := g.Counted()
		before, worst, best = before+float64(base.Worst), worst+float64(head.Worst-base.Worst), best+float64(head.Best-base.Best)
		if base.Priced.Missing == head.Priced.Missing { // else it would pass for a saving
			d.CostDelta += head.Priced.Worst - base.Priced.Worst
		}
	}
	for _, g := range pointers(d.Head.Graphs) {
		if !g.Called && g.Worst.Bounded() && !changed[result.GraphID{File: g.File, Name: g.Name}] {
			before, d.Unchanged = before+float64(g.Worst), d.Unchanged+1
		}
	}
	d.WorstBefore, d.WorstDelta, d.BestDelta = budget.TokensOf(before), budget.TokensOf(worst), budget.TokensOf(best)
}
