package syntax

// The formatter never rebuilds source from the tree. It takes the file's tokens and comments as one
// list of atoms, lets the tree say where lines start (layout.go), and prints the atoms with new white
// space between them (print.go). So each comment keeps its neighbours, and strings and spellings keep
// their text. Beyond white space it only normalises counts, drops needless commas, shows a memory's
// storage and sorts a node's clauses.

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/graft-lang/graft-action/compiler/diag"
)

// Format returns the text of f in the standard layout, with f's own line ends. A file with syntax
// errors comes back as it is.
func Format(f *File) string {
	if f.Diagnostics.HasErrors() {
		return f.Source.Text
	}
	spare := spareAtoms.Get().(*atoms)
	defer spareAtoms.Put(spare)
	*spare = appendAtoms((*spare)[:0], f)
	atoms := *spare
	atoms.layOut(f)
	if strings.Contains(f.Source.Text, IgnoreDirective) {
		atoms.pinSilencedLines()
	}
	atoms = atoms.withoutExtraCommas()
	if len(f.Memories) > 0 {
		atoms = atoms.withStorage()
	}
	atoms.leadWithArrows()
	atoms.sortClauses()
	atoms.breakAroundComments()
	return atoms.print(LineEnd(f.Source.Text), len(f.Source.Text))
}

// LineEnd returns the first line end in text, or LF.
func LineEnd(text string) string {
	switch i := strings.IndexAny(text, "\r\n"); {
	case i < 0:
		return "\n"
	case strings.HasPrefix(text[i:], "\r\n"):
		return "\r\n"
	default:
		return text[i : i+1]
	}
}

// A gap is the white space before an atom.
type gap uint8

const (
	noGap gap = iota
	spaceGap
	wideGap   // between parallel branches: two spaces, or a line end if the block is broken
	indentGap // a new line that continues the declaration
	lineGap
	blankGap
)

// An atom is a token, a whole string or a comment.
type atom struct {
	text     string
	start    int32
	tok      token
	gap      gap   // that the layout wants before a token
	lineEnds uint8 // before it in the source, counted up to 2
	form     form
}

// A form is a set of flags on an atom.
type form uint8

const (
	pinned       form = 1 << iota // its source line must stay one line, with nothing added to it
	opensBlock                    // a brace whose items each have a line
	opensColumn                   // any other bracket, whose items have lines because of a comment
	declares                      // the keyword that starts a declaration
	lacksStorage                  // the max_tokens of a memory that does not name its storage
)

func (a *atom) is(f form) bool      { return a.form&f != 0 }
func (a atom) isDeclaration() bool  { return a.is(declares) }
func (a *atom) isLineComment() bool { return a.tok == tComment && a.text[1] == '/' }

// isIgnoreComment reports whether a is a comment whose place decides what it silences.
func (a atom) isIgnoreComment() bool {
	rest, found := strings.CutPrefix(strings.TrimLeft(a.text, "/* \t"), IgnoreDirective)
	return found && !strings.HasPrefix(rest, "-file")
}

type atoms []atom

// spareAtoms lets one file reuse the list of another, which takes several times the bytes of its text.
var spareAtoms = sync.Pool{New: func() any { return new(atoms) }}

func appendAtoms(list atoms, f *File) atoms {
	src, comments := f.Source.Text, f.Comments
	list = slices.Grow(list, len(src)/4)
	var end int32
	add := func(tok token, start int32, text string) {
		list = append(list, atom{text: text, start: start, tok: tok})
		if end == 0 {
			list[0].lineEnds = 1
		} else if space := src[end:start]; space != "" && space != " " {
			list[len(list)-1].lineEnds = uint8(min(f.Source.LinesIn(diag.Span{Start: end, End: start}), 2))
		}
		end = start + int32(len(text))
	}
	for s := newScanner(src, nil); ; {
		s.next()
		for ; len(comments) > 0 && comments[0].Start < s.span.Start; comments = comments[1:] {
			add(tComment, comments[0].Start, strings.TrimRight(f.Source.Slice(comments[0]), " \t"))
		}
		tok, start := s.tok, s.span.Start
		if tok == tEOF {
			return list
		}
		for s.templates > 0 {
			tok = tString
			s.next()
		}
		add(tok, start, src[start:s.span.End])
	}
}

// index returns the position of the atom that starts at offset.
func (list atoms) index(offset int32) int {
	return sort.Search(len(list), func(i int) bool { return list[i].start >= offset })
}

// nextToken returns the position of the first token after position i, or len(list).
func (list atoms) nextToken(i int) int {
	for i++; i < len(list) && list[i].tok == tComment; {
		i++
	}
	return i
}

// previousToken returns the position of the last token before position i, which must have one.
func (list atoms) previousToken(i int) int {
	for i--; list[i].tok == tComment; {
		i--
	}
	return i
}

// pinSilencedLines pins each line that an ignore comment applies to. Were such a line split or
// joined, the comment would silence something else.
func (list atoms) pinSilencedLines() {
	pinNext := false // an ignore comment stood alone on its line
	for start, end := 0, 0; start < len(list); start = end {
		for end++; end < len(list) && list[end].lineEnds == 0; {
			end++
		}
		line := list[start:end]
		ignores := slices.ContainsFunc(line, atom.isIgnoreComment)
		first := line.nextToken(-1)
		if first == len(line) {
			pinNext = pinNext || ignores
			continue
		}
		// Before a declaration the comment covers all of it, however it is laid out.
		oneDeclaration := line[first].isDeclaration() && !slices.ContainsFunc(line[first+1:], atom.isDeclaration)
		if ignores || pinNext && !oneDeclaration {
			for i := range line {
				line[i].form |= pinned
			}
		}
		pinNext = false
	}
}

// withoutExtraCommas drops the commas that end a list, or stand between fields or parallel branches.
func (list atoms) withoutExtraCommas() atoms {
	kept := list[:0]
	for i := range list {
		a := &list[i]
		if a.tok == tComma {
			next := &list[list.nextToken(i)]
			// Without the only token of its line, an ignore comment would silence the next line.
			mayBeAlone := a.is(pinned) && (a.lineEnds > 0 || kept[len(kept)-1].tok == tComment)
			if (next.tok.isCloser() || next.gap >= wideGap) && !mayBeAlone && !besideDoc(kept, list[i+1:]) {
				list[i+1].lineEnds = max(list[i+1].lineEnds, a.lineEnds)
				continue
			}
		}
		if len(kept) == i {
			kept = list[:i+1] // nothing has been dropped, so the atom is in its place
		} else {
			kept = append(kept, *a)
		}
	}
	return kept
}

// besideDoc reports whether a comma between two lists of atoms keeps a doc comment from the field
// below: the comment stands before the comma, or after it on its line.
func besideDoc(before, after atoms) bool {
	for i := len(before) - 1; before[i].tok == tComment; i-- {
		if IsDoc(before[i].text) {
			return true
		}
	}
	for i := 0; after[i].tok == tComment && after[i].lineEnds == 0; i++ {
		if IsDoc(after[i].text) {
			return true
		}
	}
	return false
}

// withStorage adds `, storage: file` to each memory that lacks it.
func (list atoms) withStorage() atoms {
	if !slices.ContainsFunc(list, func(a atom) bool { return a.is(lacksStorage) }) {
		return list
	}
	full := make(atoms, 0, len(list))
	for _, a := range list {
		full = append(full, a)
		if pin := a.form & pinned; a.is(lacksStorage) {
			full = append(full, atom{text: ",", tok: tComma, form: pin}, atom{text: "storage: file", tok: tName, gap: spaceGap, form: pin})
		}
	}
	return full
}

// leadWithArrows moves each arrow of a flow below any comments between it and its step.
func (list atoms) leadWithArrows() {
	for i := range list {
		if list[i].tok != tArrow || list[i].gap != lineGap || list[i+1].tok != tComment {
			continue
		}
		arrow, step := list[i], list.nextToken(i)
		if arrow.is(pinned) || list[step].is(pinned) || list[step].lineEnds == 0 {
			continue
		}
		list[i+1].lineEnds = max(list[i+1].lineEnds, arrow.lineEnds)
		arrow.lineEnds, list[step].lineEnds = list[step].lineEnds, 0
		copy(list[i:], list[i+1:step])
		list[step-1] = arrow
	}
}

// sortClauses puts the clauses of every node in the standard order, each with its comments.
func (list atoms) sortClauses() {
	var bounds []int // the keywords of the current node's clauses, then its closing brace
	depth, inNode := 0, false
	for i := range list {
		switch a := &list[i]; {
		case a.is(declares):
			inNode, bounds = a.tok == tNode, bounds[:0]
		case a.tok.isOpener():
			depth++
		case a.tok.isCloser():
			if depth--; depth == 0 && inNode && a.tok == tRBrace {
				list.sortNode(append(bounds, i))
			}
		case depth == 1 && inNode && a.tok.isClause():
			a.gap = lineGap
			if a.tok == tProduces {
				a.gap = blankGap
			}
			bounds = append(bounds, i)
		}
	}
}

func (list atoms) sortNode(bounds []int) {
	if slices.IsSortedFunc(bounds[:len(bounds)-1], func(i, j int) int { return cmp.Compare(list[i].tok, list[j].tok) }) {
		return
	}
	for n, keyword := range bounds {
		// A clause starts with the comments on the lines above it.
		start := list.previousToken(keyword) + 1
		for start < keyword && list[start].lineEnds == 0 {
			start++
		}
		if list[start].is(pinned) && list[start].lineEnds == 0 {
			return
		}
		bounds[n] = start
	}
	clauses := make([]atoms, len(bounds)-1)
	for n, start := range bounds {
		list[start].lineEnds = max(list[start].lineEnds, 1)
		if n < len(clauses) {
			clauses[n] = list[start:bounds[n+1]]
		}
	}
	slices.SortFunc(clauses, func(a, b atoms) int { return cmp.Compare(a[a.nextToken(-1)].tok, b[b.nextToken(-1)].tok) })
	copy(list[bounds[0]:], slices.Concat(clauses...))
}

// breakAroundComments gives each item of a bracket its own line if a comment there needs a line end.
func (list atoms) breakAroundComments() {
	var open []*atom
	for i := range list {
		switch a := &list[i]; {
		case a.tok.isOpener():
			open = append(open, a)
		case a.tok.isCloser():
			open = open[:len(open)-1]
		case a.tok == tComment && len(open) > 0 && (a.isLineComment() || a.lineEnds > 0):
			if inner := open[len(open)-1]; !inner.is(opensBlock) {
				inner.form |= opensColumn
			}
		}
	}
}
