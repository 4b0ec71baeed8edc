package dryrun

// The solver finds node outputs and parameters under which conditions on variables hold. For
// `let v = A.n * 2` and `when v > 10`, it works backwards from v = 11 to candidates for the unknown
// A.n (constraints.go). It then tries combinations of candidates, fewest changes first, and
// evaluates the variables again for each. It may miss a solution, but never reports a wrong one.

import (
	"math"
	"slices"

	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

const (
	maxTrials      = 500
	maxConstraints = 500
	// fewBranches is the most branches that an edge may have for all their literals to be candidates.
	fewBranches = 16
	// One goal may spend 1/searchParts of the remaining search on combinations, so that impossible
	// goals leave some for the others.
	searchParts = 64
)

type solver struct {
	*tester
	prefix prefix

	before              *state // under the assignments of the prefix alone
	domains             []domain
	constraints, trials int
	until               int // the searchWork at which it gives up
}

// A domain is an unknown with the values to try for it, the most promising first.
type domain struct {
	unknown
	values []any
}

// solve returns assignments under which every hop of the prefix is taken.
func (s *solver) solve() ([]assignment, bool) {
	assignments := slices.Clip(s.prefix.assignments)
	if s.searchWork > s.until || s.contradicts() {
		return nil, false
	}
	if s.holds(assignments) {
		return assignments, true
	}
	s.before = &state{s.suite, assignments, map[*run.Variable]any{}}
	for _, h := range slices.Backward(s.prefix.hops) {
		s.constrainHop(h)
	}
	likeliest := assignments
	for _, c := range s.domains {
		likeliest = append(likeliest, assignment{c.unknown, c.values[0]})
	}
	if s.holds(likeliest) {
		return likeliest, true
	}
	s.until = s.searchWork + (s.until-s.searchWork)/searchParts
	for changes := 1; changes <= len(s.domains) && s.trials < maxTrials; changes++ {
		if found := s.search(assignments, s.domains, changes); found != nil {
			return found, true
		}
	}
	return nil, false
}

// contradicts reports whether the conditions on one variable exclude each other, as `v < 3` and
// `v > 5` do. Seeing that is far quicker than a search that fails.
func (s *solver) contradicts() bool {
	type constraint struct {
		when  *syntax.Condition
		holds bool
	}
	byVariable := map[string][]constraint{}
	for _, h := range s.prefix.hops {
		branches := h.node.Route.Branches
		if len(branches) > fewBranches {
			continue
		}
		if h.branch < len(branches) && branches[h.branch].Decl.When != nil {
			branches = branches[:h.branch+1]
		}
		s.searchWork += 1 + len(branches)/run.PartsPerStep
		for i, branch := range branches {
			if when := branch.Decl.When; when != nil && s.chain.variables[when.Name.Name] != nil {
				byVariable[when.Name.Name] = append(byVariable[when.Name.Name], constraint{when, i == h.branch})
			}
		}
	}
	for _, all := range byVariable {
		possible := func(value any) bool {
			return !slices.ContainsFunc(all, func(d constraint) bool { return flow.Holds(d.when, value, nil) != d.holds })
		}
		// It is enough to try null, each literal and the numbers next to it: if any value meets all the
		// conditions, one of these does.
		if !possible(nil) && !slices.ContainsFunc(all, func(d constraint) bool {
			literal := flow.Literal(&d.when.Value)
			n, isNumber := flow.Number(literal)
			return possible(literal) || isNumber && (possible(math.Nextafter(n, math.Inf(1))) || possible(math.Nextafter(n, math.Inf(-1))))
		}) {
			return true
		}
	}
	return false
}

// search tries every way to change that many unknowns.
func (s *solver) search(assignments []assignment, domains []domain, changes int) []assignment {
	if changes == 0 {
		if s.holds(assignments) {
			return assignments
		}
		return nil
	}
	for i, c := range domains[:len(domains)-changes+1] {
		for _, value := range c.values {
			if s.trials >= maxTrials {
				return nil
			}
			if found := s.search(append(slices.Clip(assignments), assignment{c.unknown, value}), domains[i+1:], changes-1); found != nil {
				return found
			}
		}
	}
	return nil
}

// constrainHop collects candidates for the names that a hop's conditions test.
func (s *solver) constrainHop(h hop) {
	constrain := func(name string, value any) {
		if v := s.chain.variables[name]; v != nil {
			s.constrainVariable(v, nil, value)
		} else if slices.Contains(s.testedFrom(s.prefix.hops[0].node), name) {
			// Here it is a field, but elsewhere a variable, so extend has not assigned it.
			s.addCandidates(unknown{node: h.producer, path: []string{name}}, value)
		}
	}
	route := h.node.Route
	for _, wanted := range s.routing(h.router).Settings(h.branch) {
		constrain(wanted.Name, wanted.Value)
	}
	for i := range route.Branches {
		if when := route.Branches[i].Decl.When; when != nil && (i == h.branch || len(route.Branches) <= fewBranches) {
			for _, value := range near(flow.Literal(&when.Value)) {
				constrain(when.Name.Name, value)
			}
		}
	}
}

// holds reports whether a run takes every hop of the prefix under some assignments.
func (s *solver) holds(assignments []assignment) bool {
	if s.trials++; s.searchWork > s.until {
		s.trials = maxTrials
		return false
	}
	st := &state{s.suite, assignments, map[*run.Variable]any{}}
	variables := run.Variables{}
	for _, name := range s.testedFrom(s.prefix.hops[0].node) {
		if v := s.chain.variables[name]; v != nil {
			variables[name] = &run.Variable{Value: st.value(v)}
		}
	}
	for _, h := range s.prefix.hops {
		s.searchWork += 1 + len(h.node.Route.Branches)/run.PartsPerStep
		output := st.value(&run.Variable{Value: s.current.output(&s.mock, h.producer), Producer: h.producer})
		if run.Choose(h.node.Route, output.(run.Object), variables) != h.branch {
			return false
		}
	}
	return true
}

// A state evaluates variables again, under other assignments.
type state struct {
	*suite
	assignments []assignment
	values      map[*run.Variable]any
}

func (st *state) value(v *run.Variable) any {
	value, known := st.values[v]
	if known {
		return value
	}
	if value = v.Value; v.Expr != nil {
		value = st.evaluate(v.Expr, v.Uses)
	}
	for _, change := range st.assignments {
		switch {
		case v.Param != nil && v.Param == change.param:
			value = change.value
		case v.Producer == nil || v.Producer != change.node:
		case v.ItemOf == "":
			value = replaced(value, change.path, change.value)
		case len(change.path) > 1 && change.path[0] == v.ItemOf:
			value = replaced(value, change.path[2:], change.value)
		}
	}
	st.values[v] = value
	return value
}

func (st *state) evaluate(e *syntax.Expr, uses run.Variables) any {
	evaluator := run.Evaluator{Lookup: func(name string) any { return st.value(uses[name]) }}
	value := evaluator.Evaluate(e)
	st.searchWork += 1 + evaluator.Steps(e)
	return value
}
