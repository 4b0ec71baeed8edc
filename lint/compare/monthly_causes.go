package compare

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/lint/result"
)

// monthlyCauses splits a graph's change in dollars a month by node, and says what moved for each.
func (w *weighing) monthlyCauses() (causes []result.MonthlyCause) {
	nodes := map[string]sides[check.Node]{}
	before, after := w.before(), w.after()
	for node := range before.Nodes {
		nodes[w.names.Path(node.Name)] = sides[check.Node]{base: node}
	}
	for node := range after.Nodes {
		nodes[node.Name] = sides[check.Node]{nodes[node.Name].base, node}
	}
	for _, name := range slices.Sorted(maps.Keys(nodes)) {
		n, none := nodes[name], new(budget.NodeMean)
		was, is := cmp.Or(before.Nodes[n.base], none), cmp.Or(after.Nodes[n.head], none)
		var moved []string
		add := func(format, from, to string) {
			if from != to {
				moved = append(moved, fmt.Sprintf(format, from, to))
			}
		}
		add("%s → %s calls a run", threeDigits(was.Calls), threeDigits(is.Calls))
		if was.Calls > 0 && is.Calls > 0 {
			add("`model` `%s` → `%s`", n.base.Decl.Model.Name, n.head.Decl.Model.Name)
			add("%s → %s tokens a call", tokensACall(was), tokensACall(is))
		}
		cause := result.MonthlyCause{Place: w.head.at(), Node: name, Message: cmp.Or(strings.Join(moved, ", "), "small changes")}
		if n.head != nil {
			cause.Place = result.PlaceOf(namePlace(n.head))
		}
		if math.Abs(float64(is.USD-was.USD)) > budget.RoundingError*float64(was.USD) {
			cause.Delta = (is.USD - was.USD) * budget.Dollars(*w.entries.base.RunsPerMonth)
			causes = append(causes, cause)
		}
	}
	return causes
}

func threeDigits(n float64) string {
	n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'g', 3, 64), 64)
	return strconv.FormatFloat(n, 'f', -1, 64)
}

func tokensACall(mean *budget.NodeMean) string {
	return budget.TokensOf(math.Round(mean.Tokens / mean.Calls)).String()
}
