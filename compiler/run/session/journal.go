package session

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/graft-lang/graft-action/compiler/jsonobject"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/store"
)

const journalVersion = 1

// An entry is one line of a journal, and sets one or two of these fields.
type entry struct {
	Version int      `json:"version,omitempty"`
	Request *Request `json:"request,omitempty"` // the first line, and again when the run is resumed
	ID      string   `json:"id,omitempty"`      // of the run's record; with Request

	Spent  *run.Spent `json:"spent,omitempty"` // by the whole run so far
	Call   *savedCall `json:"call,omitempty"`
	Forget []string   `json:"forget,omitempty"` // the keys of failed calls that a resumed run makes again
	Read   store.Seen `json:"read,omitempty"`   // from a memory
	Wrote  store.Seen `json:"wrote,omitempty"`  // to a memory
}

// A savedCall is a call that ran to its end, with an answer or an error.
type savedCall struct {
	Key    string `json:"key"`    // run.Call.Key
	Digest string `json:"digest"` // see callDigest
	run.SavedCall
}

// A history is what a journal says of its run.
type history struct {
	id      string
	request Request
	spent   run.Spent
	calls   map[string]*savedCall
	seen    store.Seen
	writes  map[string]int // how often each write was made, by the digest of its entry.Wrote
}

func newHistory() *history {
	return &history{calls: map[string]*savedCall{}, seen: store.Seen{}, writes: map[string]int{}}
}

// parseJournal returns a journal's history. With an error, it holds the lines before the bad one.
func parseJournal(data []byte) (*history, error) {
	h, number := newHistory(), 0
	for line := range bytes.Lines(data) {
		number++
		var e entry
		decoder := json.NewDecoder(bytes.NewReader(line))
		decoder.UseNumber()
		if err := decoder.Decode(&e); err != nil {
			return h, fmt.Errorf("line %d is damaged: %w", number, err)
		}
		h.apply(&e)
		if e.Version > journalVersion {
			return h, errors.New("a newer version of graft wrote it")
		}
	}
	return h, nil
}

func (h *history) apply(e *entry) {
	if e.Request != nil {
		h.request, h.id = *e.Request, e.ID
	}
	if e.Spent != nil {
		h.spent = *e.Spent
	}
	if e.Call != nil {
		h.calls[e.Call.Key] = e.Call
	}
	for _, key := range e.Forget {
		delete(h.calls, key)
	}
	maps.Copy(h.seen, e.Read)
	if e.Wrote != nil {
		h.seen.Update(e.Wrote)
		h.writes[run.Digest(e.Wrote)]++
	}
}

// addEntry adds an entry to the journal. After a failure it adds nothing more, since the journal may
// then end in part of a line. The caller holds s.mutex.
func (s *Session) addEntry(e entry) {
	if s.journalErr != nil {
		return
	}
	line, err := jsonobject.Layout{}.Value(e)
	if err == nil {
		err = s.journal.Append(line)
	}
	if err == nil && e.Call != nil { // an answer must reach the disk before the memory that is written from it
		err = s.journal.Sync()
	}
	if err != nil {
		s.journalErr = err
		s.cannotSave(err)
	}
}
