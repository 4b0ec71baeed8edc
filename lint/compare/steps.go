package compare

import (
	"cmp"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
)

// A walk is a position in two cost trees: the metric that is read, and how often the position counts at the head.
type walk struct {
	ledger *ledger
	metric budget.Metric
	times  float64
}

// into returns the walk within a part.
func (w walk) into(part *budget.Part) walk {
	return walk{w.ledger, part.Metric(w.metric), budget.Product(w.times, part.Times[w.metric])}
}

func (w walk) add(node *check.Node, c charge) {
	c.tokens, c.calls, c.lost = budget.Product(w.times, c.tokens), budget.Product(w.times, c.calls), budget.Product(w.times, c.lost)
	w.ledger.add(node, c)
}

// chargeAll charges an edit with every call within a term. For a term of the head it notes that the calls are new.
func (c *comparison) chargeAll(w walk, t *budget.Term, e edit, atHead bool) {
	if w.times == 0 || c.work > maxWork {
		return
	}
	for use := range c.counter.Uses(t, w.metric) {
		if c.work++; use.Call == nil {
			continue
		}
		found := charge{edit: &e, tokens: budget.Product(use.Times, use.Call.Amount(use.Metric))}
		switch {
		case use.Metric == budget.Calls:
		case atHead:
			found.calls = use.Times
		case e.kind == switchEdit:
			found.lost = -use.Times // w.times is negative too
		}
		w.add(c.current(use.Call.Node), found)
	}
}

// replace charges an edit with the part that went and the part that came. Either may be nil.
func (c *comparison) replace(w walk, went, came *budget.Part, e edit) {
	if went != nil {
		saved := w.into(went)
		saved.times = -saved.times
		c.chargeAll(saved, went.Term, e, false)
	}
	if came != nil {
		c.chargeAll(w.into(came), came.Term, e, true)
	}
}

type termPair struct {
	sides[budget.Term]
	metric budget.Metric
}

// calleeCharges compares the terms of two calls of a graph. It walks each pair once, however many calls
// lead to it, so the result must not be changed.
func (c *comparison) calleeCharges(m budget.Metric, terms sides[budget.Term], callee *check.Graph) map[*check.Node][]charge {
	key := termPair{terms, m}
	if c.callees[key] == nil {
		c.callees[key] = newLedger(len(terms.head.Parts))
		c.flow(walk{c.callees[key], m, 1}, terms, callee.Name, c.head.Program.At(callee.Decl.Name.Span))
	}
	if c.work > maxWork {
		return nil
	}
	c.work += c.callees[key].size
	return c.callees[key].charges
}

// withArguments returns a node's charges in a called graph, with the arguments' edits in place of the parameters'.
func (c *comparison) withArguments(charges []charge, calls sides[check.Step]) []charge {
	if !slices.ContainsFunc(charges, func(c charge) bool { return c.kind == paramEdit }) {
		return charges
	}
	l := newLedger(1)
	for _, charge := range charges {
		if charge.kind == paramEdit {
			e := c.argumentEdit(calls, charge.subject)
			charge.edit = &e
		}
		l.add(nil, charge)
	}
	return l.charges[nil]
}

// argumentEdit says why two calls pass different nodes for a parameter.
func (c *comparison) argumentEdit(calls sides[check.Step], param string) edit {
	was, _ := c.argument(calls.base, param)
	is, at := c.argument(calls.head, param)
	if was == is {
		return edit{subject: is.name, kind: paramEdit}
	}
	return newEdit(c.head.Program.At(at), calls.head.Callee.Name, "argument `%s` `%s` → `%s`", param, was.name, is.name).as(stepEdit)
}

// argument returns what a call passes for a Node parameter, and where: in the call or as a default.
func (c *comparison) argument(call *check.Step, param string) (target, diag.Span) {
	c.work += len(call.Callee.Params)
	for _, arg := range call.Args {
		if arg.Param.Name.Name == param {
			return c.targetOf(arg.Ref), arg.Decl.Value.Span
		}
	}
	declared := call.Callee.Params[slices.IndexFunc(call.Callee.Params, func(v *check.Var) bool { return v.Name.Name == param })]
	return target{name: c.nameOf(declared.Default)}, declared.Param.Span
}

// A target is the head's name for the node, Node parameter or graph that a step names.
type target struct {
	name  string
	param bool
}

func (c *comparison) targetOf(ref check.NodeRef) target {
	if ref.Param != nil {
		return target{ref.Param.Name.Name, true}
	}
	return target{name: c.nameOf(ref.Node)}
}

// flow compares the steps of a graph, or of a loop in it. A step that went is shown at removedAt.
func (c *comparison) flow(w walk, terms sides[budget.Term], graph string, removedAt diag.Place) {
	for pair := range c.pairSteps(terms).all() {
		step := pair.either().Step
		if !pair.both() {
			what, span := describeStep(step.Decl)
			e := newEdit(c.head.Program.At(span), graph, "new %s", what)
			if pair.head == nil {
				e = newEdit(removedAt, graph, "%s removed", what)
			}
			c.replace(w, pair.base, pair.head, e.as(stepEdit))
			continue
		}
		switch inner := (sides[budget.Term]{pair.base.Term, pair.head.Term}); {
		case step.Decl.Kind == syntax.CallStep:
			for node, charges := range c.calleeCharges(w.metric, inner, step.Callee) {
				for _, charge := range c.withArguments(charges, sides[check.Step]{pair.base.Step, step}) {
					w.add(node, charge)
				}
			}
		case step.Decl.Kind == syntax.ForeachStep:
			c.loop(w, pair, graph)
		case c.current(inner.base.Call.Node) != inner.head.Call.Node:
			c.replace(w, pair.base, pair.head, edit{subject: step.Decl.Name.Name, kind: paramEdit})
		default:
			c.link(w, inner)
		}
	}
}

func describeStep(step *syntax.Step) (what string, at diag.Span) {
	switch step.Kind {
	case syntax.CallStep:
		return "call of `" + step.Name.Name + "`", step.Name.Span
	case syntax.ForeachStep:
		return describeList(step), step.Loop.Header
	}
	return "step `" + step.Name.Name + "`", step.Name.Span
}

func describeList(loop *syntax.Step) string {
	return "loop over `" + loop.Name.Name + ".output." + loop.Loop.Field.Name + "`"
}

func (c *comparison) loop(w walk, steps sides[budget.Part], graph string) {
	was, is := steps.base.Step.Decl.Loop, steps.head.Step.Decl.Loop
	header := c.head.Program.At(is.Header)
	limit := countEdit(c.head.Program.At(is.Max.Span), graph, "`max_iterations`", was.Max.Value, is.Max.Value)
	switch {
	case was.Max.Value == is.Max.Value:
		limit = newEdit(header, graph, "the size of the items in the %s changed", describeList(steps.head.Step.Decl))
	case is.Max.Value == 0:
		limit = newEdit(header, graph, "`max_iterations` removed (was %d)", was.Max.Value)
	case was.Max.Value == 0:
		limit.message = "`max_iterations` set to " + syntax.FormatCount(is.Max.Value)
	}
	if was.Max.Value != is.Max.Value {
		c.limits[steps.head.Step] = limit
	}
	for i, part := range pointers(steps.head.Term.Parts) { // the passes, and then the items
		old := &steps.base.Term.Parts[i]
		if inner := w.into(part); inner.times != 0 {
			c.flow(inner, sides[budget.Term]{old.Term, part.Term}, graph, header)
		}
		count := func(e edit, more float64) {
			c.chargeAll(walk{w.ledger, part.Metric(w.metric), budget.Product(w.times, more)}, old.Term, e, false)
		}
		more := minus(part.Times[w.metric], old.Times[w.metric])
		if part.Items != nil && w.metric == budget.Worst {
			if e, found := c.listEdit(&old.Items.Value, &part.Items.Value, is.Field.Name); found {
				larger := increase(old.Items.Size, part.Items.Size)
				count(e, larger)
				more = minus(more, larger)
			}
		}
		count(limit, more)
	}
}

// A stepKey is what two steps must share to be the same one.
type stepKey struct {
	kind syntax.StepKind
	target
	detail string // the list of a loop, or the step's whole text
}

// pairSteps finds each step's base version. Steps whose text is the same pair first, and among those
// the ones at either end of the flow, so that a repeated step is new where it was put in.
func (c *comparison) pairSteps(terms sides[budget.Term]) *pairing[budget.Part] {
	p := newPairing(pointers(terms.base.Parts), pointers(terms.head.Parts))
	c.work += len(p.base) + len(p.head)
	byTarget := func(part *budget.Part) stepKey {
		key := stepKey{kind: part.Step.Decl.Kind, target: c.targetOf(part.Step.Ref)}
		if callee := part.Step.Callee; callee != nil {
			key.name = cmp.Or(c.renamed[callee], callee.Name)
		} else if loop := part.Step.Decl.Loop; loop != nil {
			key.detail = loop.Field.Name
		}
		return key
	}
	byText := func(file *File) func(*budget.Part) stepKey {
		return func(part *budget.Part) stepKey {
			key := byTarget(part)
			key.detail = file.Program.File.Source.Slice(part.Step.Decl.Span)
			return key
		}
	}
	pairEnds(p, byText(c.base), byText(c.head))
	pairBy(p, byText(c.base), byText(c.head))

	// Of several loops over one list, those most alike pair.
	words := map[*budget.Part]wordSet{}
	loops := func(part *budget.Part) (key stepKey) {
		if loop := part.Step.Decl.Loop; part.Step.Decl.Kind == syntax.ForeachStep {
			key, words[part] = byTarget(part), sorted.Set(append(stepNames(part.Step.Body), syntax.FormatCount(loop.Max.Value)))
		}
		return key
	}
	pairSimilar(p, loops, 0, func(was, is *budget.Part) float64 { return words[was].likeness(words[is]) })
	pairBy(p, byTarget, byTarget)
	return p
}

// stepNames returns the nodes and graphs that steps name.
func stepNames(steps []check.Step) (names []string) {
	for step := range check.Walk(steps) {
		if kind := step.Decl.Kind; kind == syntax.RunStep || kind == syntax.CallStep {
			names = append(names, step.Decl.Name.Name)
		}
	}
	return names
}
