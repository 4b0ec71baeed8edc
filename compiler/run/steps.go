package run

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// concurrent runs branches at once. The first to fail cancels the others.
func concurrent(ctx context.Context, branches []func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, branch := range branches {
		group.Go(func() error { return branch(ctx) })
	}
	return group.Wait()
}

// Sequential runs branches in source order, so that a run is the same every time.
func Sequential(ctx context.Context, branches []func(context.Context) error) error {
	for _, branch := range branches {
		if err := branch(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (t *thread) block(ctx context.Context, steps []check.Step) error {
	for i := range steps {
		if err := t.step(ctx, &steps[i]); err != nil {
			return err
		}
	}
	return nil
}

func (t *thread) step(ctx context.Context, step *check.Step) error {
	if ctx.Err() != nil {
		return t.stopped(ctx, t.Program.At(step.Decl.Span))
	}
	if err := t.spend(1, step.Decl.Span); err != nil {
		return err
	}
	switch step.Decl.Kind {
	case syntax.CallStep:
		return t.callGraph(ctx, step)
	case syntax.LetStep:
		return t.let(step)
	case syntax.ParallelStep:
		return t.parallel(ctx, step)
	case syntax.ForeachStep:
		return t.foreach(ctx, step)
	}
	return t.chain(ctx, t.frame.Node(step.Ref))
}

func (t *thread) let(step *check.Step) error {
	v, err := t.evaluate(step.Decl.Value, t.uses(step))
	if err == nil {
		t.variables[step.Var.Name.Name] = v
		t.emit(Assigned{step.Var.Name.Name, v.Value})
	}
	return err
}

func (t *thread) callGraph(ctx context.Context, step *check.Step) (err error) {
	callee := &thread{execution: t.execution, frame: t.frame.Enter(step), outputs: t.outputs, iterations: t.iterations}
	callee.bindParams()
	uses := t.uses(step)
	for _, arg := range step.Args {
		if arg.Param.IsNode() {
			continue
		}
		if callee.variables[arg.Param.Name.Name], err = t.evaluate(arg.Decl.Value, uses); err != nil {
			return err
		}
	}
	if err := t.spend(len(step.Callee.Params), step.Decl.Span); err != nil {
		return err
	}
	t.emit(GraphCalled{step.Callee})
	return callee.block(ctx, step.Callee.Steps)
}

func (t *thread) parallel(ctx context.Context, step *check.Step) error {
	if err := t.spend(len(step.Branches)*len(t.variables)/partsPerStep, step.Decl.Span); err != nil {
		return err
	}
	layers := make([]*outputs, len(step.Branches))
	branches := make([]func(context.Context) error, len(step.Branches))
	for i, steps := range step.Branches {
		layers[i] = newOutputs(t.outputs)
		branch := &thread{execution: t.execution, frame: t.frame, outputs: layers[i], variables: maps.Clone(t.variables), iterations: t.iterations}
		branches[i] = func(ctx context.Context) error { return branch.block(ctx, steps) }
	}
	if err := t.Parallel(ctx, branches); err != nil {
		return err
	}
	for _, layer := range layers {
		t.outputs.adopt(layer)
	}
	return nil
}

func (t *thread) foreach(ctx context.Context, step *check.Step) error {
	loop, source, outer := step.Decl.Loop, t.frame.Node(step.Ref), t.iterations
	produced := t.outputs.of(source)
	if produced == nil {
		t.emit(LoopStarted{Step: step, Source: source, NoOutput: true, Iterations: outer})
		return nil
	}
	items, err := t.items(loop, produced)
	if err != nil {
		return err
	}
	left := 0
	if most := loop.Max.Value; most > 0 && int64(len(items)) > most {
		items, left = items[:most], len(items)-int(most)
		t.warn(loop.Header, "the loop over `%s.%s` took the first %s and left %d", source.Name, loop.Field.Name, diag.Plural(most, "item"), left)
	}
	t.emit(LoopStarted{Step: step, Source: source, Taken: len(items), Left: left, Iterations: outer})
	scope := t.variables
	for i, item := range items {
		t.iterations = append(slices.Clip(outer), Iteration{Loop: step, Source: source, Number: i + 1, Of: len(items), Item: item})
		t.variables = maps.Clone(scope)
		t.variables[loop.Binding.Name] = &Variable{Value: item, Producer: produced.producer, ItemOf: loop.Field.Name}
		if err := t.spend(1+(len(outer)+len(scope))/partsPerStep, loop.Header); err != nil {
			return err
		}
		if err := t.block(ctx, step.Body); err != nil {
			return err
		}
	}
	t.iterations, t.variables = outer, scope
	return nil
}

// items returns the list that a loop iterates. An optional list that is not there has no items.
func (t *thread) items(loop *syntax.Loop, produced *output) ([]any, error) {
	field := loop.Field.Name
	value, present := produced.value[field]
	items, isList := value.([]any)
	declared := cmp.Or(produced.producer.Decl.Fields.TypeOf(field), produced.node.Decl.Fields.TypeOf(field))
	if isList || value == nil && declared != nil && declared.Nullable() {
		return items, nil
	}
	problem := "it is " + kindOf(value) + ", not a list"
	switch {
	case produced.producer != produced.node && present:
		problem = fmt.Sprintf("in the output of its fallback `%s` %s", produced.producer.Name, problem)
	case produced.producer != produced.node:
		problem = fmt.Sprintf("its fallback `%s` produces no such list", produced.producer.Name)
	case !present:
		problem = "there is no such list"
	}
	err := t.fail(NotAList, t.Program.At(loop.Header), "cannot loop over `%s.%s`: %s", produced.node.Name, field, problem)
	err.Producer = produced.producer
	return nil, err
}
