package claude

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/tools"
)

// staysOpen reports whether a call needs the client's standard input while it runs: to allow each
// command (permissions.go), or to ask what the web tools have spent.
func staysOpen(access tools.Access) bool { return access.Limited || usesWeb(access) }

func usesWeb(access tools.Access) bool {
	return slices.Contains(access.Tools, "WebFetch") || slices.Contains(access.Tools, "WebSearch")
}

// inputWait is how long an input stays open for a program that prints nothing. It may be a wrapper
// that reads its input to the end before it does anything. The client itself starts in under a second.
var inputWait = 5 * time.Second

var errInputClosed = run.Fatal(errors.New("`claude` waits for the end of its input, so it cannot be allowed to run a command; " +
	"if it is a wrapper script, let it pass its input on as it comes, as `exec` does"))

// An input is the client's standard input. A write to it fails only if it is closed or the client
// has gone, and then the client's exit says why.
type input struct {
	pipe io.WriteCloser

	once   sync.Once // runs at the first event, or when inputWait runs out
	closed bool      // inputWait ran out before the first event
}

// send writes a call's data, and closes the input unless it must stay open.
func (in *input) send(ctx context.Context, message string, access tools.Access, inputWait time.Duration) {
	if !staysOpen(access) {
		_, _ = io.WriteString(in.pipe, message)
		in.pipe.Close()
		return
	}
	in.write(run.Object{"type": "user", "message": run.Object{"role": "user", "content": message}})
	select {
	case <-ctx.Done():
	case <-time.After(inputWait):
		in.once.Do(func() {
			in.closed = true
			in.pipe.Close()
		})
	}
}

// keepOpen is called at each event of the client. It reports whether the first came in time to keep the input open.
func (in *input) keepOpen() bool {
	in.once.Do(func() {})
	return !in.closed
}

// askUsage asks for the call's totals. The web tools make requests of their own, which the stream
// does not show until the call ends.
func (in *input) askUsage() {
	in.write(run.Object{"type": "control_request", "request_id": "usage", "request": run.Object{"subtype": "get_usage", "skip_behaviors": true}})
}

func (in *input) write(line run.Object) { _ = json.NewEncoder(in.pipe).Encode(line) }
