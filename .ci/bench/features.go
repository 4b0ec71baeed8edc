package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/record"
)

const limits = `limits: {budget: 500k, cost: $50, models: [haiku, sonnet, opus], tools: [file_read, file_write, terminal]}
budget: {max-increase: 50%, max-monthly-increase: $100000}
overrides:
  - paths: ["teams/team1*/**"]
    limits: {budget: 300k}
`

const cases = `cases:
  - name: a request gets an answer
    input: {title: Refunds are late.}
    expect: {result: {title: mock title}}
`

func usageEntry(pipeline string) string {
	return fmt.Sprintf("  %q: {runs-per-month: 1000}\n", pipeline)
}

// withEveryFeature adds limits, and gives each pipeline a case, a usage entry and the record of a run.
func withEveryFeature(files map[string]string) map[string]string {
	var usage strings.Builder
	for i := 0; files[pipelineName(i)] != ""; i++ {
		name := pipelineName(i)
		usage.WriteString(usageEntry(name + "#Main"))
		files[strings.TrimSuffix(name, ".gft")+".test.yml"] = cases
		files[fmt.Sprintf("%s/%d%s", record.Folder, i, record.Extension)] = recordOf(name, files[name])
	}
	files[".graft.yml"], files[".graft-usage.yml"] = limits, "pipelines:\n"+usage.String()
	files[record.Folder+"/.gitignore"] = "*\n"
	return files
}

// recordOf returns the record of a run that called each node of a file once.
func recordOf(name, text string) string {
	r := record.Run{Version: record.Version, ID: name, Time: time.Now(), Name: record.Name{Pipeline: name + "#Main"}, Outcome: record.OK}
	for _, declaration := range strings.Split(text, "\nnode ")[1:] {
		node, _, _ := strings.Cut(declaration, "(")
		call := record.Call{Node: node, Model: "sonnet", Attempt: 1, Answer: 200, Spent: run.Spent{Input: 1500, Output: 200}, Outcome: record.OK}
		r.Calls, r.Spent.Input, r.Spent.Output = append(r.Calls, call), r.Spent.Input+call.Spent.Input, r.Spent.Output+call.Spent.Output
	}
	return string(must(json.Marshal(r)))
}

// features times the commands in a repository that uses all that can be configured.
func (b bench) features() {
	t := table{titles: []string{"With limits, usage entries, cases and records"}}
	for _, count := range []int{few, many} {
		dir := b.changed(fmt.Sprint("features-", count), func() change {
			return largerContexts(withEveryFeature(repository(*seed, count, false)), libraryName(0))
		})
		t.titles = append(t.titles, filesTitle(count))
		add := func(name string, c command) {
			m := measure(slowRuns(), c)[0]
			if m.Status != 0 {
				t.add(name, fmt.Sprintf("%s (status %d)", m.ms(), m.Status))
			} else {
				t.add(name, fmt.Sprintf("%s, %d MiB", m.ms(), m.MiB))
			}
		}
		restore := func() {
			output(dir, "git", "checkout", "-q", ".")
			output(dir, "git", "clean", "-fdq")
		}
		for _, args := range []string{"check", "check FILE", "check --staged", "diff", "diff --dry-run", "test", "test FILE", "usage", "usage FILE"} {
			add("`"+args+"`", b.in(dir, strings.Replace(args, "FILE", pipelineName(0), 1)))
		}
		add("the Action", b.action(dir))
		for _, args := range []string{"usage --write", "init"} {
			c := b.in(dir, args)
			c.reset = restore
			add("`"+args+"`", c)
		}

		restore()
		write(filepath.Join(dir, "hooked.gft"), longFlow(5))
		output(dir, b.graft, "compile", "hooked.gft")
		hook := func(action string) command {
			c := b.in(dir, "hook "+action+" g")
			c.env = []string{"CLAUDE_CODE_SESSION_ID=bench"}
			return c
		}
		next, event := hook("next"), hook("event")
		next.reset = func() {
			hook("start").once()
			write(filepath.Join(dir, ".graft/session/harness/g/run-bench/contexts/C.json"), `{"text": "Refunds are late."}`)
		}
		event.stdin = `{"hook_event_name": "PreToolUse", "session_id": "bench", "tool_name": "Read", "tool_input": {"file_path": "README.md"}}`
		add("`hook start`", hook("start"))
		add("`hook next`", next)
		add("`hook event`, for the user's own work", event)
		restore()
	}
	t.print()
}
