package compare

// What a change's edits to the usage file will do to the expected figures. No gate reads this.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/result"
)

// usageChanges describes each edited entry of the usage file, and sets the diff's UsageDelta.
func (c *run) usageChanges() []string {
	u := &c.trees.usage
	edited := func(g *result.Graph) bool {
		was, is := u.base[pipelineName(g)], u.head[pipelineName(g)]
		return was != nil && is != nil && was != is && !was.Same(is)
	}
	var files []string
	for _, g := range pointers(c.diff.Head.Graphs) {
		if len(u.base) > 0 && edited(g) {
			files = append(files, g.File)
		}
	}
	effects := map[string]string{}
	for _, name := range sorted.Set(files) {
		_ = c.trees.Head.borrow(name, func(file *File) (keep bool) { // the check has read it
			for _, g := range file.graphs() {
				if g.estimate != nil && edited(&g.Graph) {
					effects[pipelineName(&g.Graph)] = c.usageEffect(g)
				}
			}
			return false
		})
	}
	return config.UsageChanges(u.base, u.head, effects)
}

// usageEffect compares a graph of the head under its old entry and under its new one.
func (c *run) usageEffect(g *graph) string {
	const few = 3
	u, name := &c.trees.usage, pipelineName(&g.Graph)
	entry, renamed := u.before(name)
	oneRun, old := 1.0, *entry
	old.RunsPerMonth = &oneRun // the causes are only ranked, and the entry may have no run count
	w := &weighing{sides: sides[graph]{g, g}, entries: sides[config.Pipeline]{&old, u.head[name]}, prices: u.prices}
	was, is := result.Figures{Expected: lint.Expected(w.before(), entry)}, result.Figures{Expected: lint.Expected(w.after(), u.head[name])}
	var parts []string
	before, wasKnown := was.MonthlyUSD()
	after, isKnown := is.MonthlyUSD()
	if from, to := fmt.Sprintf("$%.2f", before), fmt.Sprintf("$%.2f", after); wasKnown && isKnown && before.Finite() && after.Finite() && from != to {
		c.diff.UsageDelta += after - before
		parts = append(parts, from+" → "+to+" a month")
	}
	if from, to := was.Expected.Tokens, is.Expected.Tokens; from != to {
		parts = append(parts, from.String()+" → "+to.String()+" tokens a run")
	}
	causes := w.monthlyCauses()
	slices.SortStableFunc(causes, func(a, b result.MonthlyCause) int {
		return cmp.Compare(math.Abs(float64(b.Delta)), math.Abs(float64(a.Delta)))
	})
	for _, cause := range causes[:min(len(causes), few)] {
		parts = append(parts, "`"+cause.Node+"`, "+cause.Message)
	}
	if more := len(causes) - few; more > 0 {
		parts = append(parts, diag.Plural(more, "more node"))
	}
	if renamed && len(parts) == 0 {
		return "it follows a rename, and no figure changes"
	}
	return strings.Join(parts, "; ")
}
