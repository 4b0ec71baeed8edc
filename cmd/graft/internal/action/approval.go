package action

import (
	"bytes"
	"compress/flate"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github"
	"github.com/graft-lang/graft-action/lint/result"
)

// An approval is what the label was first seen with. It is kept in our comment, which the pull
// request's author cannot write.
type approval struct {
	Figures []result.Approval `json:"figures"`
	Digest  string            `json:"digest,omitempty"` // in place of figures too many to keep
	At      time.Time         `json:"at,omitzero"`      // when the label was put on, if GitHub tells
}

// maxApprovalSize leaves most of a comment to the report.
const maxApprovalSize = 30_000

func (a *approval) encode() string {
	var packed bytes.Buffer
	packer, _ := flate.NewWriter(&packed, flate.BestCompression)
	_ = json.NewEncoder(packer).Encode(a) // plain data, into memory
	_ = packer.Close()
	if base64.RawStdEncoding.EncodedLen(packed.Len()) > maxApprovalSize {
		return (&approval{Digest: digest(a.Figures), At: a.At}).encode()
	}
	return base64.RawStdEncoding.EncodeToString(packed.Bytes())
}

// decodeApproval returns nil if none is kept. One that is damaged covers nothing.
func decodeApproval(state string) *approval {
	if state == "" {
		return nil
	}
	var a approval
	if json.NewDecoder(flate.NewReader(base64.NewDecoder(base64.RawStdEncoding, strings.NewReader(state)))).Decode(&a) != nil {
		return &approval{}
	}
	return &a
}

func digest(figures []result.Approval) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", figures)))
}

func (a *approval) waive(d *result.Diff) {
	if a.Digest != "" && a.Digest == digest(d.Figures()) {
		d.Waive(d.Figures())
	}
	d.Waive(a.Figures)
}

func trippedBudgetGate(d *result.Diff) bool {
	return slices.ContainsFunc(d.Failures, func(f result.Failure) bool { return f.Gate != result.GateFindings && !f.Waived })
}

// approve waives the budget gates that the approval label covers.
func (j *job) approve(ctx context.Context, d *result.Diff) {
	switch {
	case j.label == "":
	case j.pull != nil:
		j.approvePull(ctx, d)
	case j.client != nil && trippedBudgetGate(d):
		j.followApprovals(ctx, d)
	}
}

func (j *job) approvePull(ctx context.Context, d *result.Diff) {
	p := j.pull
	if !p.live.HasLabel(j.label) {
		if p.live != p.event || j.event.Action == "unlabeled" { // an old payload is no proof that it is off
			p.keep("")
		}
		return
	}
	var kept *approval
	var at time.Time
	if p.sticky != nil {
		kept = decodeApproval(p.sticky.State)
	}
	if j.client != nil {
		at = j.client.LabelledAt(ctx, p.live.Number, j.label)
	}
	justPutOn := j.event.Action == "labeled" && strings.EqualFold(j.event.Label.Name, j.label) && !p.movedOn()
	renewed := justPutOn || kept != nil && !kept.At.IsZero() && at.After(kept.At)
	// The label is dated if a later job can tell, with no comment, that it came before a change.
	dated := !at.IsZero() && p.live.UpdatedAt.Add(clockSlack).After(at)
	older := !justPutOn && j.labelPrecedesEvent(at)
	switch {
	case kept != nil && !renewed:
		kept.waive(d)
		j.askForLabel(d, "covers the figures that it was first seen with, and this change goes beyond them")
	case !renewed && j.client != nil && p.problem != nil && !github.Refused(p.problem):
		if trippedBudgetGate(d) {
			j.notices = append(j.notices, "The label `"+j.label+"` waives nothing in this run, since the figures that it covers cannot be read.")
		}
	case older && dated && p.sticky != nil && !p.sticky.Exists():
		// The jobs that saw it had nothing to report, or could not write.
		p.keep((&approval{At: at}).encode())
		j.askForLabel(d, coversNothingKnown)
	default:
		fresh := &approval{Figures: d.Figures(), At: at}
		fresh.waive(d)
		p.keep(fresh.encode())
		p.needsComment, p.waivedOnTrust = !dated, older
	}
}

const coversNothingKnown = "was put on before the pull request's last change, and there is no comment to say what it covered"

// clockSlack is how far apart GitHub may date two changes that were made in one go.
const clockSlack = 5 * time.Second

// labelPrecedesEvent reports whether the label, last put on at a time that may be unknown, was on
// before the change that started this job. Whoever put it on may then have seen other figures.
func (j *job) labelPrecedesEvent(at time.Time) bool {
	pull := j.event.Pull
	if j.event.Action == "" || j.event.Action == "opened" || !pull.HasLabel(j.label) {
		return false
	}
	return at.IsZero() || pull.UpdatedAt.IsZero() || at.Before(pull.UpdatedAt.Add(-clockSlack))
}

// withdrawWaiver is for a job that cannot keep figures. No earlier job could either, so each would
// take the label for a new one, and it would cover any growth.
func (j *job) withdrawWaiver(d *result.Diff) {
	if !j.pull.waivedOnTrust {
		return
	}
	for i := range d.Failures {
		d.Failures[i].Waived = false
	}
	j.askForLabel(d, coversNothingKnown)
}

// askForLabel says why the label leaves a budget gate shut, if it does.
func (j *job) askForLabel(d *result.Diff, why string) {
	if trippedBudgetGate(d) {
		j.notices = append(j.notices, "The label `"+j.label+"` "+why+". To approve it as it is now, take the label off and put it on again.")
	}
}

// followApprovals applies the approvals of the pull requests that a merge group or a push brings.
func (j *job) followApprovals(ctx context.Context, d *result.Diff) {
	pulls, err := j.broughtPulls(ctx)
	for _, pull := range pulls {
		if !pull.HasLabel(j.label) {
			continue
		}
		sticky, unread := j.client.Sticky(ctx, pull.Number, j.key)
		if unread != nil {
			err = unread
		} else if kept := decodeApproval(sticky.State); kept != nil {
			kept.waive(d)
		} else if len(pulls) == 1 && (j.event.MergeGroup != nil || pull.State != "open") {
			d.Waive(d.Figures()) // it could keep no figures, and was judged by the label alone
		}
	}
	if err != nil && trippedBudgetGate(d) {
		j.notices = append(j.notices, "Could not look for the label `"+j.label+"`: "+err.Error()+".")
	}
}

// maxPushedCommits is how many of a push's newest commits are asked about.
const maxPushedCommits = 30

func (j *job) broughtPulls(ctx context.Context) (pulls []*github.Pull, _ error) {
	if j.event.MergeGroup != nil && j.event.QueuedPull() != 0 {
		pull, err := j.client.Pull(ctx, j.event.QueuedPull())
		return []*github.Pull{pull}, err
	} else if j.event.Name != "push" {
		return nil, nil
	}
	commits := j.event.Commits[max(0, len(j.event.Commits)-maxPushedCommits):]
	if !slices.ContainsFunc(commits, func(c github.Commit) bool { return c.ID == j.event.After }) {
		commits = append(slices.Clip(commits), github.Commit{ID: j.event.After, Message: j.event.HeadCommit.Message})
	}
	var problem error
	for _, commit := range commits {
		found, err := j.client.PullsOf(ctx, commit)
		if err != nil {
			problem = err
		}
		for _, pull := range found {
			if !slices.ContainsFunc(pulls, func(known *github.Pull) bool { return known.Number == pull.Number }) && !pull.Abandoned() {
				pulls = append(pulls, pull)
			}
		}
	}
	return pulls, problem
}
