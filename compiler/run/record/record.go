// Package record keeps a small record of each real run, from which a pipeline's usage is learnt.
// A record holds numbers, and names from the program. Nothing in it comes from an input, an answer,
// an error's message or a memory key.
package record

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/compiler/run"
)

// Version is that of the format. It changes only when a key changes its meaning.
const Version = 1

// A Run is the record of one run. When the run is resumed, its record is replaced.
type Run struct {
	Version int       `json:"version"`
	ID      string    `json:"id"`
	Time    time.Time `json:"time"` // at which it ended
	Name
	Harness bool    `json:"harness,omitempty"`
	Outcome Outcome `json:"outcome"`
	// Spent is all that the run spent. That includes calls which were made again when it was
	// resumed, and so are not in Calls.
	Spent  run.Spent        `json:"spent"`
	Calls  []Call           `json:"calls"`
	Items  map[string][]int `json:"items,omitempty"`  // the length of each list that a loop began, by budget.ListName
	Needed map[string]int64 `json:"needed,omitempty"` // the most tokens that each Limit had to hold, by its key
}

// A Name says which pipeline ran.
type Name struct {
	Pipeline string `json:"pipeline"` // "FILE#GRAPH", with FILE from the repository's root
	// Local is set outside a repository. FILE then starts at the folder that holds .graft.
	Local bool `json:"local,omitempty"`
}

// An Outcome is how a run or a call ended.
type Outcome string

// The outcomes.
const (
	OK      Outcome = "ok"
	Failed  Outcome = "failed"
	Stopped Outcome = "stopped" // from outside: by the budget, a signal, the account or another branch's failure
)

// A Call is one try of a node. Its sizes are in tokens of four bytes, and its Spent is the API's count.
type Call struct {
	Node    string           `json:"node"`
	Digest  string           `json:"digest,omitempty"` // see NodeDigest
	Model   string           `json:"model"`
	Tools   bool             `json:"tools,omitempty"`
	Attempt int64            `json:"attempt"`
	For     string           `json:"for,omitempty"` // the node whose fallback this is
	Reads   map[string]int64 `json:"reads,omitempty"`
	Answer  int64            `json:"answer"`
	Spent   run.Spent        `json:"spent"`
	Route   string           `json:"route,omitempty"` // a budget.BranchName, of For if that is set
	Outcome Outcome          `json:"outcome"`
}

// NodeDigest identifies a node by its instructions and its output's fields, so that its calls can be
// found after it is renamed.
func NodeDigest(node *check.Node) string {
	return run.Digest(node.Decl.Doc, prompt.Schema(&node.Decl.Fields))[:8]
}

// idTime begins an ID, so that IDs sort by age.
const idTime = "20060102T150405Z"

// NewID returns the ID of a run that begins now. No other run on any machine has it.
func NewID() string {
	return time.Now().UTC().Format(idTime) + "-" + strings.ToLower(rand.Text()[:16])
}

// Parse reads a record.
func Parse(data []byte) (*Run, error) {
	var r Run
	err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &r)
	switch {
	case r.Version > Version:
		return nil, errors.New("a newer version of graft wrote it")
	case err != nil:
		return nil, fmt.Errorf("it is damaged: %w", err)
	case r.Version < 1 || r.ID == "" || !strings.Contains(r.Pipeline, "#"):
		return nil, errors.New("it is not the record of a run")
	case !r.plausible():
		return nil, errors.New("it is damaged: an outcome or a count is impossible")
	}
	return &r, nil
}

func (r *Run) plausible() bool {
	ok := r.Outcome.known() && isPlausible(r.Spent)
	for i := range r.Calls {
		c := &r.Calls[i]
		ok = ok && c.Outcome.known() && isPlausible(c.Spent) && c.Attempt > 0 && isCount(c.Answer) && areCounts(c.Reads)
	}
	for _, lengths := range r.Items {
		ok = ok && !slices.ContainsFunc(lengths, func(n int) bool { return !isCount(int64(n)) })
	}
	return ok && areCounts(r.Needed)
}

func (o Outcome) known() bool { return o == OK || o == Failed || o == Stopped }

func isPlausible(s run.Spent) bool {
	return isCount(s.Input) && isCount(s.Output) && isCount(s.CacheWrite) && s.Dollars >= 0 && s.Dollars < mostTokens
}

// mostTokens is far more than a run can spend, and lets sums of many records stay exact.
const mostTokens = 1e11

func isCount(n int64) bool { return 0 <= n && n < mostTokens }

func areCounts(sizes map[string]int64) bool {
	for _, n := range sizes {
		if !isCount(n) {
			return false
		}
	}
	return true
}
