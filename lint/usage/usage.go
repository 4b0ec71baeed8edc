// Package usage reads the records of real runs (records.go), sets them beside the pipelines' figures
// (summary.go), and learns the usage file from them (learn.go).
package usage

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/graft-lang/graft-action/compiler/atomicfile"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/compiler/run/record"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/internal/rewrite"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// Options say which pipelines to look at.
type Options struct {
	Selection workspace.Selection
	Records   []string // folders of records, besides those in the workspace
	Write     bool     // save the measurements in the usage file
}

// Run returns what the selected pipelines have spent.
func Run(ctx context.Context, w *workspace.Workspace, options Options) (*result.Usage, error) {
	a := lint.NewAnalyzer(w)
	a.NoAdvice = true
	entries, err := a.Usage()
	if err != nil {
		return nil, err
	}
	files, err := findRecords(w, options.Selection, options.Records)
	if err != nil {
		return nil, err
	}
	runs, notices, err := readRecords(ctx, w, files)
	if err != nil {
		return nil, err
	}
	// Only the files that have records or entries are analyzed.
	var names []string
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(runs)), maps.Keys(entries)) {
		file, _ := config.SplitPipelineName(name)
		names = append(names, file)
	}
	selection := options.Selection.Among(sorted.Set(names))
	a.Keep = func(*load.Module) bool { return true }
	checked, err := a.Check(ctx, selection)
	if err != nil {
		return nil, err
	}
	usage, measured := &result.Usage{Notices: append(notices, checked.Notices...)}, config.Usage{}
	add := func(file *lint.File, g *result.Graph) {
		name := config.PipelineName(g.File, g.Name)
		own := runs[name]
		if delete(runs, name); own == nil {
			return
		}
		graph, before := file.Program.Graph(g.Name), entries[name]
		usage.Notices = append(usage.Notices, goneNodes(name, g, own)...)
		if options.Write {
			measured[name] = Learn(file.Program, file.Estimate(), graph, own)
			if before != nil {
				measured[name].RunsPerMonth = before.RunsPerMonth
				usage.Notices = append(usage.Notices, fewerRuns(name, before, len(own))...)
			}
			g.Expected = lint.Expected(file.Estimate(), graph, measured[name], w.Config.Prices)
		}
		summary := summarize(g, own, w.Config.Prices)
		summary.Sizes = adviseSizes(file.Program, graph, own)
		usage.Pipelines = append(usage.Pipelines, summary)
	}
	for graphs := checked.Graphs; len(graphs) > 0; {
		name := graphs[0].File
		err := a.Borrow(name, func(file *lint.File) (keep bool) {
			for ; len(graphs) > 0 && graphs[0].File == name; graphs = graphs[1:] {
				add(file, &graphs[0])
			}
			return false
		})
		if err != nil {
			return nil, err
		}
	}
	usage.Notices = append(usage.Notices, unmatched(w, runs, selection, checked)...)
	for _, folder := range sorted.Folders(options.Selection.Files) {
		if name := path.Join(folder, config.UsageFileName); folder != "." && w.Holds(name) {
			usage.Notices = append(usage.Notices, "`"+name+"` is not read: only the one at the root is.")
		}
	}
	if usage.Written = len(measured) > 0; usage.Written {
		err = write(w, measured)
	}
	return usage, err
}

func fewerRuns(name string, before *config.Pipeline, runs int) []string {
	if int64(2*runs) >= before.MeasuredRuns {
		return nil
	}
	return []string{fmt.Sprintf("`%s` was measured on %s, and now on only %d; --records adds those of other machines.", name, diag.Plural(before.MeasuredRuns, "run"), runs)}
}

// goneNodes describes the recorded calls that no figure can be learned from, as after a node is renamed.
func goneNodes(name string, graph *result.Graph, runs []*record.Run) (lines []string) {
	calls := map[string]int{}
	for _, r := range runs {
		for i := range r.Calls {
			calls[r.Calls[i].Node]++
		}
	}
	for i := range graph.Nodes {
		delete(calls, graph.Nodes[i].Name)
	}
	for _, node := range slices.Sorted(maps.Keys(calls)) {
		lines = append(lines, fmt.Sprintf("the records of `%s` have %s of `%s`, which it no longer runs. If that node was renamed, it is not measured until new runs are recorded.",
			name, diag.Plural(calls[node], "call"), node))
	}
	return lines
}

// unmatched describes the records that no graph was found for, but for those of files that are not selected.
func unmatched(w *workspace.Workspace, runs map[string][]*record.Run, selection workspace.Selection, checked *result.Check) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(runs)) {
		reason := "the pipeline is gone"
		if file, _ := config.SplitPipelineName(name); sorted.Has(checked.Withheld, file) {
			reason = "its file has errors, which `graft check` lists"
		} else if !sorted.Has(selection.Files, file) && w.Holds(file) {
			continue
		}
		lines = append(lines, fmt.Sprintf("passed over %s of `%s`: %s.", diag.Plural(len(runs[name]), "record"), name, reason))
	}
	return lines
}

func write(w *workspace.Workspace, measured config.Usage) error {
	text, err := w.ReadSettings(config.UsageFileName)
	if err != nil {
		return err
	}
	updated, err := config.UpdateUsage(text, measured)
	if err != nil || updated == text {
		return err
	}
	if name, missing := w.Source.Resolve(config.UsageFileName); missing == nil {
		return rewrite.Save(w.Root, name, text, updated)
	}
	root, err := os.OpenRoot(w.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	return atomicfile.Write(root, config.UsageFileName, []byte(updated))
}
