package syntax

// maxIndent keeps deep nesting from multiplying the size of a file.
const maxIndent = 20

// A printer writes atoms with the white space between them.
type printer struct {
	out     []byte
	lineEnd string
	open    []openBracket
	indent  int   // of the current line
	last    *atom // nil at the start of the file
	token   *atom // the last atom that was no comment
}

type openBracket struct {
	*atom
	indent int // of the line that it stands on
}

func (list atoms) print(lineEnd string, sizeHint int) string {
	p := printer{out: make([]byte, 0, sizeHint+sizeHint/8), lineEnd: lineEnd, token: new(atom)}
	for i := 0; i < len(list); {
		if a := &list[i]; p.continuesLine(a) {
			if a.gap == spaceGap {
				p.out = append(p.out, ' ')
			}
			p.out = append(p.out, a.text...)
			p.last, p.token, i = a, a, i+1
			continue
		}
		end := list.nextToken(i - 1)
		if end == len(list) {
			p.comments(list[i:], lineGap, 0)
			break
		}
		p.tokenAfter(list[i:end], &list[end])
		i = end + 1
	}
	if p.last != nil {
		p.out = append(p.out, lineEnd...)
	}
	return string(p.out)
}

// continuesLine reports whether a is a plain token after a plain token, so that its own gap holds.
// Most are, and tokenAfter would write them no differently.
func (p *printer) continuesLine(a *atom) bool {
	return a.gap <= spaceGap && a.form == 0 && a.tok != tComment && !a.tok.isOpener() && !a.tok.isCloser() &&
		p.last == p.token && p.token.form == 0 && p.token.tok != tComma
}

// plan returns the gap that the layout wants before token a, and its indent if it starts a line.
func (p *printer) plan(a *atom) (gap, int) {
	if len(p.open) == 0 {
		if a.is(declares) {
			return a.gap, 0
		}
		return a.gap, 1
	}
	inner := p.open[len(p.open)-1]
	broken := inner.is(opensBlock | opensColumn)
	switch {
	case broken && (a.tok.isCloser() || p.token == inner.atom || a.gap == wideGap),
		inner.is(opensColumn) && p.token.tok == tComma:
		return lineGap, inner.indent + 1
	case a.gap < lineGap && inner.is(opensBlock):
		return a.gap, inner.indent + 2
	}
	return a.gap, inner.indent + 1
}

// tokenAfter writes token a and the comments before it.
func (p *printer) tokenAfter(comments atoms, a *atom) {
	want, indent := p.plan(a)
	ownLine := p.comments(comments, want, indent)
	switch {
	case ownLine && a.lineEnds == 0:
		want = spaceGap
	case ownLine && a.lineEnds > 1 && want >= lineGap && !a.tok.isCloser():
		want = blankGap
	case ownLine:
		want = lineGap
	case len(comments) > 0 && p.last.isLineComment():
		want = max(want, lineGap)
	case len(comments) > 0 && !a.tok.isCloser() && a.tok != tComma:
		want = max(want, spaceGap)
	}
	if a.is(pinned) && a.lineEnds == 0 {
		if want > wideGap {
			want = spaceGap
		}
	} else if a.is(pinned) || p.last != nil && p.last.is(pinned) {
		want = max(want, lineGap)
	}

	if a.tok.isCloser() {
		inner := p.open[len(p.open)-1]
		p.open = p.open[:len(p.open)-1]
		p.write(a, want, inner.indent)
		p.indent = inner.indent
	} else {
		p.write(a, want, indent)
	}
	if a.tok.isOpener() {
		p.open = append(p.open, openBracket{a, p.indent})
	}
	p.token = a
}

// comments writes the comments before a token that wants the given gap, and reports whether one of
// them starts a line. The first that does takes over the token's blank line.
func (p *printer) comments(comments atoms, want gap, indent int) (ownLine bool) {
	for i := range comments {
		comment := &comments[i]
		switch {
		case comment.lineEnds == 0:
			p.write(comment, spaceGap, indent)
			continue
		case !ownLine && want == blankGap, comment.lineEnds > 1 && (ownLine || !p.token.tok.isOpener()):
			p.write(comment, blankGap, indent)
		default:
			p.write(comment, lineGap, indent)
		}
		ownLine = true
	}
	return ownLine
}

func (p *printer) write(a *atom, before gap, indent int) {
	switch {
	case p.last == nil:
	case before <= wideGap:
		p.out = append(p.out, "  "[:before]...)
	default:
		if before == blankGap {
			p.out = append(p.out, p.lineEnd...)
		}
		p.out = append(p.out, p.lineEnd...)
		for range min(indent, maxIndent) {
			p.out = append(p.out, "  "...)
		}
		p.indent = indent
	}
	p.out = append(p.out, a.text...)
	p.last = a
}
