package rules

import "github.com/graft-lang/graft-action/compiler/check"

// feasible counts every written branch, and no run in which none matches.
func (p *pass) feasible(route *check.Route, way int) bool { return way < len(route.Branches) }
