package run

import (
	"maps"
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// An Input is what a node is given for one of its reads.
type Input struct {
	Read  *syntax.Read
	Store *check.Store // the context or memory that supplies it; nil for an output
	// Value is an object with the fields that are read, and nil if Absent.
	Value Object
	// Absent is set for a context that nobody gave, and for an output that was not produced.
	Absent bool
}

// Data is all that a call is given. As JSON, no value in it can pass for part of the prompt.
type Data struct {
	Reads  map[string]Object `json:"reads"`
	Absent []string          `json:"absent,omitempty"`
	Items  Object            `json:"items,omitempty"`
}

// Data returns what a call is given.
func (c *Call) Data() *Data {
	data := &Data{Reads: map[string]Object{}, Items: Object{}}
	for _, read := range c.Inputs {
		switch name := read.Read.Name.Name; {
		case read.Absent:
			data.Absent = append(data.Absent, name)
		case data.Reads[name] == nil:
			data.Reads[name] = maps.Clone(read.Value)
		default: // other fields of the same name
			maps.Copy(data.Reads[name], read.Value)
		}
	}
	slices.Sort(data.Absent)
	data.Absent = slices.Compact(data.Absent)
	for _, loop := range c.Iterations {
		data.Items[loop.Loop.Decl.Loop.Binding.Name] = loop.Item
	}
	return data
}

func (t *thread) inputs(node *check.Node) ([]Input, error) {
	inputs := make([]Input, len(node.Reads))
	for i, read := range node.Reads {
		input := Input{Read: read.Decl}
		switch symbol, produced := read.Symbol, t.outputs.named(read.Decl.Name.Name); {
		case produced != nil:
			var err error
			if input.Value, err = t.deliver(produced, node, read.Decl); err != nil {
				return nil, err
			}
			t.warnOfGaps(produced, node, read.Decl)
		case symbol.Memory != nil:
			stored, err := t.Memory.ReadMemory(symbol.Memory.Name)
			if err != nil {
				return nil, t.fail(Stopped, node.File.At(read.Decl.Span), "%w", err)
			}
			input.Store, input.Value = symbol.Memory, stored
			if stored == nil {
				input.Value = Object{}
			}
		case symbol.Context != nil:
			input.Store, input.Value = symbol.Context, t.Contexts[symbol.Context.Name]
		}
		if input.Absent = input.Value == nil; !input.Absent && len(read.Decl.Fields) > 0 {
			input.Value = selected(input.Value, read.Decl.Fields)
		}
		inputs[i] = input
	}
	return inputs, nil
}

// warnOfGaps tells of a field that is read by name, and is missing because a fallback stood in.
func (t *thread) warnOfGaps(produced *output, reader *check.Node, read *syntax.Read) {
	if produced.producer == produced.node {
		return
	}
	for _, field := range read.Fields {
		declared := produced.node.Decl.Fields.TypeOf(field.Name)
		if _, present := produced.value[field.Name]; !present && declared != nil && !declared.Nullable() {
			t.warn(reader.Local.Span, "`%s` reads `%s.%s`, which the fallback `%s` did not produce", reader.Name, read.Name.Name, field.Name, produced.producer.Name)
			return
		}
	}
}

// deliver applies the edge from an output's node to its reader. If the read names a field that a loop
// iterates, the transforms see a list of the current item alone, and the reader gets that item.
func (t *thread) deliver(produced *output, reader *check.Node, read *syntax.Read) (Object, error) {
	value := produced.value
	var iterated []string
	for _, loop := range slices.Backward(t.iterations) {
		field := loop.Loop.Decl.Loop.Field.Name
		named := slices.ContainsFunc(read.Fields, func(f syntax.Ident) bool { return f.Name == field })
		if source := t.outputs.of(loop.Source); named && source != nil && !slices.Contains(iterated, field) &&
			(produced.node == loop.Source || produced.node == source.producer) {
			value, iterated = With(value, field, []any{loop.Item}), append(iterated, field)
		}
	}
	edge := t.Program.Edge(produced.node, reader)
	if edge == nil && produced.producer.OutputName() == read.Name.Name {
		edge = t.Program.Edge(produced.producer, reader)
	}
	if edge != nil {
		if err := t.spend(len(edge.Transforms)*parts(value)/partsPerStep, reader.Local.Span); err != nil {
			return nil, err
		}
		value = Transform(edge, value)
	}
	for _, field := range iterated {
		if items, present := value[field].([]any); present && len(items) > 0 {
			value = With(value, field, items[0])
		} else if present {
			value = With(value, field, nil)
		}
	}
	return value, nil
}
