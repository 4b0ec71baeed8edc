// Package stale finds the compiled harnesses that no longer match their sources.
package stale

import (
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/harness"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/codes"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/result"
)

// An installed harness, with the project that holds it.
type installed struct {
	harness.Installed
	folder *harness.Folder
	dir    string
}

func (h *installed) source() string { return path.Join(h.dir, h.Source) }

// Harnesses checks the harnesses, anywhere in the workspace, whose source is wanted. A finding's
// message does not depend on what is stale, so a diff counts it as old for as long as it lasts.
func Harnesses(ctx context.Context, a *lint.Analyzer, wanted func(source string) bool) (*result.Harnesses, error) {
	all, err := findHarnesses(a)
	if err != nil {
		return nil, err
	}
	known := make(map[string]bool) // every harness of a project asks about settings.json
	ignored := func(name string) bool {
		if _, asked := known[name]; !asked {
			known[name] = a.Ignores(ctx, name)
		}
		return known[name]
	}
	found := new(result.Harnesses)
	for _, h := range all {
		file := path.Join(h.dir, h.File)
		severity := a.Config.Severity(file, codes.HarnessStale, diag.Error)
		if severity == diag.Off || !wanted(h.source()) {
			continue
		}
		found.Checked++
		help, err := whyStale(a, &h, ignored)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		} else if help == "" {
			continue
		}
		if a.Path(file) != file {
			help += " (paths start at the repository's root)"
		}
		if target, err := a.Source.Resolve(file); err == nil {
			file = target // git and GitHub know no file behind a link
		}
		found.Findings = append(found.Findings, result.Finding{
			Code: codes.HarnessStale, Severity: severity, Help: help,
			Message: "this harness is stale: it no longer matches `" + h.source() + "`",
			Place:   result.Place{File: file, Line: h.Line, Column: 1, EndLine: h.Line, EndColumn: 1},
		})
	}
	return found, nil
}

// Refresh compiles every harness whose source is wanted again, as it was last compiled, and returns the
// changes, by their names in the workspace. It passes over a source that is gone or has errors, which Harnesses reports.
func Refresh(ctx context.Context, a *lint.Analyzer, wanted func(source string) bool) (changes []harness.Change, _ error) {
	all, err := findHarnesses(a)
	if err != nil {
		return nil, err
	}
	for _, h := range all {
		estimate, _ := estimateOf(a, &h)
		if estimate == nil || !wanted(h.source()) {
			continue
		}
		compiled, _, err := harness.Compile(estimate, a.RealPath(filepath.Join(a.Root, h.dir)), h.Origin)
		if err != nil {
			return changes, err
		} else if compiled == nil {
			continue
		} else if err := compiled.Install(ctx); err != nil {
			return changes, err
		}
		for _, change := range harness.Stale(compiled.Changes) {
			change.Name = path.Join(h.dir, change.Name)
			changes = append(changes, change)
		}
	}
	return changes, nil
}

// findHarnesses returns all harnesses, following links as compiling does. If links let two projects share
// one, it belongs to the project from which its source can be found.
func findHarnesses(a *lint.Analyzer) ([]installed, error) {
	listing, err := a.Listing()
	if err != nil {
		return nil, err
	}
	projects := make(map[string][]string)
	for _, name := range listing {
		if dir, ok := harness.Project(name); ok {
			projects[dir] = append(projects[dir], name)
		}
	}
	var all []installed
	index := make(map[string]int) // in all, by the canonical name of File
	for _, dir := range slices.Sorted(maps.Keys(projects)) {
		names := sorted.Set(append(projects[dir], harness.Files(a.Source, dir)...))
		a.Prefetch(names)
		folder, err := harness.ReadFolder(a.Source, dir, names)
		if err != nil {
			return nil, err
		}
		for _, found := range folder.Harnesses() {
			file, _ := a.Source.Resolve(path.Join(dir, found.File)) // it has just been read
			if i, seen := index[file]; !seen {
				index[file], all = len(all), append(all, installed{found, folder, dir})
			} else if _, err := a.Source.Resolve(all[i].source()); err != nil {
				all[i] = installed{found, folder, dir}
			}
		}
	}
	return all, nil
}

// whyStale says what is wrong with a harness and what to do, or returns "". It passes over files that git
// ignores, since no commit can fix them.
func whyStale(a *lint.Analyzer, h *installed, ignored func(name string) bool) (string, error) {
	command := "graft compile " + harness.ShellWord(h.source())
	if h.dir != "." {
		command += " --out-dir " + harness.ShellWord(h.dir)
	}
	generated, err := generate(a, h)
	var help string
	switch {
	case errors.Is(err, load.ErrOutside):
		help = "its source is outside the repository, where no other checkout has it: bring it in and compile it again"
	case load.NoFile(err):
		help = "its source is gone: if it moved, compile it from there; if not, run `" + command + " --remove`"
	case err != nil:
		return "", err
	case generated == nil:
		help = "its source does not compile; `" + command + "` says why"
	default:
		return commitAdvice(h.dir, harness.Stale(h.folder.Changes(generated)), ignored), nil
	}
	if !slices.ContainsFunc(h.Files, func(name string) bool { return !ignored(path.Join(h.dir, name)) }) {
		return "", nil
	}
	return help, nil
}

// generate compiles a harness's source again. It returns nil if the source has errors.
func generate(a *lint.Analyzer, h *installed) (*harness.Harness, error) {
	estimate, err := estimateOf(a, h)
	if estimate == nil {
		return nil, err
	}
	generated, _ := harness.Generate(estimate, h.Origin)
	return generated, nil
}

// estimateOf returns the estimate of a harness's source, or nil if that has errors or no graph.
func estimateOf(a *lint.Analyzer, h *installed) (*budget.Estimate, error) {
	name, err := a.Source.Resolve(h.source())
	if err != nil {
		return nil, err
	}
	file, err := a.File(name)
	if err != nil || len(file.Program.Graphs) == 0 {
		return nil, err
	}
	return file.Estimate(), nil
}

// commitAdvice names the first few stale files that can be committed. It is empty if there is none.
func commitAdvice(dir string, stale []harness.Change, ignored func(name string) bool) string {
	const maxNamed = 10
	var names []string
	for i, change := range stale {
		if len(names) == maxNamed {
			names = append(names, diag.Plural(len(stale)-i, "other"))
			break
		} else if name := path.Join(dir, change.Name); !ignored(name) {
			names = append(names, "`"+name+"`")
		}
	}
	if names == nil {
		return ""
	}
	return "run `graft compile` and commit " + strings.Join(names, ", ")
}
