package dryrun

// A condition on a variable is steered through whatever the variable was computed from. The
// solver works backwards from the values that the conditions want, to a few candidates for each
// knob (wishes.go). It then tries combinations of those, fewest changes first, by computing the
// variables forwards again. Guessing may miss a way to take a branch, but never invents one.

import (
	"math"
	"slices"

	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

const (
	maxTrials = 500
	maxWishes = 500
	// fewBranches is up to how many branches of an edge all suggest values, not only the one wanted.
	fewBranches = 16
	// Trying combinations may take one part in this many of the search that is left, so that goals
	// which cannot be met leave some for the others.
	searchParts = 64
)

type solver struct {
	*tester
	trail trail

	before         *world // under the settings of the trail alone
	choices        []choice
	wishes, trials int
	until          int // it gives up when the suite has searched this much
}

// A choice is a knob with the values to try for it, the most promising first.
type choice struct {
	knob
	values []any
}

// solve returns settings under which every hop of the trail is taken.
func (s *solver) solve() ([]setting, bool) {
	settings := slices.Clip(s.trail.settings)
	if s.searched > s.until || s.contradicts() {
		return nil, false
	}
	if s.holds(settings) {
		return settings, true
	}
	for _, h := range slices.Backward(s.trail.hops) {
		s.wishFor(h)
	}
	firstChoices := settings
	for _, c := range s.choices {
		firstChoices = append(firstChoices, setting{c.knob, c.values[0]})
	}
	if s.holds(firstChoices) {
		return firstChoices, true
	}
	s.until = s.searched + (s.until-s.searched)/searchParts
	for changes := 1; changes <= len(s.choices) && s.trials < maxTrials; changes++ {
		if found := s.search(settings, s.choices, changes); found != nil {
			return found, true
		}
	}
	return nil, false
}

// contradicts reports whether the trail wants of some variable what no value can give, as with
// `v < 3` and then `v > 5`. That is far quicker to see than for a search to fail.
func (s *solver) contradicts() bool {
	type demand struct {
		when  *syntax.Condition
		holds bool
	}
	demands := map[string][]demand{}
	for _, h := range s.trail.hops {
		branches := h.node.Route.Branches
		if len(branches) > fewBranches {
			continue
		}
		if h.branch < len(branches) && branches[h.branch].Decl.When != nil {
			branches = branches[:h.branch+1]
		}
		s.searched += 1 + len(branches)/partsPerStep
		for i, branch := range branches {
			if when := branch.Decl.When; when != nil && s.chain.variables[when.Name.Name] != nil {
				demands[when.Name.Name] = append(demands[when.Name.Name], demand{when, i == h.branch})
			}
		}
	}
	for _, all := range demands {
		possible := func(value any) bool {
			return !slices.ContainsFunc(all, func(d demand) bool { return flow.Holds(d.when, value, nil) != d.holds })
		}
		// A value that meets all is null, or one of the literals, or right beside one.
		if !possible(nil) && !slices.ContainsFunc(all, func(d demand) bool {
			literal := flow.Literal(&d.when.Value)
			n, isNumber := flow.Number(literal)
			return possible(literal) || isNumber && (possible(math.Nextafter(n, math.Inf(1))) || possible(math.Nextafter(n, math.Inf(-1))))
		}) {
			return true
		}
	}
	return false
}

// search tries every way to turn a number of knobs.
func (s *solver) search(settings []setting, choices []choice, changes int) []setting {
	if changes == 0 {
		if s.holds(settings) {
			return settings
		}
		return nil
	}
	for i, c := range choices[:len(choices)-changes+1] {
		for _, value := range c.values {
			if s.trials >= maxTrials {
				return nil
			}
			if found := s.search(append(slices.Clip(settings), setting{c.knob, value}), choices[i+1:], changes-1); found != nil {
				return found
			}
		}
	}
	return nil
}

// wishFor collects candidates for the names that a hop's conditions test.
func (s *solver) wishFor(h hop) {
	wish := func(name string, value any) {
		if v := s.chain.variables[name]; v != nil {
			s.wishVariable(v, nil, value)
		} else if slices.Contains(s.testedFrom(s.trail.hops[0].node), name) {
			// It is a variable at other steps, so the trail's settings do not know its type.
			s.offer(knob{node: h.producer, path: []string{name}}, value)
		}
	}
	route := h.node.Route
	for _, wanted := range s.routing(h.exit).Settings(h.branch) {
		wish(wanted.Name, wanted.Value)
	}
	for i := range route.Branches {
		if when := route.Branches[i].Decl.When; when != nil && (i == h.branch || len(route.Branches) <= fewBranches) {
			for _, value := range near(flow.Literal(&when.Value)) {
				wish(when.Name.Name, value)
			}
		}
	}
}

// holds reports whether the trail is followed under some settings.
func (s *solver) holds(settings []setting) bool {
	if s.trials++; s.searched > s.until {
		s.trials = maxTrials
		return false
	}
	w := s.world(settings)
	variables := run.Variables{}
	for _, name := range s.testedFrom(s.trail.hops[0].node) {
		if v := s.chain.variables[name]; v != nil {
			variables[name] = &run.Variable{Value: w.value(v)}
		}
	}
	for _, h := range s.trail.hops {
		s.searched += 1 + len(h.node.Route.Branches)/partsPerStep
		output := w.value(&run.Variable{Value: s.current.output(&s.mock, h.producer), Producer: h.producer})
		if run.Choose(h.node.Route, output.(run.Object), variables) != h.branch {
			return false
		}
	}
	return true
}

// A world computes what the variables would be under other settings.
type world struct {
	*suite
	settings []setting
	values   map[*run.Variable]any
}

func (s *solver) world(settings []setting) *world {
	return &world{s.suite, settings, map[*run.Variable]any{}}
}

func (w *world) value(v *run.Variable) any {
	value, known := w.values[v]
	if known {
		return value
	}
	if value = v.Value; v.Expr != nil {
		value = w.evaluate(v.Expr, v.Uses)
	}
	for _, change := range w.settings {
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
	w.values[v] = value
	return value
}

func (w *world) evaluate(e *syntax.Expr, uses run.Variables) any {
	evaluator := run.Evaluator{Lookup: func(name string) any { return w.value(uses[name]) }}
	value := evaluator.Evaluate(e)
	w.searched += 1 + evaluator.Steps(e)
	return value
}
