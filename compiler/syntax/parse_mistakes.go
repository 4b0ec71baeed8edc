package syntax

// This file names the mistakes of grammar that come from other languages and from prose.

import (
	"strconv"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
)

const (
	loopHelp   = "write `foreach(Node.output.field as item, max_iterations: 5) { … }`"
	choiceHelp = "a routing edge makes a choice: `edge A -> { when field == value -> B  else -> C }`"
)

// synonym returns the keyword that does the job of another language's word, or tEOF.
func synonym(word string) token {
	switch word {
	case "otherwise", "default", "_":
		return tElse
	case "if", "case":
		return tWhen
	case "agent":
		return tNode
	case "pipeline", "workflow":
		return tGraph
	case "max", "limit":
		return tMaxIterations
	case "end", "END", "stop", "exit":
		return tDone
	}
	return tEOF
}

// joinDigitGroups reads `20,000` or `20 000` as one number, and reports it.
func (p *parser) joinDigitGroups() {
	if after := p.at(int(p.span.End)); p.tok != tInt || after == ')' || after == '.' || after == '\n' {
		return
	}
	digits, end := p.text(), int(p.span.End)
	for len(digits) < longestQuote {
		size := 0
		for _, separator := range [...]string{",", " ", "'", "\u00a0", "\u202f"} {
			if strings.HasPrefix(p.src[end:], separator) {
				size = len(separator)
			}
		}
		group := end + size
		if size == 0 || !isDigit(p.at(group)) || !isDigit(p.at(group+1)) || !isDigit(p.at(group+2)) || p.tables.inName[p.at(group+3)] {
			break
		}
		digits, end = digits+p.src[group:group+3], group+3
	}
	if end > int(p.span.End) {
		p.span.End = int32(end)
		p.whole, _ = strconv.ParseInt(digits, 10, 54) // the largest number, if it is out of range
		replace(p.invalid(p.span, "digits are not grouped: %s is not one number", quoted(p.text())), digits)
	}
}

// hyphenated returns the span of the name that starts here and runs on through any of joiners, as
// `code-reviewer` does. It is the current token's span if there is no such name.
func (p *parser) hyphenated(joiners string) diag.Span {
	end := int(p.span.End)
	for p.tok.isWord() && strings.IndexByte(joiners, p.at(end)) >= 0 && p.tables.inName[p.at(end+1)] {
		for end++; p.tables.inName[p.at(end)]; {
			end++
		}
	}
	return spanOf(int(p.span.Start), end)
}

// joinHyphens reads `code-reviewer` as one name, and reports it.
func (p *parser) joinHyphens() {
	if p.at(int(p.span.End)) != '-' {
		return
	}
	if whole := p.hyphenated("-"); whole != p.span {
		p.tok, p.span = tName, whole
		p.invalid(whole, "a name cannot hold `-`").WithGuess(strings.ReplaceAll(p.text(), "-", "_"))
	}
}

// model parses the name of a model, for which people often write an API's id.
func (p *parser) model() Ident {
	whole := p.hyphenated("-./")
	if whole == p.span && (p.tok != tString || p.isQuotedName()) {
		return p.name("a model's name")
	}
	p.span = whole
	d := p.errorf(whole, "%s is not a model's name: Graft takes a plain name, not an API's id", quoted(strings.Trim(p.text(), `"`))).
		WithHelp("write `haiku`, `sonnet` or `opus`, or a name that `.graft.yml` gives a price under `models`")
	for _, family := range [...]string{"haiku", "sonnet", "opus"} {
		if strings.Contains(strings.ToLower(p.text()), family) {
			d.WithGuess(family)
		}
	}
	return p.ident()
}

// foreignStep reports a loop or a choice of another language. Nodes and graphs may have such names,
// so it takes a brace on the same line, or parentheses that hold no arguments.
func (p *parser) foreignStep() {
	var lacks, help string
	switch p.text() {
	case "while", "until", "repeat", "loop", "do":
		lacks, help = "every loop runs over a list", "for a list, "+loopHelp+"; to try again on a condition, route to a second node"
	case "for":
		lacks, help = "its loop is `foreach`", loopHelp
	case "if", "switch", "match", "when":
		lacks, help = "its steps always run", choiceHelp
	case "try":
		lacks, help = "a node says what happens when it fails", "give the node a clause such as `on_failure: retry(2, fallback(Other))`"
	default:
		return
	}
	s := p.lookahead()
	foreign := p.tok != tName
	if first := s.lookahead(); s.tok == tLParen && first.tok != tRParen && !startsField(&first) {
		foreign = true
	}
	for range longestQuote {
		if s.tok == tEOF || s.tok == tArrow || s.tok == tRBrace || s.tok == tForeach || s.tok == tParallel || s.tok != tLBrace && s.startsLine() {
			break
		}
		foreign = foreign || s.tok == tLBrace
		s.next()
	}
	if foreign {
		p.failf(p.span, "a flow has no %s: %s", p.found(), lacks).WithHelp("%s", help)
	}
}

// foreignDeclaration adds help to the error at a word that declares something in another language.
func (p *parser) foreignDeclaration(d *diag.Diagnostic) {
	switch p.text() {
	case "type", "enum", "struct", "interface", "class":
		d.WithHelp("a type is written where it is used: `level: enum(low, high)` or `user: User { name: String }`")
	case "const", "let", "var":
		d.WithHelp("a named value belongs to a graph, as a parameter with a default or as a `let` step")
	}
}

// foreignClause reports a word that starts no clause of a node.
func (p *parser) foreignClause() {
	switch d := p.expected("`reads`, `tools`, `writes`, `on_failure` or `produces`"); p.text() {
	case "prompt", "instructions", "description", "system", "role":
		d.WithHelp("a node's instructions are `///` comments directly above it")
	case "input", "inputs":
		d.WithHelp("a node's inputs are `reads: [Name, …]`")
	case "output", "outputs", "returns":
		d.WithHelp("a node's output is `produces Name { field: Type }`")
	case "model", "budget", "max_tokens":
		d.WithHelp(nodeHeaderHelp)
	}
}

// secondComparison reports the `&&` or `||` after a branch's condition, with the branches that do the same.
func (p *parser) secondComparison(first *Condition) {
	either := p.tok == tOr || p.text() == "or"
	second := p.src[p.span.End:min(p.lineEnd(int(p.span.End)), int(p.span.End)+4*longestQuote)]
	second, _, _ = strings.Cut(strings.ToValidUTF8(second, ""), "->")
	second = strings.TrimSpace(second)
	// Ruling out the first comparison ends the routing, which is right only if nothing else could match.
	ahead := p.lookahead()
	for ahead.tok != tRBrace && ahead.tok != tEOF && ahead.tok != tWhen && ahead.tok != tOr && ahead.text() != "or" {
		ahead.next()
	}
	d := p.failf(p.span, "a `when` makes one comparison, so %s is not allowed", p.found())
	if either {
		d.WithHelp("write two branches with the same target: `when %s -> …` and `when %s -> …`", first, second)
		return
	}
	if ahead.tok != tRBrace {
		d.WithHelp("let the node produce one `Bool` field for the whole condition, describe it in a `///` comment, and test that field")
		return
	}
	opposite := *first
	opposite.Op = [...]Op{Eq: Ne, Ne: Eq, Lt: Ge, Le: Gt, Gt: Le, Ge: Lt}[first.Op]
	d.WithHelp("the first branch that matches wins, so put `when %s -> …` first, with the target of `else` (or `done`), and then `when %s -> …`", &opposite, second)
}

// helpFrom gives help to the error, if any, that was reported after the first count errors and
// has none of its own.
func (p *parser) helpFrom(count int, help string) {
	if errors := p.log.errors; len(errors) > count && errors[count].Help == "" {
		errors[count].Help = help
	}
}
