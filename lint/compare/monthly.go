package compare

// The gate on dollars a month, and the changes to the usage file that would weaken it.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/result"
)

// readUsage reads the usage files. A mistake in the base's is only a notice, so that a change can mend it.
func (c *run) readUsage(ctx context.Context) (err error) {
	u := &c.trees.usage
	u.prices = c.gate.Prices
	if u.head, err = c.head.Usage(); err != nil || c.base == nil {
		return err
	}
	var mistake *config.Error
	if c.sameSettings(config.UsageFileName) {
		u.base = u.head
	} else if u.base, err = c.base.Usage(); errors.As(err, &mistake) {
		c.diff.Notices = append(c.diff.Notices, "Dollars a month are neither compared nor gated, since the base's usage file has a mistake: "+mistake.Error())
	} else if err != nil {
		return err
	}
	if u.gate = u.base; c.Base.Tip == "" || c.Base.Tip == c.Base.Commit {
		return nil
	}
	newer, err := c.Head.UsageAt(ctx, c.Base.Tip)
	u.gate = config.Usage{}
	maps.Copy(u.gate, u.base)
	maps.Copy(u.gate, newer)
	return err
}

// sameSettings reports whether both sides have the same text in a file, which then need be parsed only once.
func (c *run) sameSettings(name string) bool {
	before, baseErr := c.base.ReadSettings(name)
	after, headErr := c.Head.ReadSettings(name)
	return baseErr == nil && headErr == nil && before == after
}

// checkMonthly applies max-monthly-increase to each pipeline that continues, to all others together,
// and to the total of those that have passed, so that neither a rename nor growth that is spread thin gets past it.
func (j *judge) checkMonthly() {
	var thresholds []config.CostThreshold
	under := map[config.CostThreshold][]*change{}
	ungated := map[*change]bool{}
	for _, c := range j.changes {
		if c.Status == result.Broken || c.NoBaseline {
			continue
		}
		for _, p := range j.policies(c) {
			switch t := p.MaxMonthlyIncrease; {
			case !t.IsSet():
			case runsOf(c.Base) < 0 && runsOf(c.Head) < 0:
				if c.Head != nil && !c.Called {
					ungated[c] = true
				}
			case under[t] == nil || under[t][len(under[t])-1] != c:
				if under[t] == nil {
					thresholds = append(thresholds, t)
				}
				under[t] = append(under[t], c)
			}
		}
	}
	for _, t := range thresholds {
		var others, passed []*change
		for _, c := range under[t] {
			switch {
			case !c.kept() || c.Called != c.WasCalled || j.replaced.merged[c] != nil:
				others = append(others, c)
			case !j.checkRise(t, c):
			case j.replaced.split[c]:
				others = append(others, c)
			default:
				passed = append(passed, c)
			}
		}
		if j.checkRise(t, others...) {
			passed = append(passed, others...)
		}
		j.checkRise(t, passed...)
	}
	if len(ungated) > 0 {
		j.diff.Notices = append(j.diff.Notices, fmt.Sprintf("`max-monthly-increase` was not applied to %s with no `runs-per-month` in the base's `%s`.",
			diag.Plural(len(ungated), "pipeline"), config.UsageFileName))
	}
}

// checkRise fails those of some graphs that grow, if together they grow by more than a threshold.
func (j *judge) checkRise(t config.CostThreshold, changes ...*change) (within bool) {
	var before, after budget.Dollars
	for _, c := range changes {
		if c.Base.GatedMonthlyUSD().Finite() { // else it cannot grow
			before, after = before+c.Base.GatedMonthlyUSD(), after+c.Head.GatedMonthlyUSD()
		}
	}
	exceeded := t.Exceeded(before, after)
	for _, c := range changes {
		if runsOf(c.Head) <= 0 {
			continue
		}
		f := result.Failure{Gate: result.GateMonthlyIncrease, Head: *c.Head, Limit: t.String(), Cost: after - before}
		if c.Base != nil {
			f.Base = *c.Base
		}
		if f.Head.Expected.LostPrice || exceeded && c.Head.GatedMonthlyUSD() > c.Base.GatedMonthlyUSD() {
			j.fail(c, f)
		}
	}
	return !exceeded
}

// usageLoosenings returns the gated pipelines that the head's usage file would make cheaper, by more
// than their threshold, for the changes that follow. A graph that moves without its entry is one,
// and so is a pipeline with no run count that replaces none.
func (j *judge) usageLoosenings() (found []result.Failure) {
	u := &j.trees.usage
	if len(u.gate) == 0 {
		return nil
	}
	changed := map[result.GraphID]*change{}
	for _, c := range j.changes {
		if c.Head != nil {
			changed[c.ID()] = c
		}
	}
	concerned := func(g *result.Graph) bool {
		if !j.policy(g.File).MaxMonthlyIncrease.IsSet() {
			return false
		}
		was, _ := u.before(pipelineName(g))
		return !was.Same(u.head[pipelineName(g)]) || changed[result.GraphID{File: g.File, Name: g.Name}] != nil
	}
	var files []string
	for _, g := range pointers(j.diff.Head.Graphs) {
		if concerned(g) {
			files = append(files, g.File)
		}
	}
	for _, name := range slices.Compact(files) {
		_ = j.trees.Head.borrow(name, func(file *File) (keep bool) { // the check has read it
			for _, g := range file.graphs() {
				if g.estimate != nil && concerned(&g.Graph) {
					found = append(found, j.usageLoosening(g, changed[result.GraphID{File: g.File, Name: g.Name}])...)
				}
			}
			return false
		})
	}
	return found
}

// usageLoosening is usageLoosenings for one of the head's graphs. c is nil if the graph is unchanged.
func (j *judge) usageLoosening(g *graph, c *change) []result.Failure {
	u, name, t := &j.trees.usage, pipelineName(&g.Graph), j.policy(g.File).MaxMonthlyIncrease
	own := &result.Figures{Expected: u.expected(g, u.head[name])}
	was, renamed := u.before(name)
	var judged *result.Figures
	if c != nil && (c.base == nil || u.gate[pipelineName(&c.base.Graph)].Same(u.base[pipelineName(&c.base.Graph)])) {
		judged = c.Head
	} else { // the base branch's newer entries are not this change's doing
		judged = &result.Figures{Expected: u.expected(g, was)}
	}
	line := fmt.Sprintf("`%s` now counts as $%.2f a month", name, own.GatedMonthlyUSD())
	switch {
	case runsOf(own) < 0:
		line = "`" + name + "` has no `runs-per-month`"
	case renamed && runsOf(own) >= runsOf(judged) && len(sorted.Without(lint.UnusedNames(u.head[name], g.estimate), lint.UnusedNames(was, g.estimate))) > 0:
		line += ", since its entry still has the old names"
	case u.base[name].Same(u.head[name]):
		line += ", since its lower limits were not measured; run `graft usage --write`"
	}
	uncounted := c != nil && c.addsPipeline() && j.replaced.originOf[c.head] == nil && runsOf(own) < 0 // or a costlier copy could take over unseen
	if uncounted || runsOf(judged) > 0 && (runsOf(own) <= 0 || t.Exceeded(own.GatedMonthlyUSD(), judged.GatedMonthlyUSD())) {
		return []result.Failure{{Gate: result.GateLoosened, File: config.UsageFileName, Subject: line, NoRuns: runsOf(own) < 0}}
	}
	return nil
}
