package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/graft-lang/graft-action/compiler/harness"
	"github.com/graft-lang/graft-action/compiler/run/meter"
	"github.com/graft-lang/graft-action/compiler/tools"
)

// Handle serves an event that has been narrowed to the pipeline's agents. The reply may be nil.
// Trouble before a tool use denies it, and trouble after a launch is told to the model.
func (s *Session) Handle(ctx context.Context, e *Event) (reply *Reply, err error) {
	switch {
	case e.Name == harness.SubagentStop, e.Name == harness.StopFailure, e.Tool == harness.HandbackTool:
		if err := s.takeAnswer(ctx, e); !errors.Is(err, errNoRun) {
			return nil, err
		}
	case e.Name == harness.PreToolUse:
		if e.Agent != "" {
			reply, err = s.guard(ctx, e)
		}
		if reply == nil && err == nil && e.Input.Agent != "" {
			reply, err = s.launch(ctx, e)
		}
		if err != nil {
			return e.deny("Graft: " + err.Error()), nil
		}
	case e.Input.Agent != "":
		if reply, err = s.collect(ctx, e); err != nil {
			return e.tell("Graft: " + err.Error() + "\nTell the user. Once that is mended, the plan's next command goes on from here."), nil
		}
	}
	return reply, nil
}

// launch gives an agent the first ready call of its node, or refuses it. The whole input is
// replaced, so the main conversation cannot choose the agent's model, folder or prompt.
func (s *Session) launch(ctx context.Context, e *Event) (reply *Reply, err error) {
	err = s.updateWithPipeline(ctx, func(p *Pipeline, j *journal) error {
		node := p.Node(e.Input.Agent)
		status, err := s.status(ctx, p, j)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(status.ready, func(next launch) bool { return next.Node == node })
		if i < 0 {
			reply = e.deny(fmt.Sprintf("Graft: %s is not due. If no other message says what to do, run `%s`.", e.Input.Agent, p.CommandLine("next")))
			return nil
		}
		next := status.ready[i]
		c := newCall(node, working)
		c.Launch, c.Prompt, c.Reads, c.SkipFollows = e.ToolUse, next.tokens, next.Sizes(), next.SkipFollows()
		j.Calls[next.Key], j.Transcript = c, e.Transcript
		j.noteReads(next.Call)
		reply = e.reply()
		reply.Specific.Input = map[string]any{
			"subagent_type": p.Pipeline.Agent(node.Name), "description": p.Graph.Name + ": " + node.Name,
			"prompt": next.text, "run_in_background": false,
		}
		return nil
	})
	return reply, err
}

// guard judges an agent's use of a tool. It keeps Bash to the listed commands and file tools away
// from Graft's own files. It ends an agent that was replaced, or whose run has passed its budget.
func (s *Session) guard(ctx context.Context, e *Event) (reply *Reply, err error) {
	err = s.updateWithPipeline(ctx, func(p *Pipeline, j *journal) error {
		node := p.Node(e.Agent)
		if node == nil {
			return fmt.Errorf("%s is no step of the pipeline", e.Agent)
		}
		access, _ := tools.Of(node.Decl, p.Commands) // with no commands listed, it allows none
		if e.Tool == tools.Bash && !access.Allows(e.Input.Command) {
			reply = e.deny("Graft: this step may not run that command. " + access.Rule())
		} else if s.isOwnFile(e) {
			reply = e.deny("Graft: a step may not use the files in .graft, or edit .graft.yml.")
		}
		a := j.agent(e.AgentID, e.transcriptOf(e.AgentID))
		a.measure()
		if limit := meter.Limit(p.Graph); j.spent().Total() > limit {
			a.Ended, a.OverBudget = true, true // no event says that it has stopped
			reply = e.endAgent("Graft: " + (&meter.Error{Limit: limit}).Error())
		} else if a.Replaced {
			a.Ended = true
			reply = e.endAgent("Graft: another agent has taken over this step.")
		}
		return nil
	})
	return reply, err
}

// isOwnFile reports whether a tool would open a file in .graft, which holds the memories and the count of
// tokens, or edit .graft.yml, which lists the commands. `graft run` denies the same.
func (s *Session) isOwnFile(e *Event) bool {
	target := cmp.Or(e.Input.File, e.Input.Path)
	if relative, err := filepath.Rel(s.dir.Path("."), target); err == nil {
		target = relative
	}
	parts := strings.Split(strings.ToLower(filepath.Clean(target)), string(filepath.Separator))
	return slices.Contains(parts, ".graft") || slices.Contains(parts, ".graft.yml") && (e.Tool == "Write" || e.Tool == "Edit")
}

// takeAnswer saves an agent's final message. The launch's own result cannot be used: Claude Code edits
// text in it that looks like an instruction, and a background agent has none.
func (s *Session) takeAnswer(ctx context.Context, e *Event) error {
	return s.update(ctx, func(j *journal) error {
		a := j.agent(e.AgentID, e.transcriptOf(e.AgentID))
		a.measure()
		switch {
		case e.Tool == harness.HandbackTool:
			a.Answer, a.HandedBack, a.Ended = e.Input.Message, true, true
		case a.HandedBack:
		case e.Name == harness.StopFailure:
			a.Error, a.Ended = fmt.Sprintf("%s (%s)", e.LastMessage, e.Error), true
		default:
			a.Answer, a.Ended = e.LastMessage, true
		}
		return nil
	})
}

// collect settles the call of a launch that has returned. If that ends a round, the reply
// announces the next. It also hides the answer, which every later turn would have to pay for.
func (s *Session) collect(ctx context.Context, e *Event) (reply *Reply, err error) {
	if e.Name == harness.PostToolUse {
		if err := s.await(ctx, e); err != nil {
			return nil, err
		}
	}
	err = s.updateWithPipeline(ctx, func(p *Pipeline, j *journal) error {
		switch key, open := j.launched(e.ToolUse); {
		case !open: // it is settled already, or belongs to an earlier run
		case e.Name == harness.PostToolUseFailure && !e.Interrupted && agentRan(e.Error):
			j.fail(key, e.Error)
		case e.Name == harness.PostToolUseFailure:
			j.pause(key, cmp.Or(e.Error, "it was interrupted"))
		case j.ended(e.Response.AgentID):
			if err := s.settle(ctx, p, j, key); err != nil {
				return err
			}
		}
		status, err := s.status(ctx, p, j)
		if err == nil {
			reply = e.conclude(status, j)
		}
		return err
	})
	return reply, err
}

// agentRan reports whether a launch failed in the agent, and not for a reason such as a session
// that has not loaded it. Only the error's wording tells.
func agentRan(launchError string) bool {
	return strings.HasPrefix(launchError, "Agent terminated early") || strings.HasPrefix(launchError, "No assistant messages")
}

// conclude returns the reply to a launch that has returned.
func (e *Event) conclude(status *Status, j *journal) (reply *Reply) {
	next, report := status.pipeline.CommandLine("next"), "Graft has this agent's answer."
	ended := e.Name == harness.PostToolUse && j.ended(e.Response.AgentID)
	switch {
	case e.Name == harness.PostToolUse && !ended:
		return e.tell(fmt.Sprintf("Graft: this agent is still working. When you are told that it has finished, run `%s`.", next))
	case status.midRound(j):
		reply = e.tell(fmt.Sprintf("Graft: the round goes on. If no other message says what to do, run `%s`.", next))
	case status.finished() && ended:
		// The result is a model's text, so it goes in the agent's report, which Claude Code marks as untrusted.
		// A hook's message would pass for one from the system.
		reply, report = e.tell(status.instruction("the agent's report that starts with `Result:`")), "Result: "+status.resultLine()
	case status.finished():
		reply = e.tell(fmt.Sprintf("Graft: no agent is due. For the result, run `%s`.", next))
	default:
		status.announce(j)
		reply = e.tell(status.Message())
	}
	if ended {
		reply.Specific.Output = e.Response.report(report, j.Agents[e.Response.AgentID].Usage)
	}
	return reply
}

const (
	// backgroundWait is less than the ten minutes that Claude Code gives a hook.
	backgroundWait = 9 * time.Minute
	transcriptWait = time.Second
)

// await ties a launch to its agent, and waits until the agent's answer and usage are known.
//
// An interactive session starts every agent in the background, whatever the launch says. Holding
// the launch's result back until the agent has ended keeps a round to one turn there too.
func (s *Session) await(ctx context.Context, e *Event) error {
	response, transcript := &e.Response, e.transcriptOf(e.Response.AgentID)
	err := s.update(ctx, func(j *journal) error {
		key, open := j.launched(e.ToolUse)
		if !open {
			return nil
		}
		j.Calls[key].Agent = response.AgentID
		a := j.agent(response.AgentID, transcript)
		if response.Status == completed {
			a.Usage, a.Ended = a.Usage.Max(response.Usage), true
		}
		return nil
	})
	if err != nil || response.Status == completed && response.ToolUses == 0 {
		return err
	}
	poll(ctx, backgroundWait, func() bool {
		j, err := s.read()
		if err != nil {
			return true
		}
		_, open := j.launched(e.ToolUse)
		return !open || j.ended(response.AgentID)
	})
	poll(ctx, transcriptWait, func() bool {
		_, complete := readUsage(transcript)
		return complete
	})
	return nil
}

// poll waits until done returns true, or the time is up. It looks less often as time passes.
func poll(ctx context.Context, limit time.Duration, done func() bool) {
	for start := time.Now(); !done() && time.Since(start) < limit && ctx.Err() == nil; {
		time.Sleep(min(10*time.Millisecond+time.Since(start)/20, 250*time.Millisecond))
	}
}
