package syntax

import (
	"strings"
	"sync"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/internal/arena"
)

// maxDepth is how deep types, expressions and flows may nest.
const maxDepth = 200

// Parse parses a whole file. It always returns a File; see its Diagnostics.
func Parse(src *diag.File) *File { return ParseIn(nil, src) }

// ParseIn is Parse for a tree that lives in an arena.
func ParseIn(scratch *arena.Arena, src *diag.File) *File {
	p := newParser(src)
	p.arena = scratch
	p.reserveNodes(src.Text)
	defer p.release()
	for p.tok != tEOF && !p.log.stopped {
		p.declaration()
	}
	file := box(p, File{
		Source:      src,
		Imports:     p.imports.take(p, 0),
		Contexts:    p.contexts.take(p, 0),
		Memories:    p.memories.take(p, 0),
		Nodes:       p.nodes.take(p, 0),
		Edges:       p.edges.take(p, 0),
		Graphs:      p.graphs.take(p, 0),
		Comments:    p.log.comments.take(p, 0),
		Diagnostics: p.log.errors,
	})
	if file.Diagnostics == nil {
		file.Diagnostics = append(p.portabilityWarnings(), p.unattachedDocs()...)
	} else if d := wrapping(file); d != nil && !p.log.garbled {
		file.Diagnostics = diag.List{d}
	}
	return file
}

// A Parser parses many files in the same memory. The zero value is ready for concurrent use.
type Parser struct{ arenas arena.Pool }

// Borrow calls use with a file's tree. No pointer into the tree may outlive the call.
func (shared *Parser) Borrow(src *diag.File, use func(*File)) {
	scratch := shared.arenas.Get()
	defer shared.arenas.Put(scratch)
	use(ParseIn(scratch, src))
}

// ParseImports parses only the imports at the top of a file, and leaves out those that are broken.
func ParseImports(src *diag.File) []Import {
	p := newParser(src)
	defer p.release()
	for p.tok != tEOF && !p.log.stopped && (p.tok == tImport || !p.tok.isDeclaring()) {
		p.declaration()
	}
	return p.imports.take(p, 0)
}

// A parser is a recursive descent over one file. recover.go tells how it deals with errors.
//
// Above a method stand the forms that it accepts, one to a line, as they look in source. Capitals
// name a token or another method, and … repeats the part before it.
type parser struct {
	scanner
	listStacks
	progress
	arena *arena.Arena
}

// progress is the state that starts afresh with each file.
type progress struct {
	depth       int
	cursor      *cursor // nil unless an editor asks what could stand somewhere
	docsTaken   int
	pastImports bool
	looseFlow   bool // in a graph without a header, where arrows are optional
	inLoop      bool
	inFunction  bool // among a function's arguments, where `1,000` is two numbers
	spellings   [spellingCount]spellingUses

	held       token // the real token while tok is tBroken
	start      int32 // of the current declaration
	damaged    bool  // the current declaration has lost its structure
	salvaging  bool  // the rest of the declaration is parsed for its tree alone, and no error is reported
	sawRetired bool
}

type listStacks struct {
	imports    listStack[Import]
	contexts   listStack[Store]
	memories   listStack[Store]
	nodes      listStack[Node]
	edges      listStack[Edge]
	graphs     listStack[Graph]
	idents     listStack[Ident]
	fieldLists listStack[Field]
	reads      listStack[Read]
	writes     listStack[Write]
	transforms listStack[Transform]
	branches   listStack[Branch]
	steps      listStack[Step]
	operands   listStack[Expr]
	operators  listStack[Operator]
}

var parsers = sync.Pool{New: func() any { return &parser{scanner: scanner{log: new(log)}} }}

func newParser(src *diag.File) *parser {
	p := parsers.Get().(*parser)
	p.log.file = src
	p.scanner = newScanner(src.Text, p.log)
	if i := strings.IndexByte(src.Text, 0); i >= 0 {
		p.log.notText(spanOf(i, i+1), "the file holds a NUL byte: it is binary, or UTF-16 without a byte order mark")
		return p
	}
	p.next()
	return p
}

func (p *parser) release() {
	for _, stack := range [...]interface{ reset() }{
		&p.imports, &p.contexts, &p.memories, &p.nodes, &p.edges, &p.graphs, &p.idents, &p.fieldLists, &p.reads,
		&p.writes, &p.transforms, &p.branches, &p.steps, &p.operands, &p.operators, &p.log.comments,
	} {
		stack.reset()
	}
	*p.log = log{comments: p.log.comments}
	p.scanner, p.progress, p.arena = scanner{log: p.log}, progress{}, nil
	parsers.Put(p)
}

// from returns the span from start to the end of the last token consumed.
func (p *parser) from(start diag.Span) diag.Span {
	return diag.Span{Start: start.Start, End: max(p.prevEnd, start.Start)}
}

// advance consumes the current token and returns its span.
func (p *parser) advance() diag.Span {
	span := p.span
	p.next()
	return span
}

// got consumes the current token if it is tok.
func (p *parser) got(tok token) bool {
	if p.tok != tok {
		return false
	}
	p.next()
	return true
}

// expect consumes tok, which is punctuation or a keyword.
func (p *parser) expect(tok token) diag.Span {
	span := p.span
	if !p.got(tok) {
		p.missing(tok)
	}
	return span
}

// label consumes `keyword:`.
func (p *parser) label(keyword token) {
	p.expect(keyword)
	p.expect(tColon)
}

func (p *parser) ident() Ident {
	id := Ident{p.text(), p.span}
	p.next()
	return id
}

// name consumes a Name. what says in an error which name belongs here.
func (p *parser) name(what string) Ident {
	p.joinHyphens()
	if p.tok != tName {
		return p.missingName(what)
	}
	return p.ident()
}

// word consumes a Name or a keyword.
func (p *parser) word(what string) Ident {
	p.joinHyphens()
	return p.bareWord(what)
}

// bareWord is word for an expression, where a `-` after it subtracts.
func (p *parser) bareWord(what string) Ident {
	if !p.tok.isWord() {
		return p.missingName(what)
	}
	return p.ident()
}

// count consumes a Count.
func (p *parser) count() Count {
	if p.tok != tInt && p.tok != tKilo {
		if d := p.expected("a whole number such as `500` or `4k`"); p.held == tFloat && p.at(int(p.span.End)-4) == '.' {
			d.WithHelp("digits are not grouped with `.`")
		}
		return Count{}
	}
	p.joinDigitGroups()
	value := p.whole
	return Count{value, p.advance()}
}

// integer consumes an Int.
func (p *parser) integer() Count {
	switch p.tok {
	case tInt:
	case tKilo:
		replace(p.errorf(p.span, "`k` is not allowed in this number"), formatNumber(p.number()))
	default:
		p.expected("a whole number")
	}
	return p.count()
}

// A bracket is an opening bracket that waits for its closer.
type bracket struct {
	diag.Span
	tok token
}

func (p *parser) open(tok token) bracket { return bracket{p.expect(tok), tok} }

func (p *parser) close(open bracket) {
	if !p.got(open.tok.closer()) {
		p.missingCloser(open, quoted(open.tok.closer().String()))
	}
}

// more consumes what follows an item of a list: a comma, or the closer, when it returns false.
func (p *parser) more(open bracket) bool {
	if p.tok == tComma {
		comma := p.advance()
		if p.tok != open.tok.closer() {
			return true
		}
		p.extraComma(comma)
	}
	if !p.got(open.tok.closer()) {
		p.missingCloser(open, "`,` or "+quoted(open.tok.closer().String()))
	}
	return false
}

// closeHeader ends a declaration's parentheses after their last setting.
func (p *parser) closeHeader(open bracket) {
	if p.tok == tComma && p.peek() == tRParen {
		p.extraComma(p.advance())
	}
	p.close(open)
}

// words parses `WORD, …` and the closer of open.
func (p *parser) words(open bracket, what string) []Ident {
	mark := p.idents.mark()
	for more := true; more; more = p.more(open) {
		p.idents.push(p.word(what))
	}
	return p.idents.take(p, mark)
}

// nest notes one more level of nesting, until unnest.
func (p *parser) nest() {
	if p.depth++; p.depth > maxDepth && p.tok != tBroken {
		p.log.errorf(diag.InputLimit, p.span, "nesting is deeper than the limit of %d levels", maxDepth)
		p.breakOff()
	}
}

func (p *parser) unnest() { p.depth-- }
