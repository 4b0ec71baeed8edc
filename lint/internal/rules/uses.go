package rules

import (
	"iter"
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// uses says what refers to each declaration, whether or not that can run.
type uses struct {
	names []nameUses // by symbol
	loops []*check.Step
	exprs []*check.Step // the steps with a name in an expression
	lets  []*check.Step

	variables map[string]bool // see isVariable
}

// nameUses is how one name is used.
type nameUses uint8

const (
	isRead        nameUses = 1 << iota
	isInput                // of a graph
	isResult               // of a graph
	isWritten              // as a memory
	isNamed                // as a node, anywhere
	isConsumed             // as a node whose output a route, a loop or an expression uses
	isTransformed          // as the source of an edge with transforms
)

func (p *pass) use(symbol *check.Symbol, how nameUses) {
	if symbol != nil {
		p.names[symbol.Index] |= how
	}
}

func (p *pass) useNode(node *check.Node, how nameUses) {
	if node != nil {
		p.use(node.Symbols[0], isNamed|how)
	}
}

func (p *pass) used(symbol *check.Symbol, how nameUses) bool { return p.names[symbol.Index]&how != 0 }

// outputUsed reports whether anything uses what a node produces.
func (p *pass) outputUsed(node *check.Node) bool {
	return p.used(node.Symbols[0], isRead|isResult|isConsumed) || p.used(node.Symbols[1], isRead|isResult)
}

func (p *pass) findUses() {
	p.names = make([]nameUses, p.NumSymbols())
	for _, node := range p.Nodes {
		for _, read := range node.Reads {
			p.use(read.Symbol, isRead)
		}
		for _, write := range node.Writes {
			if write.Memory != nil {
				p.use(write.Memory.Symbol, isWritten)
			}
		}
		p.useNode(node.Fallback, 0)
		if node.Route != nil {
			p.useNode(node, isConsumed)
		}
		for target := range flow.Targets(node) {
			p.useNode(target, 0)
		}
	}
	for _, edge := range p.Edges {
		p.useNode(edge.From, 0)
		p.useNode(edge.To, 0)
		if len(edge.Transforms) > 0 {
			p.useNode(edge.From, isTransformed)
		}
	}
	for _, graph := range p.Graphs {
		if graph.Input != nil {
			p.use(graph.Input.Symbol, isInput)
		}
		p.use(graph.Output, isResult)
		for _, param := range graph.Params {
			p.useNode(param.Default, 0)
		}
		for step := range check.Walk(graph.Steps) {
			p.findStepUses(step)
		}
	}
}

func (p *pass) findStepUses(step *check.Step) {
	p.useNode(step.Ref.Node, 0)
	for _, arg := range step.Args {
		p.useNode(arg.Ref.Node, 0)
	}
	for _, use := range step.Uses {
		p.consume(check.NodeRef{Node: use.Node, Param: use.Var})
	}
	if len(step.Uses) > 0 {
		p.exprs = append(p.exprs, step)
	}
	switch step.Decl.Kind {
	case syntax.ForeachStep:
		p.consume(step.Ref)
		p.loops = append(p.loops, step)
	case syntax.LetStep:
		p.lets = append(p.lets, step)
	}
}

// isVariable reports whether some graph has a variable of that name.
func (p *pass) isVariable(name string) bool {
	if p.variables == nil {
		p.variables = map[string]bool{}
		for _, graph := range p.Graphs {
			for _, v := range graph.Vars() {
				p.variables[v.Name.Name] = true
			}
		}
	}
	return p.variables[name]
}

func (p *pass) consume(ref check.NodeRef) {
	if nodes := ref.Nodes(); p.spend(len(nodes)) {
		for _, node := range nodes {
			p.useNode(node, isConsumed)
		}
	}
}

// readsOf yields the reads of reader that producer can supply.
func (p *pass) readsOf(reader, producer *check.Node) iter.Seq[*check.Read] {
	return func(yield func(*check.Read) bool) {
		if !p.spend(len(reader.Reads)) {
			return
		}
		for i := range reader.Reads {
			read := &reader.Reads[i]
			if (read.Symbol == producer.Symbols[0] || read.Symbol == producer.Symbols[1]) && !yield(read) {
				return
			}
		}
	}
}

// reads reports whether reader reads what producer produces.
func (p *pass) reads(reader, producer *check.Node) bool {
	for range p.readsOf(reader, producer) {
		return true
	}
	return !p.spend(0)
}

// mayHave reports whether a node's output can have a field, counting those of its fallbacks.
func (p *pass) mayHave(node *check.Node, field string) bool {
	for attempt := range flow.Attempts(node) {
		if attempt.Decl.Fields.Find(field) != nil || !p.spend(1) {
			return true
		}
	}
	return false
}

func hasName(names []syntax.Ident, name string) bool {
	return slices.ContainsFunc(names, func(n syntax.Ident) bool { return n.Name == name })
}
