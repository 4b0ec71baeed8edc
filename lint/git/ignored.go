package git

import "context"

// Ignores reports whether git ignores a file, which need not exist. A tracked file is never ignored,
// and neither is one that git cannot tell about, such as a file in a submodule.
func (r *Repo) Ignores(ctx context.Context, name string) bool {
	rule, _ := r.query(ctx, "check-ignore", "--", "./"+name)
	return rule != ""
}
