package lsp

import (
	"cmp"
	"slices"
	"sync"
	"unicode/utf16"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// A mapper converts between byte offsets in a file and the protocol's positions, whose columns count
// UTF-16 units. It is safe for concurrent use.
type mapper struct {
	*diag.File
	bom bool // the editor's text starts with a byte order mark, which File lacks

	wide     []point // the characters that take two units
	wideOnce sync.Once
}

// A point is a line and a column as findings count them: from 1, and in code points.
type point struct{ line, column int }

func comparePoints(a, b point) int { return cmp.Or(a.line-b.line, a.column-b.column) }

func (m *mapper) pointAt(offset int32) point {
	line, column := m.Position(offset)
	return point{line, column}
}

func (m *mapper) findWide() {
	for i := range len(m.Text) {
		if m.Text[i] >= 0xf0 { // the first of four bytes
			m.wide = append(m.wide, m.pointAt(int32(i)))
		}
	}
}

func (m *mapper) convert(at point) protocol.Position {
	m.wideOnce.Do(m.findWide)
	first, _ := slices.BinarySearchFunc(m.wide, point{at.line, 0}, comparePoints)
	last, _ := slices.BinarySearchFunc(m.wide, at, comparePoints)
	units := at.column - 1 + last - first
	if m.bom && at.line == 1 {
		units++
	}
	return protocol.Position{Line: uint32(at.line - 1), Character: uint32(units)}
}

func (m *mapper) position(offset int32) protocol.Position { return m.convert(m.pointAt(offset)) }

func (m *mapper) rangeOf(span diag.Span) protocol.Range {
	return protocol.Range{Start: m.position(span.Start), End: m.position(span.End)}
}

func (m *mapper) rangeAt(at result.Place) protocol.Range {
	return protocol.Range{Start: m.convert(point{at.Line, at.Column}), End: m.convert(point{at.EndLine, at.EndColumn})}
}

// offset takes a position past the end of its line, or of the file, to mean that end.
func (m *mapper) offset(at protocol.Position) int32 {
	end := int32(len(m.Text))
	if int64(at.Line) >= int64(m.Line(end)) {
		return end
	}
	line, units := m.LineSpan(int(at.Line)+1), int64(at.Character)
	if m.bom && at.Line == 0 {
		units--
	}
	for i, r := range m.Slice(line) {
		if units -= int64(utf16.RuneLen(r)); units < 0 {
			return line.Start + int32(i)
		}
	}
	return line.End
}

func (m *mapper) whole() diag.Span { return diag.Span{End: int32(len(m.Text))} }

func (m *mapper) span(r protocol.Range) diag.Span {
	start, end := m.offset(r.Start), m.offset(r.End)
	return diag.Span{Start: min(start, end), End: max(start, end)}
}

// touches reports whether two spans overlap or meet, so that a cursor just after a word counts as on it.
func touches(a, b diag.Span) bool { return a.Start <= b.End && b.Start <= a.End }
