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

// An exit is a node's routing edge, with whose output it tests: the node's own or a fallback's.
type exit struct{ node, producer *check.Node }

// A hop is one way out of a routing edge.
type hop struct {
	exit
	branch int
}

// A trail is the beginning of a chain, with values that lead along it.
type trail struct {
	hops     []hop
	settings []setting
	searched bool // a hop depends on a variable, so later hops may be at odds with it
}

// A visit is a node at some depth of a chain. What can follow depends on little else, so the
// search for goals need not enumerate paths.
type visit struct {
	exit
	depth     int
	variables string
}

const (
	triesPerGoal = 4
	// trailsPerVisit is how many trails that constrain variables are followed through one visit.
	trailsPerVisit = 16
)

// A chain is the one that the current scenario is in.
type chain struct {
	hops        []hop       // so far
	producer    *check.Node // of the latest call
	variables   run.Variables
	fingerprint string
}

// explore plans scenarios for the goals along the chains that can begin with a node.
func (t *tester) explore(start *check.Node, variables run.Variables) {
	if start.Route != nil {
		t.chain = chain{variables: variables, fingerprint: t.fingerprint(start, variables)}
		t.follow(trail{}, exit{start, start})
	}
}

// exploreFallback plans scenarios for the rest of the current chain. A fallback may declare the
// tested fields otherwise than the node that it replaces, and so lead elsewhere.
func (t *tester) exploreFallback(call *run.Call) {
	if call.Replaces != nil {
		t.follow(trail{hops: t.chain.hops}, exit{call.Replaces, call.Node})
	}
}

func (t *tester) follow(from trail, at exit) {
	node, here := at.node, visit{at, len(from.hops), t.chain.fingerprint}
	if node.Route == nil || t.visits[here] >= trailsPerVisit {
		return
	}
	if t.visits[here]++; !from.searched {
		t.visits[here] = trailsPerVisit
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
			g.kind, target = misstep, nil
		}
		wanted := !t.met[g] && t.plans[g] < triesPerGoal
		if outcome.Verdict.Never() || !wanted && (target == nil || target.Route == nil) {
			continue
		}
		longer, possible := t.extend(from, hop{at, i})
		if possible && wanted {
			t.plan(g, longer.settings)
		}
		if possible && target != nil {
			t.follow(longer, exit{target, target})
		}
	}
}

// extend finds values that lead along a trail and then take one more hop.
func (t *tester) extend(from trail, next hop) (trail, bool) {
	routing := t.routing(next.exit)
	longer := trail{append(slices.Clip(from.hops), next), slices.Clip(from.settings), from.searched}
	longer.searched = longer.searched || routing.Outcomes[next.branch].Verdict == flow.Uncertain
	for _, wish := range routing.Settings(next.branch) {
		t.work++
		declared := next.producer.Decl.Fields.TypeOf(wish.Name)
		if t.chain.variables[wish.Name] != nil || declared == nil {
			continue
		}
		if wish.Value == (flow.Composite{}) {
			wish.Value = t.mock.Output(next.producer)[wish.Name]
		}
		if run.Fits(wish.Value, declared) {
			longer.settings = append(longer.settings, setting{knob{node: next.producer, path: []string{wish.Name}}, wish.Value})
		}
	}
	if !longer.searched {
		return longer, true
	}
	solver := solver{tester: t, trail: longer, until: t.searchLimit}
	settings, solved := solver.solve()
	longer.settings = settings
	return longer, solved
}

// fingerprint describes the variables that a chain may test, so that it is explored again where
// they have other values or come from elsewhere.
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
		s.work += 1 + len(node.Route.Branches)/partsPerStep
		for _, branch := range node.Route.Branches {
			if len(branch.Vars) > 0 {
				names = append(names, branch.Decl.When.Name.Name)
			}
		}
	}
	s.tested[start] = sorted.Set(names)
	return s.tested[start]
}
