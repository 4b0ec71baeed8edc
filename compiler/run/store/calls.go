package store

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/run"
)

// The folders of a session.
const (
	outputDir = "node_outputs" // each node's latest output
	callDir   = "calls"        // every call
)

// A CallLog shows the calls of the latest run to people, in a file for each and a line for each.
type CallLog struct {
	dir    *Dir
	folder string
	lock   *flock.Flock

	log   *os.File
	calls int
	nodes map[string]string // the node that each name in outputDir stands for
}

// A loggedCall is the file of one call.
type loggedCall struct {
	Node       string     `json:"node"`
	Model      string     `json:"model"`
	Iteration  string     `json:"iteration,omitempty"`
	Actual     tokens     `json:"tokens"`
	Dollars    float64    `json:"usd"`
	Estimated  tokens     `json:"estimated"`
	DurationMS int64      `json:"duration_ms"`
	Output     run.Object `json:"output"`
	Error      string     `json:"error,omitempty"`
}

type tokens struct {
	Input  int64 `json:"input"`
	Output int64 `json:"output"`
}

// NewCallLog replaces the last run's log with a new one, which must be closed. If that run is still
// going, the new log gets a numbered folder and file instead.
func (d *Dir) NewCallLog() (*CallLog, error) {
	if err := d.Prepare(); err != nil {
		return nil, err
	}
	l := &CallLog{dir: d, folder: SessionDir, nodes: make(map[string]string)}
	suffix := ""
	for n := 2; l.lock == nil; n++ {
		var err error
		if l.lock, err = d.tryLock("session" + suffix); err != nil {
			return nil, err
		} else if l.lock == nil {
			suffix = "-" + strconv.Itoa(n)
			l.folder = path.Join(SessionDir, "run"+suffix)
		}
	}
	log := ".graft/token_log" + suffix + ".txt"
	err := errors.Join(d.Remove(log), d.Clear(path.Join(l.folder, outputDir)), d.Clear(path.Join(l.folder, callDir)))
	if err == nil {
		l.log, err = d.root.OpenFile(log, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	}
	if err != nil {
		return nil, errors.Join(err, l.lock.Unlock())
	}
	return l, nil
}

// Record saves a finished call, and logs its tokens against its worst case.
func (l *CallLog) Record(record *run.Record, estimate budget.Try) error {
	call := loggedCall{
		Node: record.Node.Name, Model: record.Node.Decl.Model.Name, Iteration: record.Iterations.String(),
		Actual: tokens{record.Spent.Input, record.Spent.Output}, Dollars: record.Spent.Dollars, Estimated: tokens{int64(estimate.In), int64(estimate.Out)},
		DurationMS: record.Duration.Milliseconds(), Output: record.Output,
	}
	l.calls++
	label, outcome := strings.TrimSpace(call.Node+" "+call.Iteration), "ok"
	if record.Err != nil {
		call.Error, outcome = record.Err.Error(), "failed"
	}
	_, logErr := fmt.Fprintf(l.log, "%04d %s: input %d (estimated %d), output %d (estimated %d), %s\n", l.calls, label,
		call.Actual.Input, call.Estimated.Input, call.Actual.Output, call.Estimated.Output, outcome)
	name := l.fileName(call.Node)
	data, err := layout.Value(call)
	err = cmp.Or(err, logErr, l.dir.Create(path.Join(l.folder, callDir, fmt.Sprintf("%04d-%s", l.calls, name)), append(data, '\n')))
	if err != nil || record.Err != nil {
		return err
	}
	return l.dir.WriteJSON(path.Join(l.folder, outputDir, name), call.Output)
}

// fileName returns a node's file name, numbered if another node's name differs only by case.
func (l *CallLog) fileName(node string) string {
	stem := strings.ToLower(node)
	for n := 2; l.nodes[stem] != "" && l.nodes[stem] != node; n++ {
		stem = strings.ToLower(node) + "-" + strconv.Itoa(n)
	}
	l.nodes[stem] = node
	return stem + ".json"
}

// Close releases the log, and leaves its files.
func (l *CallLog) Close() error { return errors.Join(l.log.Close(), l.lock.Unlock()) }
