package budget

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A site is the context of a call: everything about its place in a flow that affects its size. The zero
// site is outside loops.
type site struct {
	lists    *flow.Lists // what earlier loops have collected
	iterated *iterated   // the lists of the loops around it, if some node reads them by name
	items    Tokens      // the largest items of all loops around it, which can raise a call's price
	input    Tokens      // the input of a graph with no header, on the way to its first step
}

// An iterated is a field that a loop iterates. Equal ones are shared, so that sites can be compared.
type iterated struct {
	source *check.Node
	field  string
	fixed  bool // the loop does not run its source again
	outer  *iterated
}

// Items is what a loop adds to the calls in it. All its items together are no larger than their list,
// so they count once for each call that a pass can make, and not once for each pass.
type Items struct {
	Size    Tokens // of all items
	Framing Tokens // of each
	Value          // the output that holds the list
}

// loop returns the term of a foreach step. Its two parts are the passes and the items.
func (e *estimator) loop(at site, frame *flow.Frame, step *check.Step) *Term {
	passes, source, field := e.change.passes(step), frame.Node(step.Ref), step.Decl.Loop.Field.Name
	items := &Items{Framing: tokensIn(prompt.ItemBytes(step)), Value: e.output(source, nil)}
	for _, list := range at.lists.Of(source.Symbols[0]) {
		if list.Node == source {
			items.Looped = e.collected(nil, list, site{})
		}
	}
	list, item := e.listBounds(source, field)
	// In the worst case the loop pays for its items, and the reads that name them are free. So Size is at
	// least what those reads count in the best case, or the worst case could fall below the best.
	read, named := e.itemReads(source, field)
	items.Size = max(read, min(list.Times(max(items.Looped.Values, 1)), item.Times(passes)))

	inside := site{lists: e.loops.Inside(frame, step, at.lists), iterated: at.iterated, items: at.items.Plus(item).Plus(items.Framing)}
	if named {
		inside.iterated = e.iterate(iterated{source, field, !e.loops.Produces(frame, step, source.Symbols[0]), at.iterated})
	}
	body := e.flow(inside, frame, step.Body)
	sent := items.Size.Plus(items.Framing.Times(passes)).Float()
	t := Term{Parts: take(&e.spare.parts, 2)[:0]}
	t.add(Part{Term: body, Times: times(1, passes.Float())})
	t.add(Part{Term: body, Times: Amounts{Worst: sent, WorstUSD: sent}, Items: items})
	return e.keep(t)
}

// listBounds returns the most tokens in a list that a node or its fallbacks produce, and in one of its items.
func (e *estimator) listBounds(source *check.Node, name string) (list, item Tokens) {
	for attempt := range flow.Attempts(source) {
		field := attempt.Decl.Fields.Find(name)
		if field == nil {
			continue
		}
		t := e.change.field(field).Type
		whole, one := min(outputBudget(attempt), boundOf(prompt.MaxBytes(t)).inTokens()), Unbounded
		if base := t.Base(); base.Kind == syntax.ListType && base.Elem != nil {
			one = boundOf(prompt.MaxBytes(base.Elem)).inTokens()
		}
		list, item = max(list, whole), max(item, min(whole, one))
	}
	return list, item
}

type fieldKey struct {
	name  *check.Symbol
	field string
}

// itemReads returns the largest best-case size among the reads that name a field of source's output, and
// whether there is such a read.
func (e *estimator) itemReads(source *check.Node, field string) (most Tokens, found bool) {
	if e.fieldReads == nil {
		e.fieldReads = map[fieldKey]Tokens{}
		for i := range e.calls {
			for _, s := range e.calls[i].Sources {
				for _, read := range s.Reads {
					for _, named := range read.Decl.Fields {
						key := fieldKey{valueOf(read.Symbol), named.Name}
						e.fieldReads[key] = max(e.fieldReads[key], s.best)
					}
				}
			}
		}
	}
	most, found = e.fieldReads[fieldKey{source.Symbols[0], field}]
	if output := valueOf(source.Symbols[1]); output != source.Symbols[0] {
		more, also := e.fieldReads[fieldKey{output, field}]
		most, found = most.Plus(more), found || also
	}
	return most, found
}

// reads reports whether all, the reads of one value, are of source's output and name the field.
func reads(all []check.Read, source *check.Node, field string) bool {
	return slices.Contains(source.Symbols[:], all[0].Symbol) &&
		slices.ContainsFunc(all, func(read check.Read) bool { return read.Decl.Names(field) })
}

func (e *estimator) iterate(it iterated) *iterated {
	for outer := it.outer; outer != nil; outer = outer.outer {
		if outer.source == it.source && outer.field == it.field && outer.fixed == it.fixed {
			return it.outer
		}
	}
	if e.iterated == nil {
		e.iterated = map[iterated]*iterated{}
	}
	if e.iterated[it] == nil {
		e.iterated[it] = &it
	}
	return e.iterated[it]
}

// iteratedFor returns the iterated lists whose source a called graph uses. The others cannot change its term.
func (e *estimator) iteratedFor(callee *flow.Frame, it *iterated) *iterated {
	if it == nil {
		return nil
	}
	e.work += stepWork
	outer := e.iteratedFor(callee, it.outer)
	if !e.loops.Uses(callee, it.source.Symbols[0]) && !e.loops.Uses(callee, it.source.Symbols[1]) {
		return outer
	}
	return e.iterate(iterated{it.source, it.field, it.fixed, outer})
}

// affects reports whether a source may have another size here than outside loops.
func (at site) affects(s *Source) bool {
	for it := at.iterated; it != nil; it = it.outer {
		if reads(s.Reads, it.source, it.field) {
			return true
		}
	}
	return slices.ContainsFunc(s.Reads, func(read check.Read) bool { return len(at.lists.Of(read.Symbol)) > 0 })
}

// itemsIn returns the fields of a producer's output that the reads get one item at a time, because a loop
// around them iterates the field. For a collected output that holds only if the loop does not run its
// source again.
func (e *estimator) itemsIn(all []check.Read, producer *check.Node, at site, collected bool) (fields []string) {
	for it := at.iterated; it != nil; it = it.outer {
		if reads(all, it.source, it.field) && (it.fixed || !collected) && e.answersOnlyFor(producer, it.source) {
			fields = append(fields, it.field)
		}
	}
	return fields
}

// collected returns how many outputs of a collected list the reads can get, and which of their fields come
// as items.
func (e *estimator) collected(all []check.Read, list flow.List, at site) Looped {
	l := Looped{Values: 1, By: list.Loops, Items: e.itemsIn(all, list.Node, at, true)}
	for _, loop := range list.Loops {
		l.Values = l.Values.Times(e.change.passes(loop.Step))
	}
	// A read that names an item gets only the output that the item came from.
	lacksItem := func(read check.Read) bool {
		return !slices.ContainsFunc(l.Items, func(field string) bool { return read.Decl.Names(field) })
	}
	if len(all) > 0 && !slices.ContainsFunc(all, lacksItem) {
		return Looped{Items: l.Items}
	}
	return l
}

// answersOnlyFor reports whether a node is source, or runs only as a fallback of source.
func (e *estimator) answersOnlyFor(node, source *check.Node) bool {
	for attempt := source; attempt != node; attempt = attempt.Fallback {
		if e.work++; attempt.Fallback == nil || e.mentions(attempt.Fallback) > 1 {
			return false
		}
	}
	return true
}

// mentions counts the places that can start a node: steps, arguments, defaults, branches and fallbacks.
func (e *estimator) mentions(node *check.Node) int {
	if e.mentioned == nil {
		e.mentioned = map[*check.Node]int{}
		for _, other := range e.program.Nodes {
			e.mentioned[other.Fallback]++
			for target := range flow.Targets(other) {
				e.mentioned[target]++
			}
		}
		for _, graph := range e.program.Graphs {
			for _, param := range graph.Params {
				e.mentioned[param.Default]++
			}
			for step := range check.Walk(graph.Steps) {
				e.mentioned[step.Ref.Node]++
				for _, arg := range step.Args {
					e.mentioned[arg.Ref.Node]++
				}
			}
		}
	}
	return e.mentioned[node]
}
