package result

import "slices"

// A PathFunc gives another path for a file that is named from the root. Its methods replace the
// paths in a result, for showing it to people; they leave alone what the result shares with others.
type PathFunc func(name string) string

// Findings returns findings with their paths replaced.
func (to PathFunc) Findings(findings []Finding) []Finding {
	return edited(findings, func(f *Finding) {
		f.File, f.Related = to(f.File), edited(f.Related, func(r *Related) { r.File = to(r.File) })
	})
}

// Check returns c with its paths replaced.
func (to PathFunc) Check(c *Check) *Check {
	shown := *c
	shown.Findings, shown.Withheld = to.Findings(c.Findings), to.names(c.Withheld)
	shown.Graphs = edited(c.Graphs, func(g *Graph) { g.File, g.Advice = to(g.File), to.advice(g.Advice) })
	return &shown
}

// Test returns t with its paths replaced.
func (to PathFunc) Test(t *Test) *Test {
	shown := *t
	shown.Findings, shown.Withheld = to.Findings(t.Findings), to.names(t.Withheld)
	shown.Graphs = edited(t.Graphs, func(g *TestedGraph) {
		g.File, g.Cases = to(g.File), edited(g.Cases, func(c *TestedCase) { c.File = to(c.File) })
	})
	return &shown
}

// Diff returns d with its paths replaced.
func (to PathFunc) Diff(d *Diff) *Diff {
	if to(".") == "." { // no path changes, and a large diff is costly to copy
		return d
	}
	shown := *d
	shown.Head, shown.NewFindings, shown.Unmeasured = to.Check(d.Head), to.Findings(d.NewFindings), to.names(d.Unmeasured)
	shown.Failures, shown.Cautions = to.failures(d.Failures), to.failures(d.Cautions)
	shown.Breaks = edited(d.Breaks, func(b *Break) {
		if b.File != "" {
			b.File = to(b.File)
		}
	})
	shown.Repriced = edited(d.Repriced, func(r *Repricing) { r.File = to(r.File) })
	shown.Graphs = edited(d.Graphs, func(g *GraphChange) {
		g.File, g.OldFile, g.Advice, g.Notes = to(g.File), to(g.OldFile), to.advice(g.Advice), to.causes(g.Notes)
		g.Nodes = edited(g.Nodes, func(n *NodeChange) { n.Causes = to.causes(n.Causes) })
	})
	if d.Test != nil {
		shown.Test = to.Test(d.Test)
	}
	return &shown
}

func (to PathFunc) names(names []string) []string {
	return edited(names, func(name *string) { *name = to(*name) })
}

func (to PathFunc) failures(failures []Failure) []Failure {
	return edited(failures, func(f *Failure) { f.File = to(f.File) })
}

func (to PathFunc) advice(advice []Advice) []Advice {
	return edited(advice, func(a *Advice) { a.File = to(a.File) })
}

func (to PathFunc) causes(causes []Cause) []Cause {
	return edited(causes, func(c *Cause) { c.File = to(c.File) })
}

func edited[T any](list []T, edit func(*T)) []T {
	list = slices.Clone(list)
	for i := range list {
		edit(&list[i])
	}
	return list
}
