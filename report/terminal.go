package report

import (
	"bufio"
	"io"
	"os"
	"strconv"

	"github.com/fatih/color"
	"github.com/mattn/go-isatty"
	"github.com/mattn/go-runewidth"
)

// A Style is how text looks where there is colour.
type Style color.Attribute

// The styles.
const (
	Plain  = Style(color.Reset)
	Bold   = Style(color.Bold)
	Faint  = Style(color.Faint)
	Red    = Style(color.FgRed)
	Green  = Style(color.FgGreen)
	Yellow = Style(color.FgYellow)
	Cyan   = Style(color.FgCyan)
)

const outputBuffer = 32 << 10

// A Terminal writes text for people. All that it is given passes through Inert, line ends
// included, so only Line and Gap end a line. Flush reports the first error.
type Terminal struct {
	out     *bufio.Writer
	colored bool
	spaced  bool // nothing has been written since the start or the last Gap
}

// NewTerminal returns a Terminal that uses colour if w is a terminal and NO_COLOR is not set.
func NewTerminal(w io.Writer) *Terminal {
	file, isFile := w.(*os.File)
	return &Terminal{
		out:     bufio.NewWriterSize(w, outputBuffer),
		colored: isFile && !color.NoColor && isatty.IsTerminal(file.Fd()),
		spaced:  true,
	}
}

// Print adds texts to the current line.
func (t *Terminal) Print(style Style, texts ...string) {
	t.spaced = false
	for _, text := range texts {
		t.write(style, Inert(text))
	}
}

// Line adds texts to the current line and ends it.
func (t *Terminal) Line(style Style, texts ...string) {
	t.Print(style, texts...)
	t.write(Plain, "\n")
}

// Gap leaves an empty line, but never two and never at the start.
func (t *Terminal) Gap() {
	if !t.spaced {
		t.write(Plain, "\n")
	}
	t.spaced = true
}

// Flush writes what is buffered.
func (t *Terminal) Flush() error { return t.out.Flush() }

// write adds text that is already inert.
func (t *Terminal) write(style Style, text string) {
	if t.colored && style != Plain && text != "" {
		paint := color.New(color.Attribute(style))
		paint.EnableColor()
		text = paint.Sprint(text)
	}
	_, _ = t.out.WriteString(text) // the writer keeps its error for Flush
}

func (t *Terminal) number(n int) {
	_, _ = t.out.Write(strconv.AppendInt(t.out.AvailableBuffer(), int64(n), 10))
}

func (t *Terminal) pad(columns int) {
	const spaces = "                                "
	for ; columns > 0; columns -= len(spaces) {
		t.write(Plain, spaces[:min(columns, len(spaces))])
	}
}

// width returns how many columns inert text takes.
func width(text string) int {
	if printableASCII(text) {
		return len(text)
	}
	return runewidth.StringWidth(text)
}
