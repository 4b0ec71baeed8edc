package session

import (
	"context"
	"errors"

	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/record"
)

type recorded struct {
	Outcome record.Outcome `json:"outcome"`
	Tokens  int64          `json:"tokens"`
}

// saveRecord records a run as far as it has come; one that has not ended counts as stopped.
// Later commands replace the record only if a stopped run has gone on.
func (s *Session) saveRecord(ctx context.Context, p *Pipeline, j *journal) error {
	if before := j.Recorded.Outcome; before != "" && before != record.Stopped {
		return nil
	}
	recorder := record.NewRecorder(j.ID, p.Name, &run.Options{Program: p.Program, Contexts: j.Contexts, Input: j.Input})
	_, result := s.replay(ctx, p, j, func(event run.Event) {
		if ended, ok := event.(*run.Record); ok && !errors.Is(ended.Err, run.ErrFatal) {
			recorder.Add(ended, j.Calls[ended.Key].Reads, false)
		}
		recorder.Observe(event)
	})
	ran := recorder.End(result, j.spent())
	ran.Harness = true
	now := recorded{ran.Outcome, ran.Spent.Total()}
	if now == j.Recorded {
		return nil
	}
	if err := record.Save(s.dir, ran); err != nil {
		return err
	}
	j.Recorded = now
	return nil
}
