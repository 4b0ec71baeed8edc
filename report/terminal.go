package report

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"strings"

	"github.com/fatih/color"
	"github.com/mattn/go-isatty"
	"github.com/mattn/go-runewidth"
)

// A textStyle is how text looks where there is colour.
type textStyle color.Attribute

const (
	plain  = textStyle(color.Reset)
	bold   = textStyle(color.Bold)
	faint  = textStyle(color.Faint)
	red    = textStyle(color.FgRed)
	green  = textStyle(color.FgGreen)
	yellow = textStyle(color.FgYellow)
	cyan   = textStyle(color.FgCyan)
)

const outputBuffer = 32 << 10

// A terminal writes text for people. All that it is given passes through Inert, line ends
// included, so only Line and Gap end a line. Flush reports the first error.
type terminal struct {
	out     *bufio.Writer
	line    []byte // kept until it ends, since parts that are each inert can together spell a runner's command
	colored bool
	spaced  bool // nothing has been written since the start or the last Gap
}

// newTerminal returns a terminal that uses colour if w is a terminal and NO_COLOR is not set.
func newTerminal(w io.Writer) *terminal {
	file, isFile := w.(*os.File)
	return &terminal{
		out:     bufio.NewWriterSize(w, outputBuffer),
		colored: isFile && !color.NoColor && isatty.IsTerminal(file.Fd()),
		spaced:  true,
	}
}

// Print adds texts to the current line.
func (t *terminal) Print(style textStyle, texts ...string) {
	t.spaced = false
	for _, text := range texts {
		t.write(style, Inert(text))
	}
}

// Line adds texts to the current line and ends it.
func (t *terminal) Line(style textStyle, texts ...string) {
	t.Print(style, texts...)
	t.endLine("\n")
}

// Gap leaves an empty line, but never two and never at the start.
func (t *terminal) Gap() {
	if !t.spaced {
		t.endLine("\n")
	}
	t.spaced = true
}

// Flush writes what is buffered.
func (t *terminal) Flush() error {
	t.endLine("")
	return t.out.Flush()
}

func (t *terminal) endLine(end string) {
	if bytes.Contains(t.line, []byte("::")) || bytes.Contains(t.line, []byte("##[")) {
		t.line = []byte(withoutCommands(string(t.line)))
	}
	_, _ = t.out.Write(append(t.line, end...)) // the writer keeps its error for Flush
	t.line = t.line[:0]
}

// write adds text that is already inert.
func (t *terminal) write(style textStyle, text string) {
	if t.colored && style != plain && text != "" {
		paint := color.New(color.Attribute(style))
		paint.EnableColor()
		text = paint.Sprint(text)
	}
	t.line = append(t.line, text...)
}

func (t *terminal) pad(columns int) { t.write(plain, strings.Repeat(" ", columns)) }

// width returns how many columns inert text takes.
func width(text string) int {
	if printableASCII(text) {
		return len(text)
	}
	return runewidth.StringWidth(text)
}
