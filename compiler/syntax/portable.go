package syntax

import (
	"cmp"
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
)

// A spelling is a form from Graft's release posts that the upstream compiler rejects.
type spelling uint8

const (
	extraCommas spelling = iota
	postRouting
	nodeMaxTokens
	unnamedOutput
	untypedList
	wrappedStruct
	bareGraph
	unboundedLoop
	nestedFlow

	spellingCount
)

// spellingTexts has a fix title only for the spellings that can be rewritten.
var spellingTexts = [spellingCount]struct{ subject, help, fix string }{
	extraCommas:   {"a comma between fields or at the end of a list", "leave the comma out", "remove the commas"},
	postRouting:   {"this spelling of a routing edge", "write `edge A -> { when field == value -> B  else -> done }`", "rewrite the routing edges"},
	nodeMaxTokens: {"`max_tokens` on a node", "write `budget: input/output`", "replace `max_tokens` with `budget`"},
	unnamedOutput: {"`produces` without a name", "name the output: `produces Name { … }`", "name each output after its node"},
	untypedList:   {"the type `list`", "say what the items are: `List<String>`", ""},
	wrappedStruct: {"a struct directly inside `Map` or `TokenBounded`", "use a `List` of structs, or the struct alone", ""},
	bareGraph:     {"a graph without a header", "add `(input: …, output: …, budget: …)`, join the steps with `->` and end them with `-> done`", ""},
	unboundedLoop: {"`foreach` without `max_iterations`", "add `, max_iterations: N` after the item's name", ""},
	nestedFlow:    {"a block inside `foreach`, or a `parallel` branch that is not one node,", "keep such steps at the top level of a graph", ""},
}

// spellingUses holds the first use of a spelling in a file, and the edits that rewrite them all.
type spellingUses struct {
	first diag.Span
	edits []diag.Edit
}

// nonportable notes a use of a spelling, with the edits that make it portable.
func (p *parser) nonportable(kind spelling, at diag.Span, edits ...diag.Edit) {
	seen := &p.spellings[kind]
	if seen.first.End == 0 || at.Start < seen.first.Start {
		seen.first = at
	}
	seen.edits = append(seen.edits, edits...)
}

func (p *parser) extraComma(comma diag.Span) { p.nonportable(extraCommas, comma, p.removal(comma)) }

func insertion(at int32, text string) diag.Edit {
	return diag.Edit{Span: diag.Span{Start: at, End: at}, Text: text}
}

// padded returns the edit that puts text in place of at, with a space on each side.
func (s *scanner) padded(at diag.Span, text string) diag.Edit {
	if s.src[at.Start-1] > ' ' {
		text = " " + text
	}
	if s.at(int(at.End)) > ' ' {
		text += " "
	}
	return diag.Edit{Span: at, Text: text}
}

// portabilityWarnings returns one warning for each spelling that the file uses, in source order.
func (p *parser) portabilityWarnings() diag.List {
	var warnings diag.List
	for kind := range p.spellings {
		seen, texts := &p.spellings[kind], &spellingTexts[kind]
		if seen.first.End == 0 {
			continue
		}
		d := warnings.Warnf(diag.SyntaxNonportable, p.log.file.At(seen.first), "%s is not portable: the upstream compiler rejects it", texts.subject)
		d.Help = texts.help
		if texts.fix != "" {
			// Without a comma, a stray `///` comment beside it could become a field's description.
			d.WithFix(texts.fix, seen.edits...).Fix.Safe = spelling(kind) != extraCommas || len(p.log.docs) == 0
		}
	}
	slices.SortFunc(warnings, func(a, b *diag.Diagnostic) int { return cmp.Compare(a.Start, b.Start) })
	return warnings
}
