package syntax

import (
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
)

// declaration parses one item of a file. Imports come first, and the rest in any order.
func (p *parser) declaration() {
	const what = "a declaration (`context`, `memory`, `node`, `edge`, `graph` or `import`)"
	p.start, p.braces = p.span.Start, 0
	if !p.tok.isDeclaring() && !p.misspelt("a declaration", tImport, tGraph) {
		if p.damaged { // the remains of the declaration before
			p.breakOff()
		}
		p.foreignDeclaration(p.expected(what))
	}
	p.damaged = p.tok == tBroken
	p.pastImports = p.pastImports || p.tok != tImport && p.tok != tBroken
	switch p.tok {
	case tImport:
		p.importDecl()
	case tContext:
		p.contexts.push(p.store())
	case tMemory:
		p.memories.push(p.store())
	case tNode:
		p.nodes.push(p.node())
	case tEdge:
		p.edges.push(p.edge())
	case tGraph:
		p.graphs.push(p.graph())
	}
	if p.tok == tBroken || p.salvaging {
		p.breakOff()
		p.salvaging = false
		p.skipUntil(p.mayStartDeclaration)
	}
}

// import { NAME, … } from STRING
func (p *parser) importDecl() {
	if p.pastImports {
		p.errorf(p.span, "an import must come before all declarations").WithHelp("move it to the top of the file")
	}
	defer p.helpFrom(len(p.log.errors), "write `import { Name, … } from \"./file.gft\"`")
	start := p.advance()
	open := p.open(tLBrace)
	mark := p.idents.mark()
	for more := true; more; more = p.more(open) {
		p.idents.push(p.name("a name to import"))
		if p.tok == tFrom {
			p.unclosed(open)
		}
	}
	names := p.idents.take(p, mark)
	p.expect(tFrom)
	if p.tok != tString {
		p.expectedLiteral("a path in double quotes")
		return
	}
	path := p.stringValue()
	if strings.Contains(path.Text, `\`) {
		path.Text = strings.ReplaceAll(path.Text, `\`, "/")
		path.Text = strings.ReplaceAll(path.Text, "//", "/")
		p.invalid(path.Span, "an import path takes forward slashes, not a backslash").
			WithHelp("write `/` between folders, on every system").
			WithFix("use forward slashes", diag.Edit{Span: path.Span, Text: quoteString(path.Text)})
	}
	p.imports.push(Import{Span: p.from(start), Names: names, Path: path.Text, PathSpan: path.Span})
}

// context NAME(max_tokens: COUNT) FIELDS
// memory NAME(max_tokens: COUNT) FIELDS
// memory NAME(max_tokens: COUNT, storage: file) FIELDS
func (p *parser) store() Store {
	isMemory := p.tok == tMemory
	doc := p.doc()
	start := p.advance()
	store := Store{Doc: doc, Name: p.name("a name")}
	switch p.tok {
	case tColon:
		p.retired("context Name(max_tokens: 500) { field: Type }")
	case tLBrace:
		p.expected("`(max_tokens: …)`")
	}
	open := p.open(tLParen)
	p.label(tMaxTokens)
	store.MaxTokens = p.count()
	if isMemory && p.tok == tComma && p.peek() != tRParen {
		p.next()
		p.label(tStorage)
		if p.offer("file"); p.tok.isWord() && p.text() != "file" {
			p.errorf(p.span, "unknown storage %s: the only one is `file`", p.found()).WithGuess("file")
		}
		p.word("`file`")
	}
	p.closeHeader(open)
	p.salvage(tLBrace)
	store.Fields = p.fields()
	store.Span = p.from(start)
	return store
}

// node NAME(model: NAME, budget: COUNT/COUNT) { CLAUSE … }
func (p *parser) node() Node {
	doc := p.doc()
	start := p.advance()
	n := Node{Doc: doc, Name: p.name("a name for the node")}
	if p.tok == tLBrace {
		p.retired("node Name(model: sonnet, budget: 2k/1k) { … }")
	}
	errors := len(p.log.errors)
	open := p.open(tLParen)
	p.label(tModel)
	n.Model = p.model()
	if p.tok == tRParen {
		p.expected("`,` and the node's budget").WithHelp(budgetHelp)
	}
	p.expect(tComma)
	p.nodeBudget(&n)
	p.closeHeader(open)
	p.helpFrom(errors, nodeHeaderHelp)
	p.salvage(tLBrace)

	var seen [tProduces - tReads + 1]diag.Span
	for body := p.openBlock(); p.inBlock(body, startsClause); {
		if !p.tok.isClause() && !p.misspelt("a clause", tReads, tProduces) {
			p.foreignClause()
			continue
		}
		if first := &seen[p.tok-tReads]; first.End == 0 {
			*first = p.span
		} else {
			p.errorf(p.span, "`%s` is given twice in this node", p.tok).WithRelated(p.log.file.At(*first), "first given here")
		}
		p.clause(&n)
		p.strayComma("clauses")
	}
	// Where a clause follows, the mistake is the brace that ended the node.
	if seen[tProduces-tReads].End == 0 && !p.damaged && !p.tok.isClause() {
		p.log.errorf(diag.ParseMissingField, n.Name.Span, "node %s has no `produces` clause", quoted(n.Name.Name)).
			WithHelp("say what it returns: `produces Name { field: Type }`")
	}
	n.Span = p.from(start)
	return n
}

func startsClause(s *scanner) bool { return s.tok.isClause() }

// strayComma reports a comma after an item of a block that takes none.
func (p *parser) strayComma(items string) {
	if p.tok == tComma {
		p.errorf(p.span, "%s are not separated by commas", items).WithHelp("remove the `,`").WithFix("remove `,`", p.removal(p.span))
		p.next()
	}
}

const (
	budgetHelp     = "a node's budget is `input/output`, such as `budget: 4k/1k`"
	nodeHeaderHelp = "a node's header has two settings, in this order: `(model: sonnet, budget: 4k/1k)`"
)

func (p *parser) nodeBudget(n *Node) {
	if p.tok == tMaxTokens {
		keyword := p.advance()
		p.expect(tColon)
		n.In = p.count()
		n.Out = n.In
		p.nonportable(nodeMaxTokens, keyword,
			diag.Edit{Span: keyword, Text: "budget"}, insertion(n.In.End, "/"+p.log.file.Slice(n.In.Span)))
		return
	}
	p.label(tBudget)
	n.In = p.count()
	if !p.got(tSlash) {
		p.expected("`/` and the output budget").WithHelp(budgetHelp)
	}
	n.Out = p.count()
}

// reads: [READ, …]
// writes: [WRITE, …]
// tools: [WORD, …]
// on_failure: FAILURE
// produces NAME FIELDS
func (p *parser) clause(n *Node) {
	kind := p.tok
	keyword := p.advance()
	if kind == tProduces {
		p.produces(n, keyword)
		return
	}
	p.expect(tColon)
	if kind == tOnFailure {
		n.Failure = p.failure()
		return
	}
	if p.tok.isWord() && !p.startsLine() {
		p.expected("`[`").WithHelp("even one name stands in a list: `%s: [Name]`", kind)
	}
	open := p.open(tLBracket)
	if p.got(tRBracket) {
		return
	}
	switch kind {
	case tReads:
		for more := true; more; more = p.more(open) {
			p.reads.push(p.read())
		}
		n.Reads = p.reads.take(p, 0)
	case tWrites:
		for more := true; more; more = p.more(open) {
			p.writes.push(p.write())
		}
		n.Writes = p.writes.take(p, 0)
	default:
		n.Tools = p.words(open, "a tool's name")
	}
}

func (p *parser) produces(n *Node, keyword diag.Span) {
	if p.tok == tColon {
		p.errorf(p.span, "`produces` takes no colon").WithHelp("remove the `:`").WithFix("remove `:`", p.removal(p.span))
		p.next()
	}
	if p.tok == tLBrace {
		// An output may share its node's name, and is then known by no other.
		p.nonportable(unnamedOutput, keyword, insertion(keyword.End, " "+n.Name.Name))
	} else {
		n.Output = p.name("a name for the output")
	}
	if p.tok != tLBrace {
		p.expected("`{`").WithHelp("an output lists its fields, even if another node has the same: `produces Name { field: Type }`")
	}
	n.Fields = p.fields()
}

// NAME
// NAME.WORD
// NAME.{WORD, …}
func (p *parser) read() Read {
	read := Read{Name: p.name("the name of a context, a memory or an output")}
	if p.got(tDot) {
		if p.tok == tLBrace {
			read.Fields = p.words(p.open(tLBrace), "a field's name")
		} else {
			read.Fields = listOf(p, p.word("a field's name"))
			if p.tok == tDot {
				p.failf(p.span, "a read names only top-level fields").WithHelp("write `Name.field`, with no `output` between the two")
			}
		}
	}
	read.Span = p.from(read.Name.Span)
	return read
}

// NAME
// NAME.WORD
func (p *parser) write() Write {
	write := Write{Memory: p.name("a memory's name")}
	if p.got(tDot) {
		write.Field = p.word("a field's name")
	}
	write.Span = p.from(write.Memory.Span)
	return write
}

// retry(INTEGER)
// retry(INTEGER, FALLBACK)
// FALLBACK
// skip
// abort
func (p *parser) failure() Failure {
	const what = "`retry`, `fallback`, `skip` or `abort`"
	start := p.span
	var failure Failure
	p.misspelt(what, tRetry, tAbort)
	switch p.tok {
	case tRetry:
		if p.next(); p.tok != tLParen {
			p.expected("`(`").WithHelp("say how often: `retry(2)`")
		}
		open := p.open(tLParen)
		failure.Retries = p.integer()
		if p.tok == tComma && p.peek() != tRParen {
			p.next()
			failure.Fallback = p.fallback()
		}
		p.closeHeader(open)
	case tFallback:
		failure.Fallback = p.fallback()
	case tSkip, tAbort:
		failure.Skip = p.tok == tSkip
		p.next()
	default:
		p.expected(what)
	}
	failure.Span = p.from(start)
	return failure
}

// fallback(NAME)
func (p *parser) fallback() Ident {
	p.expect(tFallback)
	open := p.open(tLParen)
	name := p.name("a node's name")
	p.close(open)
	return name
}
