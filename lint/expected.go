package lint

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// Expected returns the figures of a mean run, given the entry that it was worked out from.
func Expected(mean budget.Mean, entry *config.Pipeline) *result.Expected {
	expected := &result.Expected{Tokens: mean.Tokens, USD: mean.USD, GatedUSD: mean.USD}
	if entry.RunsPerMonth != nil {
		expected.HasRuns, expected.RunsPerMonth = true, *entry.RunsPerMonth
	}
	return expected
}

// Figures is Check without the rules. It calls use, on several goroutines, with each file's index, its analysis
// and its figures. No pointer into the analysis may outlive the call.
func (a *Analyzer) Figures(ctx context.Context, selection workspace.Selection, use func(i int, file *File, graphs []result.Graph)) (*result.Check, error) {
	return a.figures(ctx, selection, func(i int, file *File, d *fileResult) { use(i, file, d.graphs) })
}

// figures is analyze with the figures of each file, and with notices about the usage file.
func (a *Analyzer) figures(ctx context.Context, selection workspace.Selection, more ...phase) (*result.Check, error) {
	usage, err := a.Usage()
	if err != nil {
		return nil, err
	}
	list := func(_ int, file *File, d *fileResult) { d.graphs = file.listed(usage) }
	checked, err := a.analyze(ctx, selection, append([]phase{list}, more...)...)
	if err == nil {
		checked.Notices = a.goneFromUsage(usage, selection, checked)
	}
	return checked, err
}

// listed returns the file's graphs as a Check lists them, with what their entries in the usage file add.
func (f *File) listed(usage config.Usage) (graphs []result.Graph) {
	estimate, onlyTotals := f.Estimate(), f.analyzer.OnlyTotals
	if onlyTotals && estimate != nil {
		graphs = graphsOf(f.Program, estimate, false)
	} else {
		graphs = f.Graphs()
	}
	if len(usage) == 0 {
		return graphs
	}
	graphs = slices.Clone(graphs)
	for i := range graphs {
		g := &graphs[i]
		if entry := usage[config.PipelineName(g.File, g.Name)]; entry != nil {
			if g.UnusedNames = UnusedNames(entry, &estimate.Graphs[i]); !onlyTotals {
				g.Expected = Expected(estimate.Expected(estimate.Graphs[i].Graph, &entry.Usage, f.prices), entry)
			}
		}
	}
	return graphs
}

// goneFromUsage describes the entries that name no file or, in a file that was checked, no graph or something that it lacks.
func (a *Analyzer) goneFromUsage(usage config.Usage, selection workspace.Selection, checked *result.Check) (lines []string) {
	if len(usage) == 0 {
		return nil
	}
	gone := maps.Clone(usage)
	for i := range checked.Graphs {
		g := &checked.Graphs[i]
		name := config.PipelineName(g.File, g.Name)
		if len(g.UnusedNames) > 0 {
			lines = append(lines, fmt.Sprintf("%s:%d: the entry `%s` names `%s`, which the graph does not use. Rename or remove that, or record new runs and then run `graft usage --write`.",
				config.UsageFileName, usage[name].Line, name, strings.Join(g.UnusedNames, "` and `")))
		}
		delete(gone, name)
	}
	byLine := func(a, b string) int { return cmp.Or(cmp.Compare(gone[a].Line, gone[b].Line), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(gone), byLine) {
		var reason string
		file, graph := config.SplitPipelineName(name)
		switch canonical, err := a.Source.Resolve(file); {
		case err != nil:
			reason = "there is no file `" + file + "`, counted from the repository's root"
		case canonical != file:
			reason = "its file is a link to `" + canonical + "`"
		case sorted.Has(selection.Files, file) && !sorted.Has(checked.Withheld, file):
			reason = "its file has no graph `" + graph + "` that can run by itself"
		default:
			continue
		}
		lines = append(lines, fmt.Sprintf("%s:%d: the entry `%s` has no effect: %s. Rename or remove it.", config.UsageFileName, gone[name].Line, name, reason))
	}
	return lines
}

// UnusedNames returns the names in an entry that are not those of a graph's nodes, their reads or their fields.
func UnusedNames(entry *config.Pipeline, g *budget.Graph) []string {
	named, known := slices.Collect(maps.Keys(entry.Items)), []string{}
	for name, node := range entry.Nodes {
		named = append(named, name)
		for branch := range node.Routes {
			if condition, target := budget.SplitBranchName(branch); condition == "" && target != "done" {
				named = append(named, target)
			}
		}
	}
	for _, share := range g.Shares {
		node := share.Node
		known = append(known, node.Name)
		for field := range node.Decl.Fields.Names() {
			known = append(known, node.Name+"."+field)
		}
		for read := range entry.Nodes[node.Name].Reads {
			named = append(named, node.Name+".reads."+read)
		}
		for _, read := range node.Reads {
			known = append(known, node.Name+".reads."+read.Decl.Name.Name)
		}
	}
	return sorted.Without(sorted.Set(named), sorted.Set(known))
}
