package report

import (
	"io"

	"github.com/graft-lang/graft-action/compiler/run"
)

// CallStarted shows someone who is watching a real run what it is waiting for.
func CallStarted(w io.Writer, call *run.Call) {
	t := NewTerminal(w)
	t.Print(Faint, "… ", call.Node.Name, " is running")
	if len(call.Iterations) > 0 {
		t.Print(Faint, ", in ", call.Iterations.String())
	}
	t.Line(Plain)
	_ = t.Flush() // progress is no result
}
