package check

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// An infoBuilder walks a bound program and fills its Info.
type infoBuilder struct {
	*Info
	program *Program
	only    string     // if not empty, other names and all fields are left out
	file    *diag.File // of the declaration being walked

	contexts, memories, nodes, outputs, readable, graphs Scope

	vars      map[*Var]*Def
	passed    map[*Var][]*Def  // the nodes that a Node parameter can stand for
	answerers map[**Def][]*Def // see withFallbacks
	usedVars  map[*syntax.Expr]*Var
	// The variables in scope, and the Node parameters among them, linked through Def.previous.
	lastVar, nodeParams *Def
	anyVar              *Def // the variables of all graphs, since a routing edge's condition may test any of them

	literals []*syntax.Value
	settled  map[*syntax.Value]bool // the literals whose other side in a comparison is known
	computed []*Def                 // what expressions read

	// These maps identify a list of definitions by the address of its first element.
	merged map[**Def]Scope
	tied   map[**Def]bool
}

func (b *infoBuilder) add(name Name) []*Def {
	if word := name.File.Slice(name.Span); word != "" && b.wants(word) { // the parser may have found no name
		b.Names = append(b.Names, name)
	}
	b.tie(name.Defs)
	return name.Defs
}

func (b *infoBuilder) wants(name string) bool { return b.only == "" || b.only == name }

func (b *infoBuilder) define(name syntax.Ident, def Def, scopes ...Scope) *Def {
	def.Name, def.Place = name.Name, b.file.At(name.Span)
	defs := b.add(Name{Place: def.Place, Defs: []*Def{&def}})
	for _, scope := range scopes {
		if others := scope[def.Name]; others != nil {
			scope[def.Name] = append(others, &def)
		} else if def.Name != "" {
			scope[def.Name] = defs
		}
	}
	return &def
}

func (b *infoBuilder) use(name syntax.Ident, scope Scope) []*Def { return b.useTop(name, scope, 0) }

// useTop is use where a declaration may stand that could be imported.
func (b *infoBuilder) useTop(name syntax.Ident, scope Scope, kinds uint16) []*Def {
	return b.add(Name{Place: b.file.At(name.Span), Defs: scope[name.Name], scope: scope, kinds: kinds})
}

// members returns the members of all of defs.
func (b *infoBuilder) members(defs []*Def) Scope {
	switch len(defs) {
	case 0:
		return nil
	case 1:
		return defs[0].Members
	}
	all := b.merged[&defs[0]]
	if all == nil {
		all = Scope{}
		seen := map[*Def]bool{} // else each `let b = a ?? a` would double the lists
		for _, def := range defs {
			for name, members := range def.Members {
				for _, member := range members {
					if !seen[member] {
						seen[member], all[name] = true, append(all[name], member)
					}
				}
			}
		}
		b.merged[&defs[0]] = all
	}
	return all
}

// maxFallbacks keeps the work on a long chain of fallbacks from growing with its square.
const maxFallbacks = 16

// withFallbacks adds to some nodes those whose answer may take the place of theirs.
func (b *infoBuilder) withFallbacks(nodes []*Def) []*Def {
	if len(nodes) == 0 || b.only != "" {
		return nodes
	}
	all := b.answerers[&nodes[0]]
	if all == nil {
		all = slices.Clip(nodes)
		for _, def := range nodes {
			for next, n := def.Node.Fallback, 0; next != nil && n < maxFallbacks; next, n = next.Fallback, n+1 {
				all = append(all, b.nodes[next.Name]...)
			}
		}
		b.answerers[&nodes[0]] = all
	}
	return all
}

// tie records that defs share a name, and so do their members of one name.
func (b *infoBuilder) tie(defs []*Def) {
	if len(defs) > 1 && !b.tied[&defs[0]] {
		b.tied[&defs[0]], b.Ties = true, append(b.Ties, defs)
		b.tieMembers(defs)
	}
}

func (b *infoBuilder) tieMembers(defs []*Def) {
	for _, members := range b.members(defs) {
		b.tie(members)
	}
}

func (b *infoBuilder) declarations() {
	for _, store := range slices.Concat(b.program.Contexts, b.program.Memories) {
		if !b.wants(store.Decl.Name.Name) {
			continue
		}
		b.file = store.File
		kind, scope := ContextDef, b.contexts
		if store.Memory {
			kind, scope = MemoryDef, b.memories
		}
		b.define(store.Decl.Name, Def{Kind: kind, Store: store, Members: b.body(&store.Decl.Fields)}, scope, b.readable)
	}
	for _, node := range b.program.Nodes {
		if !b.wants(node.Name) && !b.wants(node.Decl.Output.Name) {
			continue
		}
		b.file = node.File
		fields := b.body(&node.Decl.Fields)
		b.define(node.Decl.Name, Def{Kind: NodeDef, Node: node, Members: fields}, b.nodes, b.outputs, b.readable)
		b.define(node.Decl.Output, Def{Kind: OutputDef, Node: node, Members: fields}, b.outputs, b.readable)
	}
	for _, defs := range b.readable {
		b.tie(defs)
	}
	b.file = b.program.File.Source
	for _, graph := range b.program.Graphs {
		params := Scope{}
		for _, param := range graph.Params {
			b.vars[param] = b.define(param.Name, Def{Kind: ParamDef, Var: param}, params)
		}
		b.define(graph.Decl.Name, Def{Kind: GraphDef, Graph: graph, Members: params}, b.graphs)
	}
}

func (b *infoBuilder) body(fields *syntax.Fields) Scope {
	if b.only != "" {
		return nil
	}
	return b.fields(fields, Scope{})
}

func (b *infoBuilder) fields(fields *syntax.Fields, scope Scope) Scope {
	for i := range fields.List {
		field := &fields.List[i]
		def := b.define(field.Name, Def{Kind: FieldDef, Field: field}, scope)
		b.typ(field.Type, def)
	}
	return scope
}

// typ defines the names in a field's type as members of that field.
func (b *infoBuilder) typ(t *syntax.Type, field *Def) {
	if t == nil {
		return
	}
	if field.Members == nil && (t.Kind == syntax.StructType || t.Kind == syntax.EnumType) {
		field.Members = Scope{}
	}
	if t.Kind == syntax.StructType {
		b.define(t.Name, Def{Kind: StructDef, Field: field.Field})
		b.fields(&t.Fields, field.Members)
	}
	for _, value := range t.Values {
		b.define(value, Def{Kind: EnumDef, Field: field.Field}, field.Members)
	}
	b.typ(t.Key, field)
	b.typ(t.Elem, field)
}

func (b *infoBuilder) imported(name syntax.Ident) []*Def {
	return slices.DeleteFunc(slices.Concat(b.contexts[name.Name], b.nodes[name.Name]), func(def *Def) bool { return def.File == b.file })
}

func (b *infoBuilder) node(node *Node) {
	b.file = node.File
	self := &Def{Members: b.members(b.nodes[node.Name])}
	for _, read := range node.Decl.Reads {
		fields := b.members(b.useTop(read.Name, b.readable, 1<<ContextDef|1<<NodeDef|1<<OutputDef))
		for _, field := range read.Fields {
			b.use(field, fields)
		}
	}
	for _, write := range node.Decl.Writes {
		fields := b.members(b.use(write.Memory, b.memories))
		b.use(write.Field, fields)
		for name, produced := range self.Members {
			if saved := fields[name]; saved != nil && (write.Field.Name == "" || write.Field.Name == name) {
				b.tie(slices.Concat(produced, saved))
			}
		}
	}
	if fallback := b.useTop(node.Decl.Failure.Fallback, b.nodes, 1<<NodeDef); fallback != nil {
		b.tieMembers([]*Def{self, fallback[0]})
	}
}

func (b *infoBuilder) edge(decl *syntax.Edge) {
	fields := b.members(b.withFallbacks(b.useTop(decl.From, b.nodes, 1<<NodeDef)))
	b.useTop(decl.To, b.nodes, 1<<NodeDef)
	for _, transform := range decl.Transforms {
		var defs []*Def
		for _, field := range transform.Fields {
			defs = b.use(field, fields)
		}
		if where := transform.Where; where != nil {
			b.value(&where.Value, b.use(where.Name, b.members(defs)))
		}
	}
	from := b.program.Node(decl.From.Name)
	for i, branch := range decl.Branches {
		if !branch.Done() {
			b.useTop(branch.Target, b.nodes, 1<<NodeDef)
		}
		if branch.When == nil {
			continue
		}
		b.useTop(branch.When.Source, b.nodes, 1<<NodeDef)
		name := Name{Place: b.file.At(branch.When.Name.Span), Defs: fields[branch.When.Name.Name], scope: fields, vars: b.anyVar}
		if from != nil && from.Route != nil && from.Route.Decl == decl {
			bound := &from.Route.Branches[i]
			if name.Defs = slices.Clip(name.Defs); bound.Field == nil {
				name.Defs = nil
			}
			for _, v := range bound.Vars {
				name.Defs = append(name.Defs, b.vars[v])
			}
		}
		b.literals = append(b.literals, &branch.When.Value)
		b.value(&branch.When.Value, b.add(name))
	}
}

// wordOf returns a word, or a string without its quotes, as a name.
func wordOf(value *syntax.Value) (word syntax.Ident, ok bool) {
	if value.Kind == syntax.StringValue && value.End-value.Start == int32(len(value.Text)+2) {
		return syntax.Ident{Name: value.Text, Span: diag.Span{Start: value.Start + 1, End: value.End - 1}}, true
	}
	return syntax.Ident{Name: value.Text, Span: value.Span}, value.Kind == syntax.WordValue
}

// value records a word or a string as a use of an enum's value, if it is compared with an enum.
func (b *infoBuilder) value(value *syntax.Value, compared []*Def) {
	word, ok := wordOf(value)
	if !ok {
		return
	}
	b.settled[value] = len(compared) > 0 && compared[0].Kind == FieldDef
	values := b.members(compared)
	for _, defs := range values {
		if defs[0].Kind == EnumDef {
			b.use(word, values)
			b.settled[value] = true
		}
		return // the first member shows what they all are
	}
}

func (b *infoBuilder) guess() {
	values := b.members(b.computed)
	for _, literal := range b.literals {
		if word, ok := wordOf(literal); ok && !b.settled[literal] && slices.ContainsFunc(values[word.Name], isEnumValue) {
			b.Guesses = append(b.Guesses, Name{Place: b.file.At(word.Span), Defs: values[word.Name]})
		}
	}
}

func isEnumValue(def *Def) bool { return def.Kind == EnumDef }

// linked returns a copy of a variable, at the head of a list.
func linked(v Def, list *Def) *Def {
	v.previous = list
	return &v
}

func (b *infoBuilder) graph(graph *Graph) {
	b.useTop(graph.Decl.Input, b.contexts, 1<<ContextDef)
	b.useTop(graph.Decl.Output, b.outputs, 1<<NodeDef|1<<OutputDef)
	b.lastVar, b.nodeParams = nil, nil
	for _, param := range graph.Params {
		def := b.vars[param]
		def.previous, b.lastVar = b.lastVar, def
		value := param.Param.Default
		if !param.IsNode() {
			if b.anyVar = linked(*def, b.anyVar); value != nil {
				b.literals = append(b.literals, value)
			}
			continue
		}
		if b.nodeParams = linked(*def, b.nodeParams); value != nil && value.Kind == syntax.WordValue {
			b.useTop(syntax.Ident{Name: value.Text, Span: value.Span}, b.nodes, 1<<NodeDef)
		}
	}
	b.steps(graph.Steps)
}

func (b *infoBuilder) steps(steps []Step) {
	for i := range steps {
		step, outer := &steps[i], b.lastVar
		for _, use := range step.Uses {
			b.usedVars[use.Expr] = use.Var
		}
		switch decl := step.Decl; decl.Kind {
		case syntax.RunStep:
			b.nodeRef(decl.Name, step.Ref)
		case syntax.CallStep:
			b.call(step)
		case syntax.LetStep:
			b.declareVar(step.Var, b.expr(decl.Value))
		case syntax.ParallelStep:
			for _, branch := range step.Branches {
				b.steps(branch)
				b.lastVar = outer
			}
		case syntax.ForeachStep:
			b.declareVar(step.Var, b.use(decl.Loop.Field, b.members(b.withFallbacks(b.nodeRef(decl.Name, step.Ref)))))
			b.steps(step.Body)
			b.lastVar = outer
		}
	}
}

func (b *infoBuilder) declareVar(v *Var, value []*Def) {
	b.lastVar = b.define(v.Name, Def{Kind: VarDef, Var: v, Members: b.members(value), previous: b.lastVar})
	if b.vars[v] = b.lastVar; len(value) > 0 && value[0].Kind == FieldDef {
		b.lastVar.Field = value[0].Field
	}
	b.anyVar = linked(*b.lastVar, b.anyVar)
}

// nodeRef records a name where a Node parameter may stand, and returns the nodes that it can mean.
func (b *infoBuilder) nodeRef(name syntax.Ident, ref NodeRef) []*Def {
	use := Name{Place: b.file.At(name.Span), Defs: b.nodes[name.Name], scope: b.nodes, kinds: 1 << NodeDef, vars: b.nodeParams}
	if ref.Param == nil {
		return b.add(use)
	}
	use.Defs = []*Def{b.vars[ref.Param]}
	b.add(use)
	if b.passed[ref.Param] == nil {
		for _, node := range ref.Nodes() {
			b.passed[ref.Param] = append(b.passed[ref.Param], b.nodes[node.Name]...)
		}
	}
	return b.passed[ref.Param]
}

func (b *infoBuilder) call(step *Step) {
	params := b.members(b.use(step.Decl.Name, b.graphs))
	bound := step.Args
	for i := range step.Decl.Args {
		arg := &step.Decl.Args[i]
		b.use(arg.Name, params)
		var ref Arg
		if len(bound) > 0 && bound[0].Decl == arg {
			ref, bound = bound[0], bound[1:]
		}
		if ref.Param != nil && ref.Param.IsNode() && arg.Value.Kind == syntax.RefExpr {
			b.nodeRef(arg.Value.Path[0], ref.Ref)
		} else {
			b.expr(arg.Value)
		}
	}
}

// expr records the names in an expression, and returns the definitions whose value it can have.
func (b *infoBuilder) expr(e *syntax.Expr) (values []*Def) {
	switch e.Kind {
	case syntax.LiteralExpr:
		b.literals = append(b.literals, e.Value)
	case syntax.RefExpr:
		values = b.path(e)
		b.computed = append(b.computed, values...)
	}
	compares := e.Kind == syntax.BinaryExpr && len(e.Ops) == 1 && (e.Ops[0].Op == syntax.Eq || e.Ops[0].Op == syntax.Ne)
	chooses := e.Kind == syntax.ParenExpr || e.Kind == syntax.IfExpr || e.Kind == syntax.BinaryExpr && e.Ops[0].Op == syntax.Coalesce
	alike := e.Operands // those that are compared, or stand in for each other
	if e.Kind == syntax.IfExpr && len(alike) > 0 {
		b.expr(&alike[0])
		alike = alike[1:]
	}
	for i := range alike {
		if operand := b.expr(&alike[i]); compares || chooses {
			values = append(values, operand...)
		}
	}
	for _, operand := range alike {
		if operand.Kind == syntax.LiteralExpr {
			b.value(operand.Value, values)
		}
	}
	if compares {
		b.tieMembers(values)
		return nil
	}
	return values
}

func (b *infoBuilder) path(e *syntax.Expr) []*Def {
	first := Name{Place: b.file.At(e.Path[0].Span), Defs: b.nodes[e.Path[0].Name], scope: b.nodes, kinds: 1 << NodeDef, vars: b.lastVar}
	var defs []*Def
	switch v := b.usedVars[e]; {
	case v == nil:
		defs = b.withFallbacks(b.add(first))
	case v.IsNode():
		defs = b.withFallbacks(b.nodeRef(e.Path[0], NodeRef{Param: v}))
	default:
		first.Defs = []*Def{b.vars[v]}
		defs = b.add(first)
	}
	for _, field := range e.Path[1:] {
		if len(defs) > 0 && defs[0].Kind == FieldDef && defs[0].Field.Type.Base().Kind == syntax.MapType {
			if key := defs[0].Field.Type.Base().Key; key != nil && key.Kind == syntax.EnumType {
				b.use(field, b.members(defs))
			}
			defs = []*Def{{Members: b.members(defs)}} // field is a key, and no member
			continue
		}
		defs = b.use(field, b.members(defs))
	}
	return defs
}
