package run

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/flow"
)

// finalOutput returns the graph's output or, if that was not produced, the run's last output. An
// answer that does not have the shape of the graph's output is left out.
func (t *thread) finalOutput() any {
	decl := t.Graph.Decl
	final := t.outputs.named(t.Graph.Output)
	// A fallback answers under the name of the node that it replaces, but with fields of its own.
	hasShape := func(o *output) bool {
		return slices.Contains(o.answer.Node.Symbols[:], t.Graph.Output) || Validate(o.answer.Output, &o.node.Decl.Fields) == nil
	}
	if final == nil {
		final, hasShape = t.outputs.latest(), func(o *output) bool { return flow.StandsIn(o.answer.Node, t.Graph) }
	}
	values, leftOut := []any{}, 0
	if final != nil {
		for _, element := range final.elements() {
			if hasShape(element) {
				values, t.result.Producers = append(values, element.answer.Output), append(t.result.Producers, element.answer.Node)
			} else {
				leftOut++
			}
		}
	}
	at := t.Program.At(decl.Output.Span)
	switch {
	case final == nil && !decl.HasHeader:
		return nil
	case final == nil, leftOut > 0 && len(values) == 0:
		t.warn(at, "the run ended without producing `%s`, so its result is null", decl.Output.Name)
		return nil
	case !final.isList():
		return values[0]
	case leftOut > 0:
		t.warn(at, "the result leaves out %d of %d answers, which lack the shape of `%s`", leftOut, len(final.passes), decl.Output.Name)
	}
	return values
}
