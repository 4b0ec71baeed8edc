package load

import (
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/internal/scc"
)

// link fills in Module.Imports for a file and all that it leads to. An import is part of a cycle
// exactly when both its ends are in one strongly connected component, whichever file comes first.
func link(root *unit) {
	switch {
	case root.linked.Load():
	case len(root.unlinkedTargets()) == 0:
		linkComponent([]*unit{root})
	default:
		scc.Visit(root, (*unit).unlinkedTargets, linkComponent)
	}
}

func (u *unit) unlinkedTargets() (unlinked []*unit) {
	for _, target := range u.targets {
		if target != nil && !target.linked.Load() {
			unlinked = append(unlinked, target)
		}
	}
	return unlinked
}

// linkComponent links files whose targets are either linked already or among themselves.
func linkComponent(members []*unit) {
	cycles := cycles{size: len(members), paths: map[*unit]map[*unit]*unit{}}
	for _, u := range members {
		u.module.Imports = make([]*Module, len(u.targets))
		for i, target := range u.targets {
			switch {
			case target == nil:
			case target.linked.Load():
				u.module.Imports[i] = &target.module
			default:
				u.module.Diagnostics.Add(cycles.report(u, i))
			}
		}
	}
	for _, u := range members {
		u.linked.Store(true)
	}
}

// maxShownCycle is the size of the largest component whose cycles are spelt out.
const maxShownCycle = 12

// cycles describes the cycles of one component.
type cycles struct {
	size  int
	paths map[*unit]map[*unit]*unit // by start: the file before each member on a shortest path to it
}

func (c *cycles) report(u *unit, i int) *diag.Diagnostic {
	file, target := u.module.Syntax, u.targets[i]
	at := file.Source.At(file.Imports[i].PathSpan)
	if target == u {
		return diag.New(diag.ImportCircular, diag.Error, at, "the file imports itself")
	}
	const help = "move what the files share into one that imports none of them"
	if c.size > maxShownCycle {
		return diag.New(diag.ImportCircular, diag.Error, at, "import cycle: `%s` leads back here, among %s that import one another",
			target.name, diag.Plural(c.size, "file")).WithHelp(help)
	}
	var names []string
	for step, importers := u, c.pathsFrom(target); step != nil; step = importers[step] {
		names = append(names, step.name)
	}
	names = append(names, u.name)
	slices.Reverse(names)
	return diag.New(diag.ImportCircular, diag.Error, at, "import cycle: `%s`", strings.Join(names, "` → `")).WithHelp(help)
}

func (c *cycles) pathsFrom(start *unit) map[*unit]*unit {
	if importers, known := c.paths[start]; known {
		return importers
	}
	importers := map[*unit]*unit{start: nil}
	for queue := []*unit{start}; len(queue) > 0; queue = queue[1:] {
		for _, next := range queue[0].unlinkedTargets() {
			if _, seen := importers[next]; !seen {
				importers[next] = queue[0]
				queue = append(queue, next)
			}
		}
	}
	c.paths[start] = importers
	return importers
}
