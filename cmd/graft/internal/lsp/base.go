package lsp

import (
	"cmp"

	"github.com/graft-lang/graft-action/lint/workspace"
)

// A base is the commit that figures are compared with: the merge base with the default branch, as
// in `graft diff`, or else the last commit.
type base struct {
	*workspace.Workspace // nil if there is none
	name                 string
	branch               string // the default one; may be empty
	tips                 string // the commits of HEAD and of branch when it was opened
}

func (b *base) close() {
	if b.Workspace != nil {
		b.Close()
	}
	*b = base{}
}

// currentBase returns the base. It opens it anew only if HEAD or the default branch has moved.
func (v *view) currentBase() *base {
	b, ctx := &v.base, v.server.ctx
	if v.Repo == nil {
		b.close()
		return b
	}
	tips := func() string {
		out, _ := v.Repo.Run(ctx, "rev-parse", "HEAD", cmp.Or(b.branch, "HEAD")) // it fails before the first commit
		return out
	}
	if b.tips != "" && b.tips == tips() {
		return b
	}
	b.close()
	b.branch, _ = v.Repo.DefaultBranch(ctx)
	b.tips = tips()
	baseline, err := v.ForkFrom(ctx, "")
	if err != nil {
		baseline, err = v.Parents(ctx)
	}
	if err == nil && baseline.Commit != "" {
		b.name = baseline.Name
		b.Workspace, err = workspace.Open(ctx, workspace.Options{Dir: v.Root, Revision: baseline.Commit, Config: nullConfig})
	}
	v.server.logError(err)
	return b
}
