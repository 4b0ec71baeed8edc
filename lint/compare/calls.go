package compare

import (
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
)

// A callEdit is an edit to a call, with what it adds to all of the call's tries in each metric.
type callEdit struct {
	edit
	budget.Amounts
}

// call splits the change in a node's call among edits. It also returns, with no tokens, what a
// reviewer should see although it moves none.
func (c *comparison) call(base, head *budget.Call) []callEdit {
	known := &c.plainCalls[head.Node.Index]
	if base != c.base.Estimate.Call(base.Node) || head != c.head.Estimate.Call(head.Node) {
		key := sides[budget.Call]{base, head}
		if known = c.otherCalls[key]; known == nil {
			known = new([]callEdit)
			c.otherCalls[key] = known
		}
	}
	if *known == nil {
		c.edits = c.appendEdits(c.edits[:0], base, head)
		*known = append([]callEdit{}, c.edits...)
	}
	return *known
}

func (c *comparison) appendEdits(edits []callEdit, base, head *budget.Call) []callEdit {
	node, was, is := head.Node, base.Node.Decl, head.Node.Decl
	if more := minus(head.Tries.Float(), base.Tries.Float()); more != 0 {
		e := countEdit(failurePlace(node, is.Failure.Retries.Span), node.Name, "`retry`", was.Failure.Retries.Value, is.Failure.Retries.Value)
		retry := base.WorstIn.Plus(base.Out).Plus(budget.RetryNote)
		edits = append(edits, callEdit{e, budget.Amounts{budget.Worst: more * retry.Float(), budget.Calls: more}})
	}
	eachTry := func(e edit, best, worst float64) {
		if len(edits) <= 2*maxCauses {
			edits = append(edits, callEdit{e, budget.Amounts{budget.Best: best, budget.Worst: budget.Product(head.Tries.Float(), worst)}})
		}
	}
	if was.Model.Name != is.Model.Name {
		eachTry(newEdit(node.File.At(is.Model.Span), node.Name, "`model` `%s` → `%s`", was.Model.Name, is.Model.Name), 0, 0)
	}
	if e, found := toolsEdit(base.Node, node); found {
		eachTry(e, 0, 0)
	}
	raised := is.In.Value > was.In.Value && is.In != is.Out
	inputEdit := edit{at: node.File.At(is.In.Span)}
	if raised {
		inputEdit = countEdit(inputEdit.at, node.Name, "input `budget` raised", was.In.Value, is.In.Value).as(raiseEdit)
		eachTry(inputEdit, 0, 0)
	}
	if more := increase(base.Input, head.Input); more != 0 {
		if was.In.Value == is.In.Value || base.Input == 0 || head.Input == 0 {
			inputEdit = newEdit(inputEdit.at, node.Name, "the graph's input takes %s → %s tokens", base.Input, head.Input)
		} else if !raised {
			inputEdit = countEdit(inputEdit.at, node.Name, "input `budget`", was.In.Value, is.In.Value)
		}
		eachTry(inputEdit, 0, more)
	}
	if more := increase(base.Out, head.Out); more != 0 {
		eachTry(outputEdit(base.Node, node), more, more)
	}
	sources := newPairing(pointers(base.Sources), pointers(head.Sources))
	for _, key := range []func(*budget.Source) string{readName, func(s *budget.Source) string { return c.originName(&s.Value) }} {
		pairBy(sources, key, key)
	}
	if more := increase(base.Prompt.Instructions, head.Prompt.Instructions); more != 0 || was.Doc != is.Doc {
		eachTry(instructionsEdit(base, head, sources), more, more)
	}
	if more := increase(base.Prompt.Schema, head.Prompt.Schema); more != 0 {
		eachTry(schemaEdit(node), 0, more)
	}
	if more := increase(base.Prompt.Rest, head.Prompt.Rest); more != 0 {
		eachTry(c.promptEdit(base.Node, node), 0, more)
	}
	for pair := range sources.all() {
		c.source(node, pair, eachTry)
	}
	return edits
}

func increase(before, after budget.Tokens) float64 { return minus(after.Float(), before.Float()) }

// instructionsEdit finds the /// comment that changed: a node's own, one in its output, or one in something that it reads.
func instructionsEdit(base, head *budget.Call, sources *pairing[budget.Source]) edit {
	node, was, is := head.Node, base.Node.Decl, head.Node.Decl
	switch {
	case was.Doc == "" && is.Doc != "":
		return newEdit(namePlace(node), node.Name, "new instructions")
	case was.Doc != "" && is.Doc == "":
		return newEdit(namePlace(node), node.Name, "instructions removed")
	case was.Doc != is.Doc:
		return newEdit(namePlace(node), node.Name, "instructions edited")
	case !slices.Equal(descriptions(&was.Fields), descriptions(&is.Fields)):
		return newEdit(node.File.At(is.Fields.Span), node.Name, "descriptions of fields edited")
	}
	for pair := range sources.all() {
		if !pair.both() || pair.base.Store == nil || pair.head.Store == nil {
			continue
		}
		old, store := pair.base.Store.Decl, pair.head.Store
		if old.Doc != store.Decl.Doc || !slices.Equal(descriptions(&old.Fields), descriptions(&store.Decl.Fields)) {
			return newEdit(store.File.At(store.Decl.Name.Span), store.Name, "description edited").as(sizeEdit)
		}
	}
	return newEdit(namePlace(node), node.Name, "descriptions of what it reads and writes changed")
}

// descriptions returns the /// comments of fields, at any depth.
func descriptions(fields *syntax.Fields) (all []string) {
	for i := 0; fields.Documented && i < len(fields.List); i++ {
		if doc := fields.List[i].Doc; doc != "" {
			all = append(all, doc)
		}
		for t := fields.List[i].Type; t != nil; t = t.Elem {
			all = append(all, descriptions(&t.Fields)...)
		}
	}
	return all
}

// promptEdit finds why the text that names a node, its output and what it saves has another size.
func (c *comparison) promptEdit(base, head *check.Node) edit {
	same := func(was, is check.Write) bool {
		return c.storeName(was.Memory) == is.Memory.Name && was.Decl.Field.Name == is.Decl.Field.Name
	}
	switch {
	case !slices.EqualFunc(base.Writes, head.Writes, same):
		return newEdit(namePlace(head), head.Name, "`writes` changed")
	case len(head.Writes) > 0 && !sameTypes(&base.Decl.Fields, &head.Decl.Fields):
		return schemaEdit(head)
	}
	return newEdit(namePlace(head), head.Name, "its prompt has other names or figures in it")
}

func schemaEdit(node *check.Node) edit {
	return newEdit(node.File.At(node.Decl.Fields.Span), node.Name, "output schema changed")
}

func outputEdit(base, head *check.Node) edit {
	return countEdit(head.File.At(head.Decl.Out.Span), head.Name, "output `budget`", base.Decl.Out.Value, head.Decl.Out.Value)
}

func toolsEdit(base, head *check.Node) (e edit, found bool) {
	had := sorted.Set(names(base.Decl.Tools))
	added := slices.DeleteFunc(slices.Clone(check.Distinct(head.Decl.Tools)), func(tool syntax.Ident) bool {
		return sorted.Has(had, tool.Name)
	})
	if len(added) == 0 {
		return edit{}, false
	}
	noun := "tool"
	if len(added) > 1 {
		noun = "tools"
	}
	return newEdit(head.File.At(added[0].Span), head.Name, "new %s `%s`", noun, strings.Join(names(added), "`, `")), true
}

func names(idents []syntax.Ident) []string {
	all := make([]string, len(idents))
	for i, ident := range idents {
		all[i] = ident.Name
	}
	return all
}
