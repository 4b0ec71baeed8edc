package compare

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/parallel"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// newRun opens the base, and finds which files differ and which are selected. It analyzes none.
func newRun(ctx context.Context, options Options, head *lint.Analyzer) (c *run, err error) {
	c = &run{Options: options, head: head, gate: head.Config, trees: Trees{newFiles: map[string]bool{}, opened: map[*check.Program]*File{}}}
	c.diff = &result.Diff{Base: options.Base.Commit, BaseName: options.Base.Name, NoBase: options.Base.NoBase}
	if options.Base.Commit == "" {
		c.reported, err = c.Head.Select(ctx, c.Paths)
		c.changed = c.reported.Files
		return c, cmp.Or(err, c.readUsage(ctx))
	}
	var base *workspace.Workspace
	if base, c.changed, err = c.Head.Since(ctx, c.Base.Commit); err != nil {
		return nil, err
	}
	c.base = lint.NewAnalyzer(base)
	c.base.Keep, c.base.NoAdvice = keepAll, true
	if err = c.configureBase(); err == nil {
		err = c.configureGate(ctx)
	}
	if err == nil {
		err = c.readUsage(ctx)
	}
	if err == nil {
		err = c.selectFiles(ctx)
	}
	if err != nil {
		c.close()
	}
	return c, err
}

// configureBase reads the base's configuration. A file that a user named, and that the base does
// not have, is for both sides.
func (c *run) configureBase() (err error) {
	name := c.base.ConfigName
	if _, err := c.base.Source.Resolve(name); name != config.FileName && errors.Is(err, load.ErrMissing) {
		return nil
	}
	var mistake *config.Error
	if c.gate, err = c.base.ReadConfig(); errors.As(err, &mistake) {
		c.gate = config.Default()
		c.diff.Notices = append(c.diff.Notices, "The base's configuration is no baseline, so the defaults stand in for it: "+mistake.Error())
	} else if err != nil {
		return err
	}
	c.base.Config, c.diff.Config = c.gate, config.Changes(name, c.gate, c.Head.Config)
	return nil
}

// configureGate takes the gates' settings from the tip of the base branch, if that is known and has any.
func (c *run) configureGate(ctx context.Context) error {
	if c.Base.Tip == "" || c.Base.Tip == c.Base.Commit {
		return nil
	}
	settings, err := c.Head.ConfigAt(ctx, c.Base.Tip)
	c.gate = cmp.Or(settings, c.gate)
	return err
}

func (c *run) selectFiles(ctx context.Context) error {
	asBefore := *c.Head
	asBefore.Config = c.gate
	paths := c.Paths
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, arg := range paths {
		var atBase workspace.Selection
		var baseErr error
		var selecting sync.WaitGroup
		selecting.Go(func() { atBase, baseErr = c.base.Select(ctx, []string{arg}) })
		reported, err := c.Head.Select(ctx, []string{arg})
		gated := reported
		if err == nil && (len(c.diff.Config) > 0 || c.Base.Tip != "") {
			gated, err = asBefore.Select(ctx, []string{arg})
		}
		selecting.Wait()
		// A path that one side lacks was added or deleted. It is a typo only if both lack it.
		if !workspace.NamesNothing(err) || baseErr != nil && err != nil {
			return err
		} else if !workspace.NamesNothing(baseErr) {
			return baseErr
		}
		c.reported, c.gated, c.atBase = c.reported.Plus(reported), c.gated.Plus(gated), c.atBase.Plus(atBase)
	}
	// An unchanged file counts as changed if only one side selects it, through a new or deleted link.
	c.changed = sorted.Set(slices.Concat(c.changed, sorted.Without(c.gated.Files, c.atBase.Files), sorted.Without(c.atBase.Files, c.gated.Files)))
	return nil
}

// changesSources reports whether the change can matter to any pipeline.
func (c *run) changesSources() bool {
	return len(c.diff.Config) > 0 || slices.ContainsFunc(c.changed, func(name string) bool {
		if workspace.IsSource(name) || name == config.UsageFileName || sorted.Has(c.reported.Files, name) {
			return true
		}
		return c.Head.Redirects(name) || c.base.Redirects(name)
	})
}

// pairFiles gives each of some files its name on both sides, and adds it to c.trees if either side selects
// it. One that the head has, and that only the base's configuration keeps from being selected, is Excluded.
func (c *run) pairFiles(ctx context.Context, names []string) error {
	var pairs []Pair
	var deleted, added []string
	for _, name := range names {
		if !workspace.IsSource(name) && !sorted.Has(c.reported.Files, name) && !sorted.Has(c.atBase.Files, name) {
			continue
		}
		switch before, after := c.base != nil && c.base.Holds(name), c.Head.Holds(name); {
		case before && after:
			pairs = append(pairs, Pair{Base: name, Head: name})
		case before:
			deleted = append(deleted, name)
		case after:
			added = append(added, name)
		}
	}
	if c.base != nil {
		c.base.Prefetch(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !workspace.IsSource(name) }))
	}
	went, baseErr := sourcesOf(ctx, c.base, deleted)
	came, headErr := sourcesOf(ctx, c.head, added)
	t := &c.trees
	t.Base, t.Head = c.side(c.base), c.side(c.head)
	for _, pair := range append(pairs, pairMoved(went, came)...) {
		if sorted.Has(c.atBase.Files, pair.Base) || sorted.Has(c.reported.Files, pair.Head) || sorted.Has(c.gated.Files, pair.Head) {
			t.Files, t.newFiles[pair.Head] = append(t.Files, pair), pair.Head != pair.Base
		} else if pair.Head != "" && !c.gate.Includes(pair.Head) {
			t.Excluded = append(t.Excluded, pair)
		}
	}
	return cmp.Or(baseErr, headErr)
}

// pairMoved returns a Pair for every file. A file counts as renamed when most of its lines match a
// deleted file. Only the text counts, so it works alike for files that do not parse.
func pairMoved(deleted, added []*diag.File) []Pair {
	const mostLines = 0.5
	type document struct {
		*diag.File
		lines func() wordSet
	}
	documents := func(files []*diag.File) []*document {
		all := make([]*document, len(files))
		for i, file := range files {
			all[i] = &document{file, sync.OnceValue(func() wordSet { return linesOf(file.Text) })}
		}
		return all
	}
	p := newPairing(documents(deleted), documents(added))
	baseName := func(d *document) string { return path.Base(d.Name) }
	text := func(d *document) string { return d.Text }
	both := func(d *document) [2]string { return [2]string{baseName(d), d.Text} }
	likeness := func(was, is *document) float64 { return was.lines().likeness(is.lines()) }
	pairBy(p, both, both)
	pairBy(p, text, text)
	pairSimilar(p, baseName, mostLines, likeness)
	pairSimilar(p, anywhere, mostLines, likeness)

	var pairs []Pair
	for pair := range p.all() {
		was, is := pair.or(&document{File: new(diag.File)})
		pairs = append(pairs, Pair{was.Name, is.Name})
	}
	return pairs
}

// linesOf leaves out the lines that every file has.
func linesOf(text string) wordSet {
	var lines []string
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); len(line) > 2 && line != "-> done" {
			lines = append(lines, line)
		}
	}
	return sorted.Set(lines)
}

func sourcesOf(ctx context.Context, a *lint.Analyzer, names []string) ([]*diag.File, error) {
	sources := make([]*diag.File, len(names))
	err := parallel.For(ctx, len(names), func(i int) error {
		return a.Borrow(names[i], func(file *lint.File) (keep bool) {
			sources[i] = file.Program.File.Source
			return false
		})
	})
	if err != nil {
		return nil, err
	}
	return sources, nil
}
