package workspace

import (
	"context"
	"slices"
)

// Ignores reports whether git ignores a file, or a link on the way to it, so that no commit holds it.
func (w *Workspace) Ignores(ctx context.Context, name string) bool {
	if _, err := w.Source.Resolve(name); w.Repo == nil || w.snapshot != nil && err == nil {
		return false
	}
	return slices.ContainsFunc(w.Source.Trail(name), func(name string) bool { return w.Repo.Ignores(ctx, name) })
}
