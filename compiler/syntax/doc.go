package syntax

// A doc comment starts with exactly `///` and has its line to itself. It belongs to the node, context,
// memory or field below it. Other comments may stand between the two, but no empty line.

import (
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
)

// IgnoreDirective starts the comments that silence findings.
const IgnoreDirective = "graft:ignore"

// IsDoc reports whether a comment has the form of a doc comment.
func IsDoc(comment string) bool {
	text, ok := strings.CutPrefix(comment, "///")
	return ok && !strings.HasPrefix(text, "/") && !strings.HasPrefix(strings.TrimLeft(text, " \t"), IgnoreDirective)
}

// doc returns the text of the doc comments above the current token, and takes them off log.docs.
func (p *parser) doc() string {
	docs, comments, after := p.log.docs, p.log.comments.items, p.prevEnd
	if len(docs) == 0 || docs[len(docs)-1].Start < after {
		return ""
	}
	if after > 0 {
		after = int32(p.lineEnd(int(after))) // a comment on that line is about that line
	}
	var lines []string
	below := p.span.Start
	for _, comment := range slices.Backward(comments) {
		if len(docs) == 0 || comment.Start < after || p.log.file.LinesIn(diag.Span{Start: comment.End, End: below}) > 1 {
			break
		}
		if comment == docs[len(docs)-1] {
			line := strings.TrimPrefix(p.src[comment.Start+3:comment.End], " ")
			docs, lines = docs[:len(docs)-1], append(lines, strings.TrimRight(line, " \t"))
		}
		below = comment.Start
	}
	p.log.docs, p.docsTaken = docs, p.docsTaken+len(lines)
	slices.Reverse(lines)
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}

// unattachedDocs warns once of each run of doc comments that belongs to nothing. Its author may
// believe that a model reads it.
func (p *parser) unattachedDocs() (warnings diag.List) {
	file := p.log.file
	for i, doc := range p.log.docs {
		if i == 0 || strings.TrimSpace(p.src[p.log.docs[i-1].End:doc.Start]) != "" {
			d := warnings.Warnf(diag.SyntaxDocUnattached, file.At(doc), "this `///` comment reaches no model: it is not directly above a node, a context, a memory or a field").
				WithHelp("move it there, on a line of its own with no empty line below, or start it with `//`").
				WithFix("make it a plain comment")
			d.Fix.Safe = false // it may have been meant as instructions
		}
		fix := warnings[len(warnings)-1].Fix
		fix.Edits = append(fix.Edits, diag.Edit{Span: diag.Span{Start: doc.Start, End: doc.Start + 1}})
	}
	return warnings
}
