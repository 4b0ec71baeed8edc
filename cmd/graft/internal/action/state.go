package action

import (
	"bytes"
	"compress/flate"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github"
	"github.com/graft-lang/graft-action/lint/result"
)

// A state is what one job leaves for the next, hidden in the comment.
type state struct {
	Pull     int       `json:"pull"`
	Base     string    `json:"base,omitempty"`
	EventAt  time.Time `json:"event_at,omitzero"`
	Report   scope     `json:"report"`             // what the comment shows, and a label would approve
	Approval *approval `json:"approval,omitempty"` // nil unless the label was on
}

// A scope is a change's growth at one time, which is what a label approves.
type scope struct {
	result.Approval
	Digest string `json:"digest,omitempty"` // in place of an Approval that is too large for a comment
	Edits  string `json:"edits,omitempty"`  // a digest of the change's own edits
}

const (
	maxScopeSize = 15_000   // encoded; two of them leave half of a comment to the report
	maxStateJSON = 16 << 20 // decoded
	// baseMargin is how far approved growth may rise through changes to the base branch alone. A change
	// that adds a retry, say, grows by more once someone else enlarges what the node reads.
	baseMargin = 0.1
)

// scope returns the growth of the job's change.
func (j *job) scope(ctx context.Context) scope {
	if j.diff == nil {
		return scope{}
	}
	edits := ""
	if len(j.diff.Graphs) > 0 {
		edits = j.history.EditsDigest(ctx, j.base.Commit, j.head)
	}
	return newScope(j.diff, edits)
}

func newScope(d *result.Diff, edits string) scope {
	s := scope{Approval: d.Approval(), Edits: edits}
	if len(encode(s)) > maxScopeSize {
		return scope{Digest: digest(s.Approval)}
	}
	return s
}

// waive lifts the budget gates of d that s covers, and reports whether there were any. now is d's own scope.
func (s scope) waive(d *result.Diff, now scope) bool {
	switch {
	case s.Digest != "" && s.Digest == now.Digest:
		return d.Waive(d.Approval(), 0)
	case s.Edits != "" && s.Edits == now.Edits:
		return d.Waive(s.Approval, baseMargin)
	}
	return d.Waive(s.Approval, 0)
}

func digest(a result.Approval) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, a))) // fmt sorts a map's keys
}

func encode(value any) string {
	var packed bytes.Buffer
	packer, _ := flate.NewWriter(&packed, flate.BestCompression)
	_ = json.NewEncoder(packer).Encode(value) // plain data, into memory
	_ = packer.Close()
	return base64.RawStdEncoding.EncodeToString(packed.Bytes())
}

// decodeState returns the zero state for text that is damaged.
func decodeState(text string) (s state) {
	unpacker := flate.NewReader(base64.NewDecoder(base64.RawStdEncoding, strings.NewReader(text)))
	if json.NewDecoder(io.LimitReader(unpacker, maxStateJSON)).Decode(&s) != nil {
		return state{}
	}
	return s
}

// trustedState returns the comment's state, unless someone else may have edited it. An edit by an unknown
// user matters only with `approvers`, since otherwise whoever can edit could also put the label on.
func (j *job) trustedState(sticky *github.Sticky, pull int) state {
	if sticky == nil || sticky.EditedBy != "" || sticky.EditorUnknown && (j.diff == nil || len(j.diff.Approvers) > 0) {
		return state{}
	}
	if s := decodeState(sticky.State); s.Pull == pull {
		return s
	}
	return state{}
}

// content returns s without the fields that only identify the job that wrote it.
func (s state) content() state { return state{Report: s.Report, Approval: s.Approval} }

// isNewerThan reports whether s comes from a later event than next, with the same label, and judged
// against another commit of the base branch.
func (s state) isNewerThan(next state) bool {
	sameLabel := (s.Approval == nil) == (next.Approval == nil) && !next.Approval.needsSaving(s.Approval)
	return sameLabel && s.EventAt.After(next.EventAt) && s.Base != next.Base && s.Base != ""
}
