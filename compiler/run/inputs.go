package run

import (
	"cmp"
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// An Input is what a node is given for one of its reads.
type Input struct {
	Read  *syntax.Read
	Store *check.Store // the context or memory that supplies it; nil for an output
	// Value is an Object with the fields that are read, a list of those for a collected output, or nil
	// if Absent.
	Value any
	// Absent is set for a context that nobody gave, and for an output that was not produced.
	Absent bool
}

// A source is one value that a call is given, however many reads and names lead to it.
type source struct {
	names []string
	reads []*syntax.Read
	store *check.Store

	isList     bool
	deliveries []delivery // of an output: one, or one for each element of its list

	objects []Object // after the edges' transforms; empty if the value is absent
	// If reads name fields that loops iterate, current is the output with the current item in each.
	iterated  []string
	current   Object
	currentAt int // its index in deliveries
}

// A delivery is an output with the edge that takes it to the reader, if there is one.
type delivery struct {
	*output
	edge *check.Edge
}

func (d delivery) same(e delivery) bool { return d.answer == e.answer && d.edge == e.edge }

// gather fills in what a call is given.
func (t *thread) gather(call *Call) error {
	if t.NoInputs {
		return nil
	}
	node := call.Node
	byName, byAnswer := map[*check.Symbol]*source{}, map[*Record][]*source{}
	for _, read := range node.Reads {
		s := byName[read.Symbol]
		if s == nil {
			s = t.sourceOf(read, node, byAnswer)
			if byName[read.Symbol] = s; len(s.names) == 0 {
				call.sources = append(call.sources, s)
			}
			s.names = append(s.names, read.Decl.Name.Name)
		}
		s.reads = append(s.reads, read.Decl)
	}
	for _, loop := range call.Iterations {
		call.items = append(call.items, loop.Item)
	}
	for _, s := range call.sources {
		if err := t.fill(s, call); err != nil {
			return err
		}
	}
	for _, read := range node.Reads {
		s := byName[read.Symbol]
		call.Inputs = append(call.Inputs, Input{read.Decl, s.store, s.valueFor(read.Decl), s.absent()})
	}
	if t.input != nil {
		read := &syntax.Read{Name: syntax.Ident{Name: prompt.InputName}}
		call.sources = append(call.sources, &source{names: []string{prompt.InputName}, reads: []*syntax.Read{read}, objects: []Object{t.input}})
		call.Inputs = append(call.Inputs, Input{Read: read, Value: t.input})
	}
	return nil
}

// sourceOf returns what a name stands for now. known holds the sources that the call already has,
// by their first answer, so that a second name for one of them finds it.
func (t *thread) sourceOf(read check.Read, reader *check.Node, known map[*Record][]*source) *source {
	held := t.outputs.named(read.Symbol)
	if held == nil {
		return &source{store: cmp.Or(read.Symbol.Memory, read.Symbol.Context)}
	}
	s := &source{isList: held.isList()}
	for _, element := range held.elements() {
		edge := t.Program.Edge(element.node, reader)
		if producer := element.answer.Node; edge == nil && producer.Symbols[1] == read.Symbol {
			edge = t.Program.Edge(producer, reader)
		}
		s.deliveries = append(s.deliveries, delivery{element, edge})
	}
	if len(s.deliveries) == 0 {
		return s
	}
	first := s.deliveries[0].answer
	for _, other := range known[first] {
		if other.isList == s.isList && slices.EqualFunc(other.deliveries, s.deliveries, delivery.same) {
			return other
		}
	}
	known[first] = append(known[first], s)
	return s
}

func (t *thread) fill(s *source, call *Call) (err error) {
	switch {
	case s.store == nil:
		return t.deliver(s, call)
	case s.store.Memory:
		s.objects = make([]Object, 1)
		if s.objects[0], err = t.recall(s.store); err != nil {
			return t.fail(Stopped, call.Node.File.At(s.reads[0].Span), "%w", err)
		}
		return t.spend(parts(s.objects[0])/PartsPerStep, call.Node.Local.Span)
	case t.Contexts[s.store.Name] != nil:
		s.objects = []Object{contextFor(s.reads, t.Contexts[s.store.Name], &s.store.Decl.Fields)}
	}
	return nil
}

// contextFor returns a context as some reads get it. A context keeps its undeclared fields, except
// inside a field of a bounded type that is read by name: the estimate counts that by its type.
func contextFor(reads []*syntax.Read, context Object, declared *syntax.Fields) Object {
	if slices.ContainsFunc(reads, isWhole) {
		return context
	}
	context = selected(context, fieldsOf(reads))
	for name, value := range context {
		if t := declared.TypeOf(name); t != nil {
			if _, bounded := prompt.MaxBytes(t); bounded {
				context[name], _ = conform(value, t)
			}
		}
	}
	return context
}

// deliver takes an output along its edges.
func (t *thread) deliver(s *source, call *Call) error {
	if err := t.spend(len(s.deliveries)*len(s.reads)/PartsPerStep, call.Node.Local.Span); err != nil {
		return err
	}
	if err := t.deliverItems(s, call); err != nil {
		return err
	}
	if s.current != nil && !s.needsOriginal() {
		s.objects, s.isList = []Object{s.current}, false
		return nil
	}
	for _, d := range s.deliveries {
		object, err := t.transform(d, d.answer.Output, call.Node)
		if err != nil {
			return err
		}
		s.objects = append(s.objects, object)
		t.warnOfGaps(d.output, call.Node, s.reads)
	}
	return nil
}

// deliverItems handles a read such as `Plan.tasks` inside a loop over that list, which gets only the
// current item. The edge's transforms are applied to a list that holds just that item.
func (t *thread) deliverItems(s *source, call *Call) (err error) {
	var loops []int
	for i, loop := range slices.Backward(call.Iterations) {
		field := loop.field()
		if slices.Contains(s.iterated, field) || !slices.ContainsFunc(s.reads, func(r *syntax.Read) bool { return r.Names(field) }) {
			continue
		}
		at := slices.IndexFunc(s.deliveries, func(d delivery) bool { return d.answer == loop.from.answer || !s.isList && d.node == loop.Source })
		if at < 0 {
			continue
		}
		if s.current == nil {
			s.current, s.currentAt = s.deliveries[at].answer.Output, at
		}
		s.current, s.iterated, loops = With(s.current, field, []any{loop.Item}), append(s.iterated, field), append(loops, i)
	}
	if s.current == nil {
		return nil
	}
	from := s.deliveries[s.currentAt]
	t.warnOfGaps(from.output, call.Node, s.reads)
	if s.current, err = t.transform(from, s.current, call.Node); err != nil {
		return err
	}
	for i, field := range s.iterated {
		if left, present := s.current[field].([]any); present {
			var item any // null if a filter removed it
			if len(left) > 0 {
				item = left[0]
			}
			call.items[loops[i]], s.current = item, With(s.current, field, item)
		}
	}
	return nil
}

// needsOriginal reports whether a read needs the output as it was produced, because it takes the whole
// output or a whole list, and not only a loop's current item.
func (s *source) needsOriginal() bool {
	return slices.ContainsFunc(s.reads, func(read *syntax.Read) bool { return isWhole(read) || s.isList && !s.namesItem(read) })
}

func (s *source) namesItem(read *syntax.Read) bool {
	return slices.ContainsFunc(s.iterated, func(field string) bool { return read.Names(field) })
}

func (t *thread) transform(d delivery, value Object, reader *check.Node) (Object, error) {
	if d.edge == nil {
		return value, nil
	}
	if err := t.spend(len(d.edge.Transforms)*parts(value)/PartsPerStep, reader.Local.Span); err != nil {
		return nil, err
	}
	return Transform(d.edge, value, &d.answer.Node.Decl.Fields), nil
}

// warnOfGaps tells of a field that is read by name, and is missing because a fallback stood in.
func (t *thread) warnOfGaps(produced *output, reader *check.Node, reads []*syntax.Read) {
	if produced.answer.Node == produced.node {
		return
	}
	for _, read := range reads {
		for _, field := range read.Fields {
			declared := produced.node.Decl.Fields.TypeOf(field.Name)
			if _, present := produced.answer.Output[field.Name]; !present && declared != nil && !declared.Nullable() {
				t.warn(reader.Local, "`%s` reads `%s.%s`, which the fallback `%s` did not produce", reader.Name, read.Name.Name, field.Name, produced.answer.Node.Name)
				return
			}
		}
	}
}

func (s *source) absent() bool { return !s.isList && len(s.objects) == 0 }

func (s *source) valueFor(read *syntax.Read) any {
	if s.namesItem(read) {
		return selected(s.current, read.Fields)
	}
	return s.value(func(_ int, object Object) Object {
		if isWhole(read) {
			return object
		}
		return selected(object, read.Fields)
	})
}

// value returns the object or the list of objects, each passed through a function.
func (s *source) value(each func(index int, object Object) Object) any {
	switch {
	case s.absent():
		return nil
	case !s.isList:
		return each(0, s.objects[0])
	}
	list := make([]any, len(s.objects))
	for i, object := range s.objects {
		list[i] = each(i, object)
	}
	return list
}

func isWhole(read *syntax.Read) bool { return len(read.Fields) == 0 }

func fieldsOf(reads []*syntax.Read) (fields []syntax.Ident) {
	for _, read := range reads {
		fields = append(fields, read.Fields...)
	}
	return fields
}
