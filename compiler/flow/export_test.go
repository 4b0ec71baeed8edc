package flow

import "github.com/graft-lang/graft-action/compiler/check"

// FollowWithShortcuts is Follow as it behaves once a walk has proved long.
func FollowWithShortcuts(p *check.Program, routing func(*check.Node) *Routing) Trace {
	return follow(p, routing, reserveWork)
}
