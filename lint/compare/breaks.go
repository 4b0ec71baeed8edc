package compare

// What else does a change break? These edits move no figure and fail nothing, but whoever calls a
// pipeline, or has data stored by one, has to know of them.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/result"
)

// breaks returns the changes to the inputs, outputs and routing of the graphs of two files.
func (c *comparison) breaks(graphs []sides[graph]) (found []result.Break) {
	if c.renames == nil {
		return nil
	}
	var heads []*graph
	for _, pair := range graphs {
		if pair.head != nil && pair.head.estimate != nil {
			if heads = append(heads, pair.head); pair.base.isPipeline() {
				found = append(found, c.endBreaks(pair, "`"+pair.head.Name+"`")...)
			}
		}
	}
	return append(found, c.routingBreaks(heads...)...)
}

// endBreaks returns the changes to a pipeline's input and output. subject names it in the messages.
func (c *comparison) endBreaks(pair sides[graph], subject string) (found []result.Break) {
	reporter := func(kind result.BreakKind) reportBreak {
		return func(at diag.Place, format string, args ...any) {
			found = append(found, result.Break{Place: result.PlaceOf(at), Kind: kind, Message: subject + ": " + fmt.Sprintf(format, args...)})
		}
	}
	c.inputBreaks(pair.base.checked, pair.head.checked, reporter(result.InputBreak))
	c.outputBreaks(pair, reporter(result.OutputBreak))
	return found
}

type reportBreak func(at diag.Place, format string, args ...any)

// routingBreaks returns the changes to the routing of the nodes that some of the head's graphs run.
func (c *comparison) routingBreaks(graphs ...*graph) (found []result.Break) {
	seen := map[*check.Node]bool{}
	for _, g := range graphs {
		for _, share := range g.estimate.Shares {
			if node := share.Node; node.Route != nil && !seen[node] {
				seen[node], found = true, append(found, c.routeBreaks(c.versions(node).base, node)...)
			}
		}
	}
	return found
}

func newBreak(kind result.BreakKind, at diag.Place, subject, format string, args ...any) result.Break {
	return result.Break{Place: result.PlaceOf(at), Kind: kind, Message: "`" + subject + "`: " + fmt.Sprintf(format, args...)}
}

// distinctBreaks sorts breaks by place, and lists each once.
func distinctBreaks(breaks []result.Break) []result.Break {
	slices.SortFunc(breaks, func(a, b result.Break) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(breaks)
}

// inputBreaks reports what a caller must newly give, or give in another form. A graph with no header takes
// any input.
func (c *comparison) inputBreaks(was, is *check.Graph, report reportBreak) {
	if is.Input == nil {
		return
	}
	before := new(syntax.Fields)
	if was.Input != nil {
		before = &was.Input.Decl.Fields
	}
	for change := range fieldChanges(before, &is.Input.Decl.Fields) {
		at := is.Input.File.At(change.at)
		switch old, now := change.base, change.head; {
		case now == nil:
		case !now.Nullable() && (old == nil || old.Nullable()):
			report(at, "its input now requires `%s`", change.path)
		case old != nil && outline(old.Base()) != outline(now.Base()):
			report(at, "its input's `%s` %s", change.path, change.retyped())
		}
	}
	had := map[string]*syntax.Param{}
	for _, param := range was.Params {
		had[param.Name.Name] = param.Param
	}
	for _, param := range is.Params {
		switch old, now, at := had[param.Name.Name], param.Param, c.head.Program.At(param.Param.Span); {
		case now.Default == nil && (old == nil || old.Default != nil) && is.Input.Decl.Fields.Find(now.Name.Name) == nil:
			report(at, "it now requires the parameter `%s`", now.Name.Name)
		case old != nil && old.Type != now.Type:
			report(at, "its parameter `%s` changed from `%s` to `%s`", now.Name.Name, old.Type, now.Type)
		}
	}
}

// outputBreaks reports what a caller could rely on in a graph's result, and no longer can.
func (c *comparison) outputBreaks(pair sides[graph], report reportBreak) {
	was, is := c.producers(pair.base), c.producers(pair.head)
	if len(was) == 0 {
		return
	}
	if list := pair.head.givesList(is); list != pair.base.givesList(was) {
		decl := pair.head.checked.Decl
		form := map[bool]string{true: "a list, with a value for each pass of a loop", false: "one value, and was a list"}[list]
		report(c.head.Program.At(cmp.Or(decl.Output.Span, decl.Name.Span)), "its output is now %s", form)
	}
	gave := map[*check.Node]bool{}
	for _, node := range was {
		gave[node] = true
	}
	for _, node := range is {
		old := was[0] // for a node that is new to the output
		if before := c.versions(node).base; gave[before] {
			old = before
		}
		for change := range fieldChanges(&old.Decl.Fields, &node.Decl.Fields) {
			switch at := node.File.At(change.at); {
			case change.base == nil:
			case change.head == nil:
				report(at, "its output no longer has `%s`", change.path)
			default:
				report(at, "its output's `%s` %s", change.path, change.retyped())
			}
		}
	}
}

// producers returns the nodes that can give a graph its result: its output or, with no header, the last one.
func (c *comparison) producers(g *graph) []*check.Node {
	if g.checked.Output == nil {
		return c.endings.LastNodes(g.checked)
	}
	return slices.DeleteFunc(g.runs(), func(node *check.Node) bool { return !slices.Contains(node.Symbols[:], g.checked.Output) })
}

// givesList reports whether a loop collects a graph's result, which producers give.
func (g *graph) givesList(producers []*check.Node) bool {
	output := g.checked.Output
	if output == nil && len(producers) > 0 {
		output = producers[0].Symbols[0]
	}
	var lists *flow.Lists
	for _, step := range pointers(g.checked.Steps) {
		lists = g.in.Estimate.Loops().After(flow.Root(g.checked), step, lists)
	}
	return output != nil && len(lists.Of(output)) > 0
}

// routeBreaks returns the changes to the conditions that choose a node's next step.
func (c *comparison) routeBreaks(base, head *check.Node) (found []result.Break) {
	if base == nil || base.Route == nil {
		return nil
	}
	type arm struct {
		*check.Branch
		target, condition string
	}
	armsOf := func(route *check.Route) (arms []*arm) {
		for _, branch := range pointers(route.Branches) {
			arms = append(arms, &arm{branch, cmp.Or(c.nameOf(branch.Target), "done"), conditionText(branch)})
		}
		return arms
	}
	p := newPairing(armsOf(base.Route), armsOf(head.Route))
	whole := func(a *arm) [2]string { return [2]string{a.target, a.condition} }
	pairBy(p, whole, whole)
	pairBy(p, func(a *arm) [2]string { return [2]string{a.target, c.apply(a.condition)} }, whole)
	same, last, reordered := map[*arm]bool{}, int32(0), false
	for pair := range p.all() {
		if pair.both() {
			same[pair.head] = true
			last, reordered = pair.base.Decl.Start, reordered || pair.base.Decl.Start < last
		}
	}
	target := func(a *arm) string { return a.target }
	pairBy(p, target, target)

	from := c.head.Program.At(head.Route.Decl.From.Span)
	for pair := range p.all() {
		switch was, is := pair.base, pair.head; {
		case is == nil:
			found = append(found, newBreak(result.RoutingBreak, from, head.Name, "no longer routes to `%s` on `%s`", was.target, was.condition))
		case was == nil:
			found = append(found, newBreak(result.RoutingBreak, c.head.Program.At(is.Decl.Span), head.Name, "now routes to `%s` on `%s`", is.target, is.condition))
		case !same[is]:
			found = append(found, newBreak(result.RoutingBreak, c.head.Program.At(is.Decl.Span), head.Name, "the condition for `%s` changed from `%s` to `%s`", is.target, was.condition, is.condition))
		}
	}
	if reordered {
		found = append(found, newBreak(result.RoutingBreak, from, head.Name, "its conditions are tested in another order"))
	}
	return found
}

// conditionText gives a branch's condition, with the definition of a variable that it tests.
func conditionText(branch *check.Branch) string {
	if branch.Decl.When == nil {
		return "else"
	}
	var definitions []string
	for _, v := range branch.Vars {
		if v.Param != nil {
			definitions = append(definitions, v.Param.String())
		} else if value := v.Step.Decl.Value; value != nil {
			definitions = append(definitions, fmt.Sprint(v.Name.Name, " = ", value))
		}
	}
	if slices.Sort(definitions); len(definitions) == 0 {
		return branch.Decl.When.String()
	}
	return fmt.Sprintf("%s (%s)", branch.Decl.When, strings.Join(slices.Compact(definitions), ", "))
}

// memories returns the memories that a file declares, if it parses. f may be nil.
func (f *File) memories() []*syntax.Store {
	if f == nil || !f.parsed() {
		return nil
	}
	return pointers(f.Program.File.Memories)
}

func (f *File) memoryTexts() (all []string) {
	for _, decl := range f.memories() {
		all = append(all, f.Program.File.Source.Slice(decl.Span))
	}
	return all
}

// memoryBreaks returns the changes that leave stored data behind. A memory is stored under its name,
// whichever file declares it. declared is the sorted names of the head's.
func memoryBreaks(files []*filePair, declared []string) (found []result.Break) {
	type memory struct {
		*syntax.Store
		in *filePair
	}
	var base, head []*memory
	for _, f := range files {
		if f.head == nil || f.head.parsed() {
			for _, decl := range f.base.memories() {
				base = append(base, &memory{decl, f})
			}
		}
		for _, decl := range f.head.memories() {
			head = append(head, &memory{decl, f})
		}
	}
	type key struct {
		in   *filePair
		text string
	}
	p := newPairing(base, head)
	for _, keyOf := range []func(*memory) key{
		func(m *memory) key { return key{m.in, m.Name.Name} },
		func(m *memory) key { return key{nil, m.Name.Name} },
		func(m *memory) key { return key{m.in, fmt.Sprint(slices.Collect(m.Fields.Names()))} },
	} {
		pairBy(p, keyOf, keyOf)
	}
	for pair := range p.all() {
		switch was, is := pair.base, pair.head; {
		case was == nil:
		case is != nil && was.Name.Name == is.Name.Name:
			for change := range fieldChanges(&was.Fields, &is.Fields) {
				if at := is.in.head.Program.At(change.at); change.head == nil {
					found = append(found, newBreak(result.MemoryBreak, at, is.Name.Name, "the memory no longer has `%s`, so what is stored there is left behind", change.path))
				} else if change.base != nil {
					found = append(found, newBreak(result.MemoryBreak, at, is.Name.Name, "the memory's `%s` %s, and what is stored keeps the old type", change.path, change.retyped()))
				}
			}
		case sorted.Has(declared, was.Name.Name):
		case is != nil:
			at := is.in.head.Program.At(is.Name.Span)
			found = append(found, newBreak(result.MemoryBreak, at, is.Name.Name, "the memory was renamed from `%s`, so it starts empty, and what is stored is left behind", was.Name.Name))
		default:
			message := fmt.Sprintf("`%s`: the memory was removed from `%s`, and what is stored is left behind", was.Name.Name, was.in.base.name())
			found = append(found, result.Break{Kind: result.MemoryBreak, Message: message})
		}
	}
	return found
}
