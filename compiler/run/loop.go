package run

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

func (t *thread) foreach(ctx context.Context, step *check.Step) error {
	passes, err := t.passes(step)
	if err != nil {
		return err
	}
	lists := collection{}
	for _, name := range t.loops.Collected(t.frame, step) {
		lists[name] = new(output)
	}
	loop := step.Decl.Loop
	if err := t.spend(len(lists)/PartsPerStep, loop.Header); err != nil {
		return err
	}
	for i, iteration := range passes {
		iteration.Number, iteration.Of = i+1, len(passes)
		pass := *t
		pass.outputs, pass.variables, pass.iterations = newOutputs(t.outputs), maps.Clone(t.variables), append(slices.Clip(t.iterations), iteration)
		pass.variables[loop.Binding.Name] = &Variable{Value: iteration.Item, Producer: iteration.from.answer.Node, ItemOf: loop.Field.Name}
		if err := pass.spend(1+(len(t.iterations)+len(t.variables))/PartsPerStep, loop.Header); err != nil {
			return err
		}
		if err := pass.block(ctx, step.Body); err != nil {
			return err
		}
		t.outputs.adoptPass(pass.outputs, lists, i == len(passes)-1)
	}
	maps.Copy(t.outputs.byName, lists)
	return nil
}

// passes returns an iteration for each item that a loop takes. If an earlier loop has collected the
// source's output, the items of all its elements follow one another.
func (t *thread) passes(step *check.Step) (passes []Iteration, _ error) {
	loop, source := step.Decl.Loop, t.frame.Node(step.Ref)
	produced := t.outputs.named(source.Symbols[0])
	if produced == nil || !produced.isList() {
		produced = t.outputs.of(source)
	}
	if produced == nil {
		t.emit(LoopStarted{Step: step, Source: source, NoOutput: true, Iterations: t.iterations})
		return nil, nil
	}
	left := 0
	for _, from := range produced.elements() {
		if from.node != source { // its output has the source's name
			continue
		}
		items, err := t.items(loop, from)
		if err != nil {
			return nil, err
		}
		if room := loop.Max.Value - int64(len(passes)); loop.Max.Value > 0 && int64(len(items)) > room {
			items, left = items[:room], left+len(items)-int(room)
		}
		for _, item := range items {
			passes = append(passes, Iteration{Loop: step, Source: source, Item: item, from: from})
		}
	}
	if left > 0 {
		t.warn(t.Program.At(loop.Header), "the loop over `%s.%s` took the first %s and left %d", source.Name, loop.Field.Name, diag.Plural(len(passes), "item"), left)
	}
	t.emit(LoopStarted{Step: step, Source: source, Taken: len(passes), Left: left, Iterations: t.iterations})
	return passes, t.spend(len(produced.passes)/PartsPerStep, loop.Header)
}

// items returns the list that a loop iterates. An optional list that is not there has no items.
func (t *thread) items(loop *syntax.Loop, produced *output) ([]any, error) {
	field, producer := loop.Field.Name, produced.answer.Node
	value, present := produced.answer.Output[field]
	items, isList := value.([]any)
	declared := cmp.Or(producer.Decl.Fields.TypeOf(field), produced.node.Decl.Fields.TypeOf(field))
	if isList || value == nil && declared != nil && declared.Nullable() {
		return items, nil
	}
	problem := "it is " + kindOf(value) + ", not a list"
	switch {
	case producer != produced.node && present:
		problem = fmt.Sprintf("in the output of its fallback `%s` %s", producer.Name, problem)
	case producer != produced.node:
		problem = fmt.Sprintf("its fallback `%s` produces no such list", producer.Name)
	case !present:
		problem = "there is no such list"
	}
	err := t.fail(NotAList, t.Program.At(loop.Header), "cannot loop over `%s.%s`: %s", produced.node.Name, field, problem)
	err.Producer = producer
	return nil, err
}
