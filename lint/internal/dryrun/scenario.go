package dryrun

import (
	"errors"
	"maps"
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/run"
)

var errInjected = errors.New("injected failure")

type goalKind uint8

const (
	take    goalKind = iota // take a branch, or match none
	badHop                  // take a branch that closes a cycle or is an 11th hop
	retry                   // fail until the last retry
	exhaust                 // fail every time, so that the fallback or the skip applies
)

// A goal is something that some scenario should do.
type goal struct {
	kind     goalKind
	node     *check.Node
	branch   int         // take and badHop: as in run.Routed
	replaces *check.Node // retry and exhaust: as in run.Call
}

// An unknown is a variable of the solver: a part of a node's output, or a parameter.
type unknown struct {
	node  *check.Node
	param *check.Var
	path  []string // of fields, and eachItem
}

// eachItem in a path stands for all the items of a list.
const eachItem = "[]"

type assignment struct {
	unknown
	value any
}

// replaced returns a copy of whole with value at the end of a path.
func replaced(whole any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	if list, isList := whole.([]any); isList && path[0] == eachItem {
		items := make([]any, len(list))
		for i := range items {
			items[i] = replaced(list[i], path[1:], value)
		}
		return items
	}
	if object, isObject := whole.(run.Object); isObject {
		return run.With(object, path[0], replaced(object[path[0]], path[1:], value))
	}
	return whole
}

// A scenario is one dry run: another scenario with some changes.
type scenario struct {
	base        *scenario
	goals       []goal // one, unless it combines several scenarios
	assignments []assignment

	// Set by prepare: its own changes on top of those of its bases.
	outputs  map[*check.Node]run.Object
	params   map[string]any
	injected map[goal]bool

	routes []run.Routed // while it runs
}

// prepare applies the scenario's changes to its base, and returns the work that took.
func (s *scenario) prepare(mock *run.Mock) int {
	s.outputs, s.params, s.injected = map[*check.Node]run.Object{}, map[string]any{}, map[goal]bool{}
	if s.base != nil {
		maps.Copy(s.outputs, s.base.outputs)
		maps.Copy(s.params, s.base.params)
		maps.Copy(s.injected, s.base.injected)
	}
	for _, change := range s.assignments {
		if change.param != nil {
			s.params[change.param.Name.Name] = change.value
			continue
		}
		// A value that fits its own type may still make a TokenBounded around it too large.
		output, field := replaced(s.output(mock, change.node), change.path, change.value).(run.Object), change.path[0]
		if run.Fits(output[field], change.node.Decl.Fields.TypeOf(field)) {
			s.outputs[change.node] = output
		}
	}
	for _, g := range s.goals {
		if g.kind == retry || g.kind == exhaust {
			s.injected[g] = true
		}
	}
	return len(s.assignments) + (len(s.outputs)+len(s.injected))/run.PartsPerStep
}

func (s *scenario) output(mock *run.Mock, node *check.Node) run.Object {
	if output := s.outputs[node]; output != nil {
		return output
	}
	return mock.Output(node)
}

// combine merges variations of one scenario. Those that touch a node or a parameter that an
// earlier one touched are returned as rest.
func combine(group []*scenario) (joint *scenario, members, rest []*scenario) {
	joint = &scenario{base: group[0].base}
	taken := map[any]bool{}
	for _, s := range group {
		touched := []any{s.goals[0].node}
		for _, change := range s.assignments {
			if change.param != nil {
				touched = append(touched, change.param)
			} else {
				touched = append(touched, change.node)
			}
		}
		if slices.ContainsFunc(touched, func(part any) bool { return taken[part] }) {
			rest = append(rest, s)
			continue
		}
		for _, part := range touched {
			taken[part] = true
		}
		members = append(members, s)
		joint.assignments, joint.goals = append(joint.assignments, s.assignments...), append(joint.goals, s.goals...)
	}
	return joint, members, rest
}
