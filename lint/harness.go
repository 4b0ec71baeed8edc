package lint

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/harness"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/codes"
	"github.com/graft-lang/graft-action/lint/result"
)

// Harnesses checks the harnesses, anywhere in the workspace, whose source is wanted. A finding's
// message does not depend on what is stale, so a diff counts it as old for as long as it lasts.
func Harnesses(ctx context.Context, a *Analyzer, wanted func(source string) bool) (*result.Harnesses, error) {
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
	found := new(result.Harnesses)
	for _, dir := range slices.Sorted(maps.Keys(projects)) {
		a.Prefetch(projects[dir])
		folder, err := harness.ReadFolder(a.Source, dir, projects[dir])
		if err != nil {
			return nil, err
		}
		for _, installed := range folder.Harnesses() {
			source, file := path.Join(dir, installed.Source), path.Join(dir, installed.File)
			severity := a.Config.Severity(file, codes.HarnessStale, diag.Error)
			if severity == diag.Off || !wanted(source) {
				continue
			}
			found.Checked++
			help, err := whyStale(a, folder, installed, dir)
			if err = errors.Join(err, ctx.Err()); err != nil {
				return nil, err
			} else if help == "" {
				continue
			}
			found.Findings = append(found.Findings, result.Finding{
				Code: codes.HarnessStale, Severity: severity, Help: help,
				Message: "this harness is stale: it no longer matches `" + source + "`",
				Place:   result.Place{File: file, Line: installed.Line, Column: 1, EndLine: installed.Line, EndColumn: 1},
			})
		}
	}
	return found, nil
}

// whyStale says what is wrong with a harness in the project dir and what to do, or nothing.
func whyStale(a *Analyzer, folder *harness.Folder, installed harness.Installed, dir string) (string, error) {
	source := path.Join(dir, installed.Source)
	name, err := a.Source.Resolve(source)
	switch {
	case errors.Is(err, load.ErrOutside):
		return "its source is outside the repository, where no other checkout has it: bring it in and compile it again", nil
	case load.NoFile(err):
		return "its source is gone: if it moved, compile it from there; if not, delete the files in `" + path.Join(dir, ".claude") + "` that name it, and its hook in `settings.json`", nil
	case err != nil:
		return "", err
	}
	file, err := a.File(name)
	if err != nil {
		return "", err
	}
	command := "graft compile " + harness.ShellWord(source)
	if dir != "." {
		command += " --out-dir " + harness.ShellWord(dir)
	}
	var generated *harness.Harness
	program := file.Program
	if program.Valid() && len(program.Graphs) > 0 {
		generated, _ = harness.Generate(program, installed.Origin)
	}
	if generated == nil {
		return "its source does not compile; `" + command + "` says why", nil
	}
	changes, err := folder.Changes(generated)
	if changes = harness.Stale(changes); err != nil || len(changes) == 0 {
		return "", err
	}
	const mostNamed = 10
	var names []string
	for _, change := range changes[:min(len(changes), mostNamed)] {
		names = append(names, "`"+path.Join(dir, change.Name)+"`")
	}
	if len(changes) > mostNamed {
		names = append(names, diag.Plural(len(changes)-mostNamed, "other"))
	}
	return "run `" + command + "` and commit " + strings.Join(names, ", "), nil
}
