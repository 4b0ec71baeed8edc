package run

import (
	"context"
	"errors"
	"maps"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/graft-lang/graft-action/compiler/check"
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

// EveryBranch is Sequential for a replay of saved calls. A branch stops at its first call with no saved
// answer (ErrNotStarted), and the other branches still run.
func EveryBranch(ctx context.Context, branches []func(context.Context) error) (notStarted error) {
	for _, branch := range branches {
		if err := branch(ctx); errors.Is(err, ErrNotStarted) {
			notStarted = err
		} else if err != nil {
			return err
		}
	}
	return notStarted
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
	t.input = t.takeInput(step)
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
	callee := *t
	callee.frame = t.frame.Enter(step)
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
	if err := t.spend(len(step.Branches)*len(t.variables)/PartsPerStep, step.Decl.Span); err != nil {
		return err
	}
	layers := make([]*outputs, len(step.Branches))
	branches := make([]func(context.Context) error, len(step.Branches))
	block := t.keys.next()
	for i, steps := range step.Branches {
		layers[i] = newOutputs(t.outputs)
		branch := *t
		branch.outputs, branch.variables, branch.keys = layers[i], maps.Clone(t.variables), &keys{prefix: block + "." + strconv.Itoa(i+1) + "."}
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
