package compare

import (
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
)

// call splits the change in a node's call, with its retries, among edits. It also returns, with no
// tokens, what a reviewer should see although it moves none.
func (c *comparison) call(base, head *budget.Call) []charge {
	key := sides[budget.Call]{base, head}
	charges, known := c.calls[key]
	if known {
		return charges
	}
	node, was, is := head.Node, base.Node.Decl, head.Node.Decl
	if base.Tries != head.Tries {
		e := countEdit(failurePlace(node, is.Failure.Retries.Span), node.Name, "`retry`", was.Failure.Retries.Value, is.Failure.Retries.Value)
		charges = append(charges, charge{node: node.Name, edit: e, tokens: minus(head.Tries.Float(), base.Tries.Float()) * base.Total().Float()})
	}
	eachTry := func(e edit, tokens float64) {
		if len(charges) <= maxCauses {
			charges = append(charges, charge{node: node.Name, edit: e, tokens: budget.Product(head.Tries.Float(), tokens)})
		}
	}
	if was.Model.Name != is.Model.Name {
		eachTry(newEdit(node.File.At(is.Model.Span), node.Name, "`model` `%s` → `%s`", was.Model.Name, is.Model.Name), 0)
	}
	if e, found := toolsEdit(base.Node, node); found {
		eachTry(e, 0)
	}
	if is.In.Value > was.In.Value && is.In != is.Out {
		eachTry(countEdit(node.File.At(is.In.Span), node.Name, "input `budget` raised", was.In.Value, is.In.Value).as(raiseEdit), 0)
	}
	if head.Out != base.Out {
		eachTry(outputEdit(base.Node, node), float64(head.Out-base.Out))
	}
	p := newPairing(pointers(base.Sources), pointers(head.Sources))
	for _, key := range []func(*budget.Source) string{readName, c.supplierName} {
		pairBy(p, key, key)
	}
	for pair := range p.all() {
		c.source(node, pair, eachTry)
	}
	c.calls[key] = charges
	return charges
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
