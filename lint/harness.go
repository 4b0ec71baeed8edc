package lint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/harness"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/rules"
)

// Harnesses is the result of comparing a workspace's compiled harnesses with their sources.
type Harnesses struct {
	Checked  int
	Findings []result.Finding // one for each that is stale, in its plan
}

// Harnesses checks the harnesses, anywhere in the workspace, whose source is wanted. A finding's
// message does not depend on what is stale, so a diff counts it as old for as long as it lasts.
func (w *Workspace) Harnesses(ctx context.Context, wanted func(source string) bool) (*Harnesses, error) {
	listing, err := w.listing()
	if err != nil {
		return nil, err
	}
	projects := make(map[string][]string)
	for _, name := range listing {
		if dir, ok := harness.Project(name); ok {
			projects[dir] = append(projects[dir], name)
		}
	}
	found := new(Harnesses)
	c := harnessChecker{loader: load.NewLoader(w.Source)}
	for _, dir := range slices.Sorted(maps.Keys(projects)) {
		w.prefetch(projects[dir])
		folder, err := harness.ReadFolder(w.Source, dir, projects[dir])
		if err != nil {
			return nil, err
		}
		for _, installed := range folder.Harnesses() {
			source, file := path.Join(dir, installed.Source), path.Join(dir, installed.File)
			severity := w.Config.Severity(file, rules.HarnessStale, diag.Error)
			if severity == diag.Off || !wanted(source) {
				continue
			}
			found.Checked++
			help, err := c.whyStale(folder, installed, dir)
			if err = errors.Join(err, ctx.Err()); err != nil {
				return nil, err
			} else if help == "" {
				continue
			}
			found.Findings = append(found.Findings, result.Finding{
				Code: rules.HarnessStale, Severity: severity, Help: help,
				Message: "this harness is stale: it no longer matches `" + source + "`",
				Place:   result.Place{File: file, Line: installed.Line, Column: 1, EndLine: installed.Line, EndColumn: 1},
			})
		}
	}
	return found, nil
}

type harnessChecker struct {
	loader  *load.Loader
	checker check.Checker
}

// whyStale says what is wrong with a harness in the project dir and what to do, or nothing.
func (c *harnessChecker) whyStale(folder *harness.Folder, installed harness.Installed, dir string) (string, error) {
	source := path.Join(dir, installed.Source)
	module, err := c.loader.Load(source)
	switch {
	case errors.Is(err, load.ErrOutside):
		return "its source is outside the repository, where no other checkout has it: bring it in and compile it again", nil
	case load.NoFile(err):
		return "its source is gone: if it moved, compile it from there; if not, delete the files in `" + path.Join(dir, ".claude") + "` that name it, and its hook in `settings.json`", nil
	case err != nil:
		return "", err
	}
	command := "graft compile " + harness.ShellWord(source)
	if dir != "." {
		command += " --out-dir " + harness.ShellWord(dir)
	}
	var generated *harness.Harness
	if program := c.checker.Check(module); program.Valid() && len(program.Graphs) > 0 {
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

// findStaleHarnesses adds the stale harnesses of the compared sources to a diff. Those that the
// base had too are old findings.
func (c *comparison) findStaleHarnesses(ctx context.Context) error {
	head := c.diff.Head
	now, err := c.Head.Harnesses(ctx, func(source string) bool {
		if c.Head.holds(source) {
			return has(c.reported.Files, source) && !has(head.Withheld, source) // its error is the cause
		}
		return has(c.atBase.Files, source) || len(c.Paths) == 0 && c.Head.Config.Includes(source)
	})
	if err != nil || len(now.Findings) == 0 {
		return err
	}
	before := new(Harnesses)
	if c.base != nil {
		if before, err = c.base.Harnesses(ctx, c.base.Config.Includes); err != nil {
			return err
		}
	}
	fresh := slices.DeleteFunc(slices.Clone(now.Findings), func(finding result.Finding) bool {
		return slices.ContainsFunc(before.Findings, func(old result.Finding) bool {
			return old.File == finding.File && old.Message == finding.Message
		})
	})
	c.addFindings(now.Findings, fresh)
	return nil
}

// A Compilation is a harness compared with a project folder on the disk.
type Compilation struct {
	Dir      string           // absolute and free of links
	Changes  []harness.Change // nil if there are Findings
	Findings []result.Finding // the errors that prevent it
}

// Compile generates the harness of a program that has a graph, for the project folder outDir, and
// writes nothing. With no command, the harness calls the one that it did before.
func (w *Workspace) Compile(program *check.Program, outDir, command string) (*Compilation, error) {
	dir := realName(absolute(w.dir, outDir))
	source, err := filepath.Rel(dir, filepath.Join(w.Root, program.File.Source.Name))
	if err != nil {
		return nil, fmt.Errorf("a harness must reach its source by a relative path: %w", err)
	}
	folder, err := harness.OpenFolder(dir)
	if err != nil {
		return nil, err
	}
	source = filepath.ToSlash(source)
	folder.Adopt(source, program.Graphs[0], func(recorded string) bool {
		_, err := os.Lstat(filepath.Join(dir, recorded))
		return errors.Is(err, fs.ErrNotExist)
	})
	origin := folder.OriginOf(source)
	if command == harness.DefaultCommand {
		origin.Command = ""
	} else if command != "" {
		origin.Command = filepath.ToSlash(command)
	}
	generated, problems := harness.Generate(program, origin)
	if generated == nil {
		return &Compilation{Findings: w.Findings(program.File, problems)}, nil
	}
	changes, err := folder.Changes(generated)
	return &Compilation{Dir: dir, Changes: changes}, err
}
