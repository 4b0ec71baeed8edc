package dryrun

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
)

// A router is a node with a routing edge, and the producer of the output that the edge tests:
// the node itself, or one of its fallbacks.
type router struct{ node, producer *check.Node }

// A hop is one way out of a routing edge.
type hop struct {
	router
	branch int
}

// A prefix is the first hops of a chain, with values that make a run take them.
type prefix struct {
	hops        []hop
	assignments []assignment
	needsSolver bool // a hop tests a variable, which later hops may test too
}

// A visit is a router at some depth of a chain. What can follow it rarely depends on the path to it, so
// each visit is explored a few times at most, and not once for each path.
type visit struct {
	router
	depth     int
	variables string
}

const (
	triesPerGoal = 4
	// prefixesPerVisit applies to prefixes that test variables. Without variables, one is enough.
	prefixesPerVisit = 16
)

// A chain is the state of the routing chain that is running.
type chain struct {
	hops        []hop       // so far
	producer    *check.Node // of the latest call
	variables   run.Variables
	fingerprint string
}

// follow plans scenarios for the goals along every chain that goes on from a prefix.
func (t *tester) follow(from prefix, at router) {
	node, here := at.node, visit{at, len(from.hops), t.chain.fingerprint}
	if node.Route == nil || t.visits[here] >= prefixesPerVisit {
		return
	}
	if t.visits[here]++; !from.needsSolver {
		t.visits[here] = prefixesPerVisit
	}
	for i, outcome := range t.routing(at).Outcomes {
		if t.work++; t.exhausted() {
			return
		}
		var target *check.Node
		if i < len(node.Route.Branches) {
			target = node.Route.Branches[i].Target
		}
		g := goal{kind: take, node: node, branch: i}
		if target != nil && (target == node || len(from.hops) == flow.MaxHops ||
			slices.ContainsFunc(from.hops, func(h hop) bool { return h.node == target })) {
			g.kind, target = badHop, nil
		}
		wanted := !t.reached[g] && t.plans[g] < triesPerGoal
		if outcome.Verdict.Never() || !wanted && (target == nil || target.Route == nil) {
			continue
		}
		longer, possible := t.extend(from, hop{at, i})
		if possible && wanted {
			t.plan(g, longer.assignments)
		}
		if possible && target != nil {
			t.follow(longer, router{target, target})
		}
	}
}

// extend finds values that take the hops of a prefix and then one more.
func (t *tester) extend(from prefix, next hop) (prefix, bool) {
	routing := t.routing(next.router)
	uncertain := routing.Outcomes[next.branch].Verdict == flow.Uncertain
	longer := prefix{append(slices.Clip(from.hops), next), slices.Clip(from.assignments), from.needsSolver || uncertain}
	for _, wanted := range routing.Settings(next.branch) {
		t.work++
		declared := next.producer.Decl.Fields.TypeOf(wanted.Name)
		if t.chain.variables[wanted.Name] != nil || declared == nil {
			continue
		}
		if wanted.Value == (flow.Composite{}) {
			wanted.Value = t.mock.Output(next.producer)[wanted.Name]
		}
		if run.Fits(wanted.Value, declared) {
			longer.assignments = append(longer.assignments, assignment{unknown{node: next.producer, path: []string{wanted.Name}}, wanted.Value})
		}
	}
	if !longer.needsSolver {
		return longer, true
	}
	solver := solver{tester: t, prefix: longer, until: t.searchLimit}
	assignments, solved := solver.solve()
	return prefix{longer.hops, assignments, true}, solved
}

// fingerprint describes the value and the origin of each variable that a chain may test. A chain is explored
// once for each fingerprint.
func (t *tester) fingerprint(start *check.Node, variables run.Variables) string {
	if len(variables) == 0 {
		return ""
	}
	var text strings.Builder
	var describe func(v *run.Variable)
	parts := 0
	describe = func(v *run.Variable) {
		const mostParts = 64
		if parts++; v == nil || parts > mostParts {
			return
		}
		fmt.Fprintf(&text, "(%p %p %s", v.Expr, v.Producer, v.ItemOf)
		for _, name := range slices.Sorted(maps.Keys(v.Uses)) {
			describe(v.Uses[name])
		}
		text.WriteByte(')')
	}
	for _, name := range t.testedFrom(start) {
		if v := variables[name]; v != nil {
			text.WriteString(name + "=" + run.Brief(v.Value))
			describe(v)
		}
		parts++
	}
	t.work += parts
	return text.String()
}

// testedFrom returns the names of the variables that a chain from a node may test.
func (s *suite) testedFrom(start *check.Node) []string {
	names, known := s.tested[start]
	if known {
		return names
	}
	s.reach.Reset()
	s.reach.Start(start)
	for _, node := range s.reach.Nodes {
		if node.Route == nil {
			continue
		}
		s.work += 1 + len(node.Route.Branches)/run.PartsPerStep
		for _, branch := range node.Route.Branches {
			if len(branch.Vars) > 0 {
				names = append(names, branch.Decl.When.Name.Name)
			}
		}
	}
	s.tested[start] = sorted.Set(names)
	return s.tested[start]
}
