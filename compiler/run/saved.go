package run

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
)

// A SavedCall is a call that has ended, as the journals of `graft run` and of a harness keep it.
type SavedCall struct {
	Node   string           `json:"node"`
	Reads  map[string]int64 `json:"reads,omitempty"` // Call.Sizes
	Output Object           `json:"output"`          // nil if the call failed
	Held   bool             `json:"held,omitempty"`
	Error  string           `json:"error,omitempty"`
	Misfit Misfit           `json:"misfit,omitempty"` // the part of Error that a retry is told
	Spent  Spent            `json:"spent,omitzero"`
}

// End sets how the call ended: with an output, or with an error.
func (c *SavedCall) End(output Object, err error) {
	if c.Output = output; err != nil {
		c.Output, c.Error = nil, err.Error()
		errors.As(err, &c.Misfit)
	}
}

// Replay ends a call as the saved one ended.
func (c *SavedCall) Replay() (Reply, error) {
	reply := Reply{Output: c.Output, Spent: c.Spent, Held: c.Held, Replayed: true}
	switch {
	case c.Misfit != "":
		return reply, marked{errors.New(c.Error), c.Misfit}
	case c.Output == nil:
		return reply, errors.New(c.Error)
	}
	return reply, nil
}

// Digest returns a hash of some values, for a journal to tell whether they have changed.
func Digest(values ...any) string {
	sum := sha256.Sum256([]byte(JSON(values)))
	return hex.EncodeToString(sum[:16])
}
