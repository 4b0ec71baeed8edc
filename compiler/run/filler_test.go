package run_test

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A filler is an agent that spends all that it may. It fills every size to the last byte, passes
// every filter and uses every retry. Its bill comes from the prompts that it is given, and it knows
// nothing of the estimate.
type filler struct {
	*rand.Rand
	filters map[string][]*syntax.Condition // by the field that they test
	loops   map[string]int                 // the greatest max_iterations, by the field that is iterated
	answers map[[2]*check.Node]run.Object  // by the node and the one that it replaces; nil if it fails
	bills   []budget.Tokens                // one for each call
}

var declaredName = regexp.MustCompile(`\b(M|(N|Out|C|item|outeritem)\d+)\b`)

// withLongNames changes a random program. Short names are measured as longer than they are, which
// would hide a small error elsewhere.
func withLongNames(source string) string {
	return declaredName.ReplaceAllString(source, "${0}_"+strings.Repeat("x", 30))
}

var errRefused = run.Misfit(strings.Repeat(`"wrong" `, 100))

func newFiller(p *check.Program, seed uint64) *filler {
	f := &filler{Rand: rand.New(rand.NewPCG(seed, 0)), filters: map[string][]*syntax.Condition{}, loops: map[string]int{}, answers: map[[2]*check.Node]run.Object{}}
	for _, edge := range p.Edges {
		for _, transform := range edge.Transforms {
			if where := transform.Where; where != nil {
				f.filters[where.Name.Name] = append(f.filters[where.Name.Name], where)
			}
		}
	}
	for _, graph := range p.Graphs {
		for step := range check.Walk(graph.Steps) {
			if loop := step.Decl.Loop; loop != nil {
				f.loops[loop.Field.Name] = max(f.loops[loop.Field.Name], int(loop.Max.Value))
			}
		}
	}
	return f
}

// options returns those of a run in which every context is full.
func (f *filler) options(p *check.Program, graph *check.Graph, memory run.Memory) run.Options {
	options := run.Options{Program: p, Graph: graph, Agent: f, Memory: memory, Parallel: run.Sequential, MaxSteps: 300, Contexts: map[string]run.Object{}}
	for _, context := range p.Contexts {
		options.Contexts[context.Name] = f.store(context)
	}
	if nodes := flow.InputNodes(graph); len(nodes) > 0 {
		least := slices.MinFunc(nodes, func(a, b *check.Node) int { return int(a.Decl.In.Value - b.Decl.In.Value) })
		options.Input = run.Object{"q": f.text(4*int(least.Decl.In.Value) - len(`{"q":}`))}
	}
	return options
}

func (f *filler) store(store *check.Store) run.Object {
	return f.object(&store.Decl.Fields, 4*int(store.Decl.MaxTokens.Value), nil)
}

func (f *filler) fullMemory(p *check.Program) *run.Scratch {
	stored := map[string]run.Object{}
	for _, memory := range p.Memories {
		stored[memory.Name] = f.store(memory)
	}
	return &run.Scratch{Stored: func(name string) (run.Object, error) { return stored[name], nil }}
}

// bill charges for all that a call sends, for what the client may add, and for the whole output budget.
func bill(call *run.Call) budget.Tokens {
	node := call.Node
	sent := len(prompt.System(node)) + len(prompt.Schema(&node.Decl.Fields)) + len(call.Message())
	return budget.Tokens((sent+3)/4+prompt.Allowance) + budget.Tokens(node.Decl.Out.Value)
}

func (f *filler) Call(_ context.Context, call *run.Call) (run.Reply, error) {
	node := call.Node
	f.bills = append(f.bills, bill(call))

	key := [2]*check.Node{node, call.Replaces}
	if _, decided := f.answers[key]; !decided {
		f.answers[key] = f.answer(node, call.Replaces)
	}
	if call.Attempt <= node.Decl.Failure.Retries.Value || f.answers[key] == nil {
		return run.Reply{}, errRefused
	}
	return run.Reply{Output: f.answers[key]}, nil
}

func (f *filler) spent() (total budget.Tokens) {
	for _, tokens := range f.bills {
		total += tokens
	}
	return total
}

// answer returns a full answer that takes a random branch, or nil for a node that keeps failing.
func (f *filler) answer(node, replaces *check.Node) run.Object {
	if node.Fallback != nil && f.IntN(4) > 0 || node.Decl.Failure.Skip && f.IntN(8) == 0 {
		return nil
	}
	route, fixed := node.Route, run.Object{}
	if replaces != nil {
		route = replaces.Route
	}
	if route != nil {
		if routing, branch := flow.Outcomes(route), f.IntN(len(route.Branches)); !routing.Outcomes[branch].Verdict.Never() {
			for _, setting := range routing.Settings(branch) {
				if t := node.Decl.Fields.TypeOf(setting.Name); t != nil && run.Fits(setting.Value, t) {
					fixed[setting.Name] = setting.Value
				}
			}
		}
	}
	// What is not declared must not reach any reader.
	return withUndeclared(f.object(&node.Decl.Fields, 4*int(node.Decl.Out.Value), fixed), &node.Decl.Fields)
}

func withUndeclared(object run.Object, fields *syntax.Fields) run.Object {
	object = run.With(object, "undeclared", strings.Repeat("x", 4000))
	for _, field := range fields.List {
		if inner, isObject := object[field.Name.Name].(run.Object); isObject && field.Type.Base().Kind == syntax.StructType {
			object[field.Name.Name] = withUndeclared(inner, &field.Type.Base().Fields)
		}
	}
	return object
}

func bytesOf(value any) int { return len(run.JSON(value)) }

// object starts from the least values, and lets the fields take what room is left in a random order.
// So the first that is unbounded gets all of it.
func (f *filler) object(fields *syntax.Fields, room int, fixed run.Object) run.Object {
	object := run.Object{}
	for _, field := range fields.List {
		value, isFixed := fixed[field.Name.Name]
		if !isFixed {
			value = f.value(field.Name.Name, field.Type, 0)
		}
		object[field.Name.Name] = value
	}
	room -= bytesOf(object)
	order := f.Perm(len(fields.List))
	grow := func(field *syntax.Field, most int) {
		name := field.Name.Name
		if _, isFixed := fixed[name]; !isFixed && room > 0 {
			before := bytesOf(object[name])
			if value := f.value(name, field.Type, before+min(room, most)); bytesOf(value) > before {
				object[name], room = value, room-(bytesOf(value)-before)
			}
		}
	}
	for _, i := range order { // but first, each loop gets all its items
		if field := &fields.List[i]; f.loops[field.Name.Name] > 0 {
			grow(field, f.loops[field.Name.Name]*(f.least(field.Type.Base().Elem)+1))
		}
	}
	for _, i := range order {
		grow(&fields.List[i], room)
	}
	return object
}

func (f *filler) least(t *syntax.Type) int { return bytesOf(f.value("", t, 0)) }

// value returns the largest value that it can make in room bytes, or else the least of its type.
func (f *filler) value(name string, t *syntax.Type, room int) any {
	if t == nil {
		return f.text(room)
	}
	switch t.Kind {
	case syntax.OptionalType:
		if value := f.value(name, t.Elem, room); bytesOf(value) <= max(room, len("null")) {
			return value
		}
		return nil
	case syntax.BoundedType:
		return f.value(name, t.Elem, min(room, 4*int(t.Limit)))
	case syntax.StructType:
		return f.object(&t.Fields, room, nil)
	case syntax.ListType:
		return f.elements(t.Elem, max(f.loops[name], 1+f.IntN(3)), room-len("[]")+1, len(","))
	case syntax.MapType:
		entries := run.Object{}
		for i, value := range f.elements(t.Elem, 1, room-len("{}")+1, len(`"1000":,`)) {
			if keys := t.Key.Base().Values; keys == nil {
				entries[strconv.Itoa(1000+i)] = value
			} else if i < len(keys) && bytesOf(run.With(entries, keys[i].Name, value)) <= room {
				entries[keys[i].Name] = value
			}
		}
		return entries
	}
	if t.IsString() {
		return f.text(room)
	}
	return f.scalar(name, t, room)
}

// elements makes count elements, of equal size or with one that takes all, and more while there is room.
func (f *filler) elements(t *syntax.Type, count, room, overhead int) []any {
	list, equal := []any{}, f.IntN(2) == 0
	if room <= overhead {
		return list
	}
	for least := f.least(t) + overhead; room >= least; count = max(count-1, 1) {
		share := room - (count-1)*least
		if equal {
			share = room / count
		}
		element := f.value("", t, share-overhead)
		list, room = append(list, element), room-bytesOf(element)-overhead
	}
	return list
}

// text has characters that take one, two and six bytes of JSON.
func (f *filler) text(room int) string {
	unit := [...]string{"x", "é", `"`, "<", "\u2028", "\x01"}[f.IntN(6)]
	room, size := max(room-len(`""`), 0), bytesOf(unit)-len(`""`)
	return strings.Repeat(unit, room/size) + strings.Repeat("x", room%size)
}

// scalar returns the longest value that has room, among those that pass the filters if any does.
func (f *filler) scalar(name string, t *syntax.Type, room int) any {
	values := []any{json.Number("1000000000000000000000001"), json.Number("0.12345678901234567890123"), 1.0, 0.0, false, true}
	if t.Range != nil {
		values = append(values, t.Range.Min, t.Range.Max)
	}
	for _, value := range t.Values {
		values = append(values, value.Name)
	}
	values = slices.DeleteFunc(values, func(value any) bool { return !run.Fits(value, t) })
	if passing := slices.DeleteFunc(slices.Clone(values), func(value any) bool {
		return slices.ContainsFunc(f.filters[name], func(where *syntax.Condition) bool { return !flow.Holds(where, value, t) })
	}); len(passing) > 0 {
		values = passing
	}
	slices.SortStableFunc(values, func(a, b any) int { return bytesOf(b) - bytesOf(a) })
	if i := slices.IndexFunc(values, func(value any) bool { return bytesOf(value) <= room }); i >= 0 {
		return values[i]
	}
	return values[len(values)-1]
}
