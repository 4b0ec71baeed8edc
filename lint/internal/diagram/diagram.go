// Package diagram lays a graph's flow out as boxes and arrows. A node gets a box for each step
// that can run it, as it is paid for once in each.
package diagram

import (
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/result"
)

// A drawing stops growing at these sizes, beyond which nobody can read it. Closing it then takes
// few enough arrows to stay below the 500 that Mermaid accepts.
const (
	maxBoxes  = 80
	maxArrows = 160
)

// Of draws a graph with the graphs that it calls opened up. If that is too large, calls are single
// boxes; if that is too, the drawing stops at a box that says so.
func Of(graph *check.Graph, estimate *budget.Estimate) *result.Diagram {
	d := draw(graph, estimate, true)
	if d.cut && len(graph.Calls) > 0 {
		d = draw(graph, estimate, false)
	}
	diagram := d.Diagram // a copy, which keeps no program alive
	return &diagram
}

type drawing struct {
	result.Diagram
	estimate  *budget.Estimate
	openCalls bool
	nodes     []*check.Node // by box; nil for a box of another kind
	exits     int           // branches that end their chain; each will be an arrow
	cut       bool          // something was left out
}

// An end is an arrow whose target is the next box to be drawn.
type end struct {
	from  int
	label string
}

// A scope is where steps are being drawn.
type scope struct {
	frame  *flow.Frame
	parent int
}

const top = -1

func draw(graph *check.Graph, estimate *budget.Estimate, openCalls bool) *drawing {
	d := &drawing{Diagram: result.Diagram{Name: graph.Name}, estimate: estimate, openCalls: openCalls}
	var ends []end
	if input := graph.Input; input != nil {
		size := diag.Plural(input.Decl.MaxTokens.Value, "token")
		ends = []end{{from: d.box(result.Box{Kind: result.InputBox, Name: input.Name, Detail: size, Parent: top}, nil)}}
	}
	ends = d.steps(graph.Steps, scope{flow.Root(graph), top}, ends)
	last := result.Box{Kind: result.DoneBox, Name: "done", Parent: top}
	if d.cut {
		last.Name = "the rest is too large to draw"
	}
	d.box(last, ends)
	d.transforms()
	return d
}

// full reports whether there is no room for more, and records that something is then left out.
func (d *drawing) full() bool {
	d.cut = d.cut || len(d.Boxes) >= maxBoxes || len(d.Arrows)+d.exits >= maxArrows
	return d.cut
}

// box adds a box with an arrow from each end, and returns its index.
func (d *drawing) box(box result.Box, ends []end) int {
	d.Boxes, d.nodes = append(d.Boxes, box), append(d.nodes, nil)
	index := len(d.Boxes) - 1
	for _, e := range ends {
		d.arrow(result.NextArrow, e.from, index, e.label)
	}
	return index
}

func (d *drawing) arrow(kind result.ArrowKind, from, to int, label string) {
	d.Arrows = append(d.Arrows, result.Arrow{Kind: kind, From: from, To: to, Label: label})
}

// steps draws a sequence after ends, and returns the ends that it leaves.
func (d *drawing) steps(steps []check.Step, in scope, ends []end) []end {
	for i := range steps {
		step := &steps[i]
		if step.Decl.Kind == syntax.LetStep {
			continue
		}
		if d.full() {
			break
		}
		switch step.Decl.Kind {
		case syntax.RunStep:
			ends = d.run(step, in, ends)
		case syntax.ParallelStep:
			ends = d.parallel(step, in, ends)
		case syntax.ForeachStep:
			ends = d.group(result.Box{Kind: result.LoopBox, Name: loopTitle(step.Decl), Parent: in.parent}, step.Body, in.frame, ends)
		case syntax.CallStep:
			var body []check.Step
			if d.openCalls {
				body = step.Callee.Steps
			}
			ends = d.group(result.Box{Kind: result.CallBox, Name: step.Callee.Name + "()", Parent: in.parent}, body, in.frame.Enter(step), ends)
		}
	}
	return ends
}

func loopTitle(step *syntax.Step) string {
	limit := "unbounded"
	if most := step.Loop.Max.Value; most > 0 {
		limit = "× " + diag.Thousands(most)
	}
	return "foreach " + step.Loop.Binding.Name + " " + limit
}

// group draws a box around steps. With nothing inside, the flow passes through the box itself.
func (d *drawing) group(box result.Box, steps []check.Step, frame *flow.Frame, ends []end) []end {
	index := d.box(box, nil)
	if after := d.steps(steps, scope{frame, index}, ends); len(d.Boxes) > index+1 {
		return after
	}
	for _, e := range ends {
		d.arrow(result.NextArrow, e.from, index, e.label)
	}
	return []end{{from: index}}
}

func (d *drawing) parallel(step *check.Step, in scope, ends []end) []end {
	if len(ends) > 1 || len(ends) == 1 && ends[0].label != "" {
		ends = []end{{from: d.box(result.Box{Kind: result.JoinBox, Name: "parallel", Parent: in.parent}, ends)}}
	}
	var after []end
	for _, branch := range step.Branches {
		before := len(d.Boxes)
		if branchEnds := d.steps(branch, in, ends); len(d.Boxes) > before {
			after = append(after, branchEnds...)
		}
	}
	if after == nil {
		return ends
	}
	return after
}

// run draws a node with all that it can route to.
func (d *drawing) run(step *check.Step, in scope, ends []end) []end {
	first := in.frame.Node(step.Ref)
	if first == nil {
		box := result.Box{Kind: result.NodeBox, Name: step.Ref.Param.Name.Name, Detail: "passed by the caller", Parent: in.parent}
		return []end{{from: d.box(box, ends)}}
	}
	chain, boxes := []*check.Node{first}, map[*check.Node]int{first: d.node(first, in, ends)}
	var after []end
	for i := 0; i < len(chain); i++ {
		from, route := boxes[chain[i]], chain[i].Route
		if route == nil {
			after = append(after, end{from: from})
			continue
		}
		for _, branch := range route.Branches {
			if d.full() {
				return append(after, end{from: from})
			}
			label := "else"
			if branch.Decl.When != nil {
				label = branch.Decl.When.String()
			}
			if branch.Target == nil {
				after, d.exits = append(after, end{from, label}), d.exits+1
				continue
			}
			if _, drawn := boxes[branch.Target]; !drawn {
				chain, boxes[branch.Target] = append(chain, branch.Target), d.node(branch.Target, in, nil)
			}
			d.arrow(result.RouteArrow, from, boxes[branch.Target], label)
		}
		if !flow.Outcomes(route).NoMatch().Verdict.Never() {
			after = append(after, end{from, "no match"})
		}
	}
	return after
}

// node draws a node and its fallbacks, and returns the node's own box.
func (d *drawing) node(node *check.Node, in scope, ends []end) int {
	first := d.nodeBox(node, in, ends)
	failing := first
	for fallback := range flow.Attempts(node.Fallback) {
		if d.full() {
			break
		}
		next := d.nodeBox(fallback, in, nil)
		d.arrow(result.FallbackArrow, failing, next, "on failure")
		failing = next
	}
	return first
}

func (d *drawing) nodeBox(node *check.Node, in scope, ends []end) int {
	box := result.Box{Kind: result.NodeBox, Name: node.Name, Parent: in.parent}
	worst := d.estimate.LargestTry(node)
	box.Detail = node.Decl.Model.Name + " · " + worst.In.Plus(worst.Out).String()
	if len(node.Decl.Tools) > 0 {
		box.Detail += " + tools"
	}
	if failure := &node.Decl.Failure; failure.Skip {
		box.Policy = "skip on failure"
	} else if failure.Retries.Value > 0 {
		box.Policy = "retry(" + diag.Thousands(failure.Retries.Value) + ")"
	}
	index := d.box(box, ends)
	d.nodes[index] = node
	return index
}

// transforms labels the arrow along each edge that has transforms, and adds one where the flow has none.
func (d *drawing) transforms() {
	latest := map[*check.Node]int{} // the last box of each node so far; failing that, its first
	for box, node := range slices.Backward(d.nodes) {
		latest[node] = box
	}
	for to, node := range d.nodes {
		if node == nil {
			continue
		}
		for _, edge := range node.In {
			if from, drawn := latest[edge.From]; drawn && len(edge.Transforms) > 0 {
				d.transform(from, to, edge)
			}
		}
		latest[node] = to
	}
}

func (d *drawing) transform(from, to int, edge *check.Edge) {
	stages := make([]string, len(edge.Transforms))
	for i := range edge.Transforms {
		stages[i] = edge.Transforms[i].String()
	}
	label := strings.Join(stages, ", ")
	along := slices.IndexFunc(d.Arrows, func(a result.Arrow) bool { return a.From == from && a.To == to })
	switch {
	case along < 0 && len(d.Arrows) < 2*maxArrows:
		d.arrow(result.DataArrow, from, to, label)
	case along >= 0 && d.Arrows[along].Label == "":
		d.Arrows[along].Label = label
	case along >= 0:
		d.Arrows[along].Label += " · " + label
	}
}
