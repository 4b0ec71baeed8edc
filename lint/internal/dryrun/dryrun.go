// Package dryrun dry-runs a program down every branch and through every failure policy.
//
// The first scenario of a graph runs on plain mock values. Each branch, bad hop and on_failure
// clause that a scenario passes without trying becomes a goal. A goal gets a new scenario: a copy of
// the one that found it, with a few values changed (explore.go, solve.go) or one failure injected.
// So the number of scenarios grows with the goals, not with the paths.
package dryrun

import (
	"context"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/lint/result"
)

// A suite is the dry runs of one program.
type suite struct {
	program    *check.Program
	mock       run.Mock
	routings   map[router]*flow.Routing
	tested     map[*check.Node][]string // the variables that a chain from each node may test
	reach      *flow.Reach
	loops      *flow.Loops
	sizes      map[*check.Graph]int // cache of expandedSize
	work       int                  // steps that scenarios have taken
	searchWork int                  // steps that the solver has taken

	found   diag.List
	causes  map[cause]bool
	limited bool // INPUT_LIMIT has been reported
}

// Test dry-runs each graph of a valid program that can run alone. It returns their outcomes, and
// one diagnostic for each cause of failure.
func Test(ctx context.Context, p *check.Program, estimate *budget.Estimate) ([]result.TestedGraph, diag.List) {
	s := &suite{
		program: p, mock: run.Mock{Estimate: estimate}, reach: new(flow.Reach), loops: estimate.Loops(), sizes: map[*check.Graph]int{},
		routings: map[router]*flow.Routing{}, tested: map[*check.Node][]string{}, causes: map[cause]bool{},
	}
	graphs := make([]result.TestedGraph, len(estimate.Graphs))
	for i := range estimate.Graphs {
		t := &tester{
			suite: s, graph: estimate.Graphs[i].Graph,
			workLimit: limitFor(maxWork, s.work, len(graphs)), searchLimit: limitFor(maxSearch, s.searchWork, len(graphs)),
			reached: map[goal]bool{}, plans: map[goal]int{}, visits: map[visit]int{}, routed: map[*check.Node]bool{},
		}
		t.runAll(ctx)
		graphs[i] = t.outcome(estimate.Graphs[i].Shares)
	}
	return graphs, s.found
}

// A tester is the dry runs of one graph.
type tester struct {
	*suite
	graph                  *check.Graph
	workLimit, searchLimit int

	reached map[goal]bool
	plans   map[goal]int // how many scenarios have been planned for each goal
	visits  map[visit]int
	routed  map[*check.Node]bool // nodes that have run, other than as a fallback

	current    *scenario
	chain      chain
	pending    [][]*scenario // grouped by the scenario that they vary
	scenarios  int
	failed     bool
	incomplete bool
}

// manyGoals is the most variations of one scenario that run one by one. Beyond that, variations
// that touch different nodes share a run, since a long flow would otherwise take quadratic time.
const manyGoals = 64

func (t *tester) runAll(ctx context.Context) {
	if t.expandedSize(t.graph) > run.MaxDrySteps {
		t.giveUp("a run takes more than " + diag.Thousands(run.MaxDrySteps) + " steps")
		return
	}
	first := &scenario{goals: []goal{{}}}
	for _, param := range t.graph.Params {
		if !param.IsNode() && param.Param.Default == nil {
			first.assignments = append(first.assignments, assignment{unknown{param: param}, run.MockValue(param.Name.Name, run.ParamType(param))})
		}
	}
	t.pending = [][]*scenario{{first}}
	for len(t.pending) > 0 && !t.incomplete {
		group := t.pending[0]
		t.pending = t.pending[1:]
		var alone []*scenario
		for len(group) > manyGoals && !t.incomplete {
			t.work += len(group)
			joint, members, rest := combine(group)
			t.run(ctx, joint)
			alone, group = append(alone, members...), rest
			if len(members) == 1 {
				break
			}
		}
		for _, s := range append(alone, group...) {
			if !t.reached[s.goals[0]] && !t.incomplete {
				t.run(ctx, s)
			}
		}
	}
}

func (t *tester) run(ctx context.Context, s *scenario) {
	if t.exhausted() {
		return
	}
	t.current, t.pending = s, append(t.pending, nil)
	t.scenarios++
	t.work += s.prepare(&t.mock)
	options := run.Options{
		Program: t.program, Graph: t.graph, Params: s.params, Agent: t, Memory: new(run.Scratch), Loops: t.loops, NoInputs: true,
		Observe: t.observe, Parallel: run.Sequential, MaxSteps: min(run.MaxDrySteps, max(t.workLimit-t.work, 1)), MaxRetries: run.MaxDryRetries,
	}
	if input := t.graph.Input; input != nil {
		options.Contexts = map[string]run.Object{input.Name: t.mock.Context(input)}
	}
	ran := run.Run(ctx, options)
	t.work += ran.Steps
	if ran.Err != nil {
		t.report(ran)
	}
	s.routes = nil
	t.exhausted() // a search that was cut short may have missed a goal
}

// plan queues a variation of the current scenario. A goal may be planned more than once, since the
// values that take a branch can also keep the run from reaching it.
func (t *tester) plan(g goal, assignments []assignment) {
	t.plans[g]++
	last := &t.pending[len(t.pending)-1]
	*last = append(*last, &scenario{base: t.current, goals: []goal{g}, assignments: assignments})
}

func (t *tester) observe(event run.Event) {
	switch event := event.(type) {
	case run.ChainStarted:
		if start := event.Node; start.Route != nil {
			t.chain = chain{variables: event.Variables, fingerprint: t.fingerprint(start, event.Variables)}
			t.follow(prefix{}, router{start, start})
		}
	case run.Routed:
		t.reached[goal{kind: take, node: event.Route.From, branch: event.Branch}] = true
		t.current.routes = append(t.current.routes, event)
		t.chain.hops = append(t.chain.hops, hop{router{event.Route.From, t.chain.producer}, event.Branch})
	case *run.Call:
		if t.chain.producer = event.Node; event.Attempt == 1 {
			t.planFailures(event)
		}
	}
}

func (t *tester) planFailures(call *run.Call) {
	policy := &call.Node.Decl.Failure
	if g := (goal{kind: retry, node: call.Node, replaces: call.Replaces}); policy.Retries.Value > 0 && t.plans[g] == 0 {
		t.plan(g, nil)
	}
	if g := (goal{kind: exhaust, node: call.Node, replaces: call.Replaces}); (policy.Skip || call.Node.Fallback != nil) && t.plans[g] == 0 {
		t.plan(g, nil)
	}
	// A fallback may declare the tested fields with other types, and so take other branches.
	if call.Replaces != nil {
		t.follow(prefix{hops: t.chain.hops}, router{call.Replaces, call.Node})
	} else {
		t.routed[call.Node] = true
	}
}

// Call makes the tester the agent of its scenarios.
func (t *tester) Call(_ context.Context, call *run.Call) (run.Reply, error) {
	g := goal{kind: exhaust, node: call.Node, replaces: call.Replaces}
	if !t.current.injected[g] && call.Attempt <= min(call.Node.Decl.Failure.Retries.Value, run.MaxDryRetries) {
		g.kind = retry
	}
	if t.current.injected[g] {
		t.reached[g] = true
		return run.Reply{}, errInjected
	}
	return run.Reply{Output: t.current.output(&t.mock, call.Node), Held: prompt.HasRoom(call.Node.Decl)}, nil
}

func (t *tester) outcome(shares []budget.Share) result.TestedGraph {
	source := t.program.File.Source
	tested := result.TestedGraph{
		File: source.Name, Name: strings.Clone(t.graph.Name), Line: source.Line(t.graph.Decl.Name.Start),
		Passed: !t.failed && !t.incomplete, Incomplete: t.incomplete, Scenarios: t.scenarios,
	}
	for _, node := range t.routers(shares) {
		for i := range node.Route.Branches {
			tested.Branches++
			if t.reached[goal{kind: take, node: node, branch: i}] {
				tested.BranchesCovered++
			} else if at := node.Route.Branches[i].Decl; !t.incomplete {
				tested.Uncovered = append(tested.Uncovered, result.UncoveredBranch{
					Line: source.Line(at.Start), From: strings.Clone(node.Name), To: strings.Clone(at.Target.Name),
					Impossible: t.routing(router{node, node}).Outcomes[i].Verdict.Never(),
				})
			}
		}
	}
	return tested
}

// routers returns the nodes whose routing edges count towards coverage. That leaves out a node that
// only runs as a fallback, since its answer follows the edge of the node that it replaces.
func (t *tester) routers(shares []budget.Share) (routers []*check.Node) {
	fallbacks := map[*check.Node]bool{}
	for _, share := range shares {
		fallbacks[share.Node.Fallback] = true
	}
	for _, share := range shares {
		if node := share.Node; node.Route != nil && (t.routed[node] || !fallbacks[node]) {
			routers = append(routers, node)
			for _, branch := range node.Route.Branches {
				delete(fallbacks, branch.Target)
			}
		}
	}
	return routers
}

func (s *suite) routing(at router) *flow.Routing {
	switch {
	case s.routings[at] != nil:
	case at.producer == at.node:
		s.routings[at] = flow.Outcomes(at.node.Route)
	default:
		s.routings[at] = flow.FallbackOutcomes(at.node.Route, at.producer)
	}
	return s.routings[at]
}
