package workspace

// This file answers questions about one name.

import (
	"context"
	"errors"
	"slices"

	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
)

// LeftOut reports whether a file is off the disk because the checkout is sparse.
func (w *Workspace) LeftOut(name string) bool { return w.disk != nil && w.disk.LeftOut(name) }

// Holds reports whether name is that of a file itself, not of a link.
func (w *Workspace) Holds(name string) bool {
	canonical, err := w.Source.Resolve(name)
	return err == nil && canonical == name
}

// Redirects reports whether name is a link or a submodule, which an import may pass through.
func (w *Workspace) Redirects(name string) bool {
	_, err := w.Source.Resolve(name)
	return errors.Is(err, load.ErrFolder) || len(w.Source.Trail(name)) > 1
}

// Ignores reports whether git ignores a file, or a link on the way to it, so that no commit holds it.
func (w *Workspace) Ignores(ctx context.Context, name string) bool {
	if _, err := w.Source.Resolve(name); w.Repo == nil || w.snapshot != nil && err == nil {
		return false
	}
	return slices.ContainsFunc(w.Source.Trail(name), func(name string) bool { return w.Repo.Ignores(ctx, name) })
}

// absent reports whether nothing has a name, not even a link that leads nowhere.
func (w *Workspace) absent(name string) bool {
	_, err := w.Source.Resolve(name)
	return errors.Is(err, load.ErrMissing) && len(w.Source.Trail(name)) == 1
}

// ChangedBy reports whether a file, or a link on the way to it, is among some sorted names.
func (w *Workspace) ChangedBy(changed []string, name string) bool {
	return slices.ContainsFunc(w.Source.Trail(name), func(step string) bool { return sorted.Has(changed, step) })
}
