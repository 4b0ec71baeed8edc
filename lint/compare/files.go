package compare

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/internal/parallel"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// newRun opens the base, and finds which files differ and which are selected. It analyzes none.
func newRun(ctx context.Context, options Options, head *lint.Analyzer) (_ *run, err error) {
	c := &run{Options: options, head: head, gate: head.Config}
	c.diff = &result.Diff{Base: options.Base.Commit, BaseName: options.Base.Name, NoBase: options.Base.NoBase}
	if options.Base.Commit == "" {
		c.reported, err = c.Head.Select(ctx, c.Paths)
		c.changed = c.reported.Files
		return c, err
	}
	defer func() {
		if err != nil {
			c.close()
		}
	}()
	var asking errgroup.Group
	var headFiles, touched []string
	asking.Go(func() (err error) { headFiles, err = c.Head.Files(); return err })
	asking.Go(func() error {
		base, err := c.Head.AtRevision(ctx, c.Base.Commit)
		if err == nil {
			c.base = lint.NewAnalyzer(base)
			c.base.Keep = keepAll // little is read there
		}
		return err
	})
	asking.Go(func() (err error) { touched, err = c.Head.ChangedSince(ctx, c.Base.Commit); return err })
	if err := asking.Wait(); err != nil {
		return nil, err
	}
	baseFiles, err := c.base.Files()
	if err != nil {
		return nil, err
	}
	if err := c.confirm(ctx, append(touched, sorted.Without(headFiles, baseFiles)...)); err != nil {
		return nil, err
	}
	if err := c.configureBase(); err != nil {
		return nil, err
	}
	return c, c.selectFiles(ctx)
}

// confirm keeps the names that really changed. In a copied or mounted work tree git lists them all.
func (c *run) confirm(ctx context.Context, names []string) error {
	err := parallel.For(ctx, len(names), func(i int) error {
		if c.Head.Unchanged(names[i], c.base.Workspace) {
			names[i] = ""
		}
		return nil
	})
	c.changed = sorted.Set(names)
	return err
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
	if !reflect.DeepEqual(c.gate.Prices, c.Head.Config.Prices) {
		c.diff.Notices = append(c.diff.Notices, "Both sides are priced as the base's configuration says; the new prices apply once this change is merged.")
	}
	return nil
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
		selecting.Wait()
		gated := reported
		if err == nil && len(c.diff.Config) > 0 {
			gated, err = asBefore.Select(ctx, []string{arg})
		}
		// What one side lacks was added or deleted; only what both lack is mistyped.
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
		if workspace.IsSource(name) || sorted.Has(c.reported.Files, name) {
			return true
		}
		return c.Head.Redirects(name) || c.base.Redirects(name)
	})
}

// findReached finds the importers of what changed. The head's importers are enough: a file that
// imported one only at the base has changed itself.
func (c *run) findReached(ctx context.Context) (err error) {
	var importers []string
	if c.base != nil {
		importers, err = c.Head.Importers(ctx, c.changed)
	}
	c.reached = sorted.Set(append(importers, c.changed...))
	return err
}

// pairFiles gives each of some files its name on both sides, and keeps those selected on either.
func (c *run) pairFiles(ctx context.Context, names []string) ([]Pair, error) {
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
	went, came := unread(deleted), unread(added)
	if len(went) > 0 && len(came) > 0 {
		c.base.Prefetch(deleted)
		c.Head.Prefetch(added)
		if err := cmp.Or(readTexts(ctx, c.base.Workspace, went), readTexts(ctx, c.Head, came)); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(append(pairs, PairFiles(went, came)...), func(pair Pair) bool {
		return !sorted.Has(c.atBase.Files, pair.Base) && !sorted.Has(c.reported.Files, pair.Head) && !sorted.Has(c.gated.Files, pair.Head)
	}), nil
}

func unread(names []string) []*diag.File {
	files := make([]*diag.File, len(names))
	for i, name := range names {
		files[i] = &diag.File{Name: name}
	}
	return files
}

// readTexts fills in the text of files. One that is too large stays empty, and gets its own finding.
func readTexts(ctx context.Context, w *workspace.Workspace, files []*diag.File) error {
	return parallel.For(ctx, len(files), func(i int) error {
		file, err := load.ReadText(w.Source, files[i].Name)
		if err == nil {
			files[i] = file
		} else if !errors.Is(err, load.ErrTooLarge) {
			return err
		}
		return nil
	})
}

// imported returns what the paired files import on either side, since some findings in a file depend
// on its importers. It also prefetches those files at the base.
func (c *run) imported(ctx context.Context) ([]string, error) {
	if c.base == nil {
		return nil, nil
	}
	var before, after []string
	for _, pair := range c.trees.Files {
		before, after = append(before, pair.Base), append(after, pair.Head)
	}
	atBase, err := c.base.ImportsOf(ctx, sorted.Set(before))
	if err != nil {
		return nil, err
	}
	atHead, err := c.Head.ImportsOf(ctx, sorted.Set(after))
	c.base.Prefetch(atBase)
	// The base need not read the imports of a file that did not change.
	c.base.CopyImports(c.Head, c.changed)
	return append(atBase, atHead...), err
}
