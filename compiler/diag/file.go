// Package diag holds what every phase needs to talk about source text: files, spans,
// diagnostics, the compiler's codes, and the near spellings and numbers that messages use.
package diag

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// A Span is the half-open range of bytes [Start, End) in a File's Text.
type Span struct{ Start, End int32 }

// To returns the span from the start of s to the end of last.
func (s Span) To(last Span) Span { return Span{s.Start, last.End} }

// Extent returns s, so that generic code can ask anything that embeds a Span for it.
func (s Span) Extent() Span { return s }

// Contains reports whether inner lies within s.
func (s Span) Contains(inner Span) bool { return s.Start <= inner.Start && inner.End <= s.End }

// A File is one decoded source file. It is safe for concurrent use.
type File struct {
	Name string // canonical: relative to the root, with forward slashes
	Text string // UTF-8 without a byte order mark; line ends are as saved

	linesOnce  sync.Once
	lineStarts []int32

	blocksOnce  sync.Once
	runesBefore []int32 // per block of blockSize bytes
}

// blockSize bounds the work of finding a column, however long the line.
const blockSize = 1024

// A Place is a span in a file.
type Place struct {
	File *File
	Span
}

// At returns the place of span in f.
func (f *File) At(span Span) Place { return Place{f, span} }

// Slice returns the text of span.
func (f *File) Slice(span Span) string { return f.Text[span.Start:span.End] }

// Line returns the line that holds offset, counted from 1.
func (f *File) Line(offset int32) int {
	f.linesOnce.Do(f.findLines)
	line, _ := slices.BinarySearch(f.lineStarts, offset+1)
	return line
}

// LinesIn returns how many line ends a span holds. Unlike Line it builds no table, which makes it
// the cheaper way to number a few places in order.
func (f *File) LinesIn(span Span) int {
	text := f.Slice(span)
	count := strings.Count(text, "\n")
	if returns := strings.Count(text, "\r"); returns > 0 {
		count += returns - strings.Count(text, "\r\n")
	}
	return count
}

// Position returns the line and the column of offset. Both start at 1, and columns count
// Unicode code points.
func (f *File) Position(offset int32) (line, column int) {
	line = f.Line(offset)
	start := f.lineStarts[line-1]
	if offset-start <= blockSize {
		return line, 1 + countRunes(f.Text[start:offset])
	}
	return line, 1 + f.runeOffset(offset) - f.runeOffset(start)
}

// LineSpan returns the text of a line without its line end.
func (f *File) LineSpan(line int) Span {
	whole := f.WholeLine(line)
	return Span{whole.Start, whole.Start + int32(len(strings.TrimRight(f.Slice(whole), "\r\n")))}
}

// WholeLine returns the text of a line with its line end.
func (f *File) WholeLine(line int) Span {
	f.linesOnce.Do(f.findLines)
	if line < len(f.lineStarts) {
		return Span{f.lineStarts[line-1], f.lineStarts[line]}
	}
	return Span{f.lineStarts[line-1], int32(len(f.Text))}
}

func (f *File) findLines() {
	text := f.Text
	f.lineStarts = make([]int32, 1, strings.Count(text, "\n")+1)
	if strings.Contains(text, "\r") { // one LF for each line end, at the same offset
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", " \n"), "\r", "\n")
	}
	end := 0
	for line := range strings.Lines(text) {
		if end += len(line); text[end-1] == '\n' {
			f.lineStarts = append(f.lineStarts, int32(end))
		}
	}
}

func (f *File) runeOffset(offset int32) int {
	f.blocksOnce.Do(func() {
		f.runesBefore = make([]int32, len(f.Text)/blockSize+1)
		for i := 1; i < len(f.runesBefore); i++ {
			f.runesBefore[i] = f.runesBefore[i-1] + int32(countRunes(f.Text[(i-1)*blockSize:i*blockSize]))
		}
	})
	block := offset / blockSize
	return int(f.runesBefore[block]) + countRunes(f.Text[block*blockSize:offset])
}

// countRunes counts first bytes, so that counts add up even where a block splits a rune.
func countRunes(text string) int {
	count := 0
	for i := range len(text) {
		if utf8.RuneStart(text[i]) {
			count++
		}
	}
	return count
}
