package report

import (
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// UsageText writes for people what pipelines have spent. usageFile is the path of the usage file.
func UsageText(w io.Writer, usage *result.Usage, usageFile string) error {
	t := newTerminal(w)
	uncounted := false
	for i := range usage.Pipelines {
		p := &usage.Pipelines[i]
		t.pipelineUsage(p)
		_, counted := p.MonthlyUSD()
		uncounted = uncounted || !counted
	}
	switch {
	case len(usage.Pipelines) == 0:
		t.Line(plain, "No runs are recorded for these files. Each real run leaves a record under .graft/runs.")
	case !usage.Written:
		t.Line(plain, "`graft usage --write` saves these measurements in ", usageFile, ".")
	case uncounted:
		t.Line(green, "Saved in ", usageFile, ". Fill in `runs-per-month` there to get dollars a month.")
	default:
		t.Line(green, "Saved in ", usageFile, ".")
	}
	return t.Flush()
}

func rounded(tokens float64) budget.Tokens { return budget.TokensOf(math.Round(tokens)) }

func (t *terminal) pipelineUsage(p *result.PipelineUsage) {
	t.Print(bold, p.Name)
	t.Line(plain, " (", fileLine(p.File, p.Line), "): ", countRuns(p), ", ", period(p.First, p.Last), ", ", money(p.Total.USD), " in all")
	t.Gap()
	t.table(runTable(p))
	t.Gap()
	t.table(spendingTable(p))
	t.Gap()
	for i := range p.Sizes {
		t.place(p.Sizes[i].Place)
		t.Line(plain, sizeAdvice(&p.Sizes[i]))
	}
	if len(p.Sizes) > 0 {
		t.Line(faint, "Expected follows the declared sizes, so run `graft usage --write` after you change one.")
	}
	t.Gap()
}

func countRuns(p *result.PipelineUsage) string {
	var others []string
	if p.Failed > 0 {
		others = append(others, diag.Thousands(int64(p.Failed))+" failed")
	}
	if p.Stopped > 0 {
		others = append(others, diag.Thousands(int64(p.Stopped))+" stopped")
	}
	if others == nil {
		return diag.Plural(p.Runs, "run")
	}
	return diag.Plural(p.Runs, "run") + " (" + strings.Join(others, ", ") + ")"
}

func period(first, last time.Time) string {
	from, to := first.UTC().Format(time.DateOnly), last.UTC().Format(time.DateOnly)
	if from == to {
		return "on " + from
	}
	return from + " to " + to
}

func runTable(p *result.PipelineUsage) *textTable {
	table := &textTable{columns: []tableColumn{{"A run", false}, {"Tokens", true}, {"Cost", true}, {"", false}}}
	if p.Stopped < p.Runs {
		table.Add(plain, "Recorded mean", rounded(p.Mean.Tokens).String(), money(p.Mean.USD), "")
	}
	table.Add(plain, "Recorded largest", p.Largest.String(), "", "")
	if p.Expected != nil {
		monthly := ""
		if cost, ok := p.MonthlyUSD(); ok {
			monthly = monthlyMoney(cost) + " a month"
		}
		table.Add(plain, "Expected", p.Expected.Tokens.String(), money(p.Expected.USD), monthly)
	}
	table.Add(plain, "Best", p.Best.String(), money(p.BestUSD), "")
	table.Add(plain, "Worst", worstCase(&p.Figures), money(p.WorstUSD), "")
	return table
}

func spendingTable(p *result.PipelineUsage) *textTable {
	table := &textTable{columns: []tableColumn{
		{"Node", false}, {"Model", false}, {"Calls a run", true}, {"Failed", true},
		{"Mean in", true}, {"Worst in", true}, {"Mean out", true}, {"Worst out", true}, {"Cost a run", true},
	}}
	for i, n := range p.Nodes {
		spent := &p.ByNode[i]
		if spent.Calls == 0 {
			table.Add(faint, n.Name, n.Model, "0", none, none, n.In.String(), none, n.Out.String(), none)
			continue
		}
		table.Add(plain, n.Name, n.Model, strconv.FormatFloat(float64(spent.Calls)/float64(p.Runs), 'f', 2, 64),
			share(budget.Tokens(spent.Failed), budget.Tokens(spent.Calls)), rounded(spent.In).String(), n.In.String(),
			rounded(spent.Out).String(), n.Out.String(), money(spent.Total.USD/budget.Dollars(p.Runs)))
	}
	return table
}

func sizeAdvice(s *result.SizeAdvice) string {
	verdict := "is nearly full: a run needed "
	if s.Suggested < s.Declared {
		verdict = "is far too large: no run needed more than "
	} else if s.Needed > s.Declared {
		verdict = "is too small: a run needed "
	}
	return "`" + s.Subject + "`: its " + s.What + " " + verdict + s.Needed.String() + " of " + s.Declared.String() +
		". Set it to " + strconv.FormatInt(int64(s.Suggested), 10) + "."
}
