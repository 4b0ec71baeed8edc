// Package usage reads the records of real runs (records.go), sets them beside the pipelines' figures
// (summary.go) and sizes (sizes.go), and learns the usage file from them (learn.go, renames.go).
package usage

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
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

// A pipeline is a graph that has records, with all that they show.
type pipeline struct {
	result.PipelineUsage
	name     string
	sizes    []size
	measured *config.Pipeline // with Options.Write
	notices  []string
}

// A survey is the records of a workspace, and the entries of its usage file.
type survey struct {
	*lint.Analyzer
	runs    map[string][]*record.Run // by pipeline, oldest first
	entries config.Usage
}

// Run returns what the selected pipelines have spent.
func Run(ctx context.Context, w *workspace.Workspace, options Options) (*result.Usage, error) {
	s, usage := survey{Analyzer: lint.NewAnalyzer(w)}, new(result.Usage)
	s.NoAdvice = true
	files, err := findRecords(w, options.Selection, options.Records)
	if err != nil {
		return nil, err
	}
	if s.entries, err = s.Usage(); err != nil {
		return nil, err
	}
	if s.runs, usage.Notices, err = readRecords(ctx, w, files); err != nil {
		return nil, err
	}
	// Only the files that have records or entries are analyzed.
	selection := options.Selection.Among(filesOf(slices.AppendSeq(slices.Collect(maps.Keys(s.runs)), maps.Keys(s.entries))))
	pipelines, checked, err := s.pipelines(ctx, selection, options.Write)
	if err != nil {
		return nil, err
	}
	usage.Notices = append(usage.Notices, checked.Notices...)
	for _, p := range pipelines {
		delete(s.runs, p.name)
	}
	if err := s.adviseSizes(ctx, pipelines); err != nil {
		return nil, err
	}
	measured := config.Usage{}
	for _, p := range pipelines {
		usage.Pipelines, usage.Notices = append(usage.Pipelines, p.PipelineUsage), append(usage.Notices, p.notices...)
		measured[p.name] = p.measured
	}
	usage.Notices = append(usage.Notices, unmatched(w, s.runs, selection, checked)...)
	for _, folder := range sorted.Folders(options.Selection.Files) {
		if name := path.Join(folder, config.UsageFileName); folder != "." && w.Holds(name) {
			usage.Notices = append(usage.Notices, "`"+name+"` is not read: only the one at the root is.")
		}
	}
	if usage.Written = options.Write && len(pipelines) > 0; usage.Written {
		err = write(w, measured)
	}
	return usage, err
}

// filesOf returns the files of some pipelines, sorted.
func filesOf(pipelines []string) (files []string) {
	for _, name := range pipelines {
		file, _ := config.SplitPipelineName(name)
		files = append(files, file)
	}
	return sorted.Set(files)
}

// pipelines analyzes some files, and returns their graphs that have records.
func (s *survey) pipelines(ctx context.Context, selection workspace.Selection, learn bool) ([]*pipeline, *result.Check, error) {
	byFile := make([][]*pipeline, len(selection.Files))
	checked, err := s.Figures(ctx, selection, func(i int, file *lint.File, graphs []result.Graph) {
		for k, g := range graphs {
			if s.runs[config.PipelineName(g.File, g.Name)] != nil {
				p := s.pipeline(file, g, learn)
				if byFile[i] = append(byFile[i], p); learn && s.entries[p.name] != nil { // warn only of the names that stay
					graphs[k].UnusedNames = lint.UnusedNames(p.measured, &file.Estimate().Graphs[k])
				}
			}
		}
	})
	return slices.Concat(byFile...), checked, err
}

func (s *survey) pipeline(file *lint.File, g result.Graph, learn bool) *pipeline {
	p := &pipeline{name: config.PipelineName(g.File, g.Name)}
	program, graph, runs := file.Program, file.Program.Graph(g.Name), s.runs[p.name]
	renamed := findRenames(program, graph, runs)
	renameCalls(runs, renamed)
	p.notices = goneNodes(p.name, &g, runs)
	if learn {
		p.measured = Learn(program, file.Estimate(), graph, runs)
		if before := s.entries[p.name]; before != nil {
			p.measured.RunsPerMonth = before.RunsPerMonth
			keepUnmeasured(p.measured, before, program, graph, renamed)
			if 2*p.measured.MeasuredRuns < before.MeasuredRuns {
				p.notices = append(p.notices, fmt.Sprintf("`%s` was measured on %s, and now on only %d; --records adds those of other machines.",
					p.name, diag.Plural(before.MeasuredRuns, "run"), len(runs)))
			}
		}
		g.Expected = lint.Expected(file.Estimate().Expected(graph, &p.measured.Usage, s.Config.Prices), p.measured)
	}
	p.PipelineUsage, p.sizes = summarize(&g, runs, s.Config.Prices), measureSizes(program, graph, runs)
	return p
}

// goneNodes describes the recorded calls that belong to none of a graph's nodes.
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
		lines = append(lines, fmt.Sprintf("the records of `%s` have %s of `%s`, which it no longer runs. If that node was renamed, rename it in %s too.",
			name, diag.Plural(calls[node], "call"), node, config.UsageFileName))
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
	name, _ := w.Source.Resolve(config.UsageFileName) // it may not exist yet
	return rewrite.Save(w.Root, cmp.Or(name, config.UsageFileName), text, updated)
}
