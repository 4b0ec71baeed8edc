package store

import (
	"errors"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// The folders of a session.
const (
	outputDir = "node_outputs" // each node's latest output
	callDir   = "calls"        // every call
)

// A Session records the calls of one run. It is safe for concurrent use.
type Session struct {
	dir    *Dir
	folder string
	lock   *flock.Flock

	mu    sync.Mutex
	log   *os.File
	calls int
	nodes map[string]string // the node that each name in outputDir stands for
}

// A Call is what a session keeps of one call of a node.
type Call struct {
	Node       string `json:"node"`
	Model      string `json:"model"`
	Iteration  string `json:"iteration,omitempty"`
	Actual     Tokens `json:"tokens"`
	Estimated  Tokens `json:"estimated"`
	DurationMS int64  `json:"duration_ms"`
	Output     any    `json:"output,omitempty"`
	Error      string `json:"error,omitempty"`
}

// Tokens is the size of a call.
type Tokens struct {
	Input  int64 `json:"input"`
	Output int64 `json:"output"`
}

// NewSession clears what the last run left and starts a session, which must be closed. While that
// run is still going, this one takes a numbered folder and log beside its own.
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

// Clear removes a folder below SessionDir. A link on the way there could lead to memory or to the
// user's files, so it is an error.
func (d *Dir) Clear(folder string) error {
	for parent := path.Dir(folder); strings.HasPrefix(parent, SessionDir); parent = path.Dir(parent) {
		if _, err := d.root.Readlink(parent); err == nil {
			return fmt.Errorf("%s is a symbolic link, so it is not cleared; make it a folder", d.Path(parent))
		}
	}
	return d.Remove(folder)
}

// Path returns the session's folder.
func (s *Session) Path() string { return s.dir.Path(s.folder) }

// Record saves a finished call, and logs its tokens against the estimate.
func (s *Session) Record(call *Call) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls++
	label, outcome := strings.TrimSpace(call.Node+" "+call.Iteration), "ok"
	if call.Error != "" {
		outcome = "failed"
	}
	_, logErr := fmt.Fprintf(s.log, "%04d %s: input %d (estimated %d), output %d (estimated %d), %s\n", s.calls, label,
		call.Actual.Input, call.Estimated.Input, call.Actual.Output, call.Estimated.Output, outcome)
	name := s.fileName(call.Node)
	err := errors.Join(logErr, s.dir.WriteJSON(path.Join(s.folder, callDir, fmt.Sprintf("%04d-%s", s.calls, name)), call))
	if err != nil || call.Error != "" {
		return err
	}
	return s.dir.WriteJSON(path.Join(s.folder, outputDir, name), call.Output)
}

// fileName keeps apart nodes whose names differ only by case.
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
