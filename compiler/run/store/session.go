package store

import (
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

// A Session records the calls of one run.
type Session struct {
	dir    *Dir
	folder string
	lock   *flock.Flock

	log   *os.File
	calls int
	nodes map[string]string // the node that each name in outputDir stands for
}

// A savedCall is the file of one call.
type savedCall struct {
	Node       string     `json:"node"`
	Model      string     `json:"model"`
	Iteration  string     `json:"iteration,omitempty"`
	Actual     tokens     `json:"tokens"`
	Estimated  tokens     `json:"estimated"`
	DurationMS int64      `json:"duration_ms"`
	Output     run.Object `json:"output"`
	Error      string     `json:"error,omitempty"`
}

type tokens struct {
	Input  int64 `json:"input"`
	Output int64 `json:"output"`
}

// NewSession replaces the last run's session with a new one, which must be closed. If that run is
// still going, the new session gets a numbered folder and log instead.
func (d *Dir) NewSession() (*Session, error) {
	if err := d.Prepare(); err != nil {
		return nil, err
	}
	s := &Session{dir: d, folder: SessionDir, nodes: make(map[string]string)}
	suffix := ""
	for n := 2; s.lock == nil; n++ {
		lock, err := d.newLock("session" + suffix)
		if err != nil {
			return nil, err
		}
		if free, err := lock.TryLock(); err != nil {
			return nil, err
		} else if free {
			s.lock = lock
		} else {
			suffix = "-" + strconv.Itoa(n)
			s.folder = path.Join(SessionDir, "run"+suffix)
		}
	}
	log := ".graft/token_log" + suffix + ".txt"
	err := errors.Join(d.Remove(log), d.Clear(path.Join(s.folder, outputDir)), d.Clear(path.Join(s.folder, callDir)))
	if err == nil {
		s.log, err = d.root.OpenFile(log, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	}
	if err != nil {
		return nil, errors.Join(err, s.lock.Unlock())
	}
	return s, nil
}

// Record saves a finished call, and logs its tokens against the estimate.
func (s *Session) Record(record *run.Record, estimate *budget.Call) error {
	call := savedCall{
		Node: record.Node.Name, Model: record.Node.Decl.Model.Name, Iteration: record.Iterations.String(),
		Actual: tokens{record.Tokens.Input, record.Tokens.Output}, Estimated: tokens{int64(estimate.In), int64(estimate.Out)},
		DurationMS: record.Duration.Milliseconds(), Output: record.Output,
	}
	s.calls++
	label, outcome := strings.TrimSpace(call.Node+" "+call.Iteration), "ok"
	if record.Err != nil {
		call.Error, outcome = record.Err.Error(), "failed"
	}
	_, logErr := fmt.Fprintf(s.log, "%04d %s: input %d (estimated %d), output %d (estimated %d), %s\n", s.calls, label,
		call.Actual.Input, call.Estimated.Input, call.Actual.Output, call.Estimated.Output, outcome)
	name := s.fileName(call.Node)
	err := errors.Join(logErr, s.dir.WriteJSON(path.Join(s.folder, callDir, fmt.Sprintf("%04d-%s", s.calls, name)), call))
	if err != nil || record.Err != nil {
		return err
	}
	return s.dir.WriteJSON(path.Join(s.folder, outputDir, name), call.Output)
}

// fileName returns a node's file name, numbered if another node's name differs only by case.
func (s *Session) fileName(node string) string {
	stem := strings.ToLower(node)
	for n := 2; s.nodes[stem] != "" && s.nodes[stem] != node; n++ {
		stem = strings.ToLower(node) + "-" + strconv.Itoa(n)
	}
	s.nodes[stem] = node
	return stem + ".json"
}

// Close ends the session, and leaves its files.
func (s *Session) Close() error { return errors.Join(s.log.Close(), s.lock.Unlock()) }
