package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
)

// The numbers of files in a small and in a large repository.
const few, many = 20, 10_000

func filesTitle(count int) string { return diag.Thousands(int64(count)) + " files" }

func (b bench) in(dir, args string) command {
	return command{dir: dir, args: append([]string{b.graft}, strings.Fields(args)...)}
}

// action runs the Action for a push of the last commit: all of its work but GitHub's API.
func (b bench) action(dir string) command {
	event, head := dir+".event.json", output(dir, "git", "rev-parse", "HEAD")
	write(event, fmt.Sprintf(`{"before": %q, "after": %q}`, output(dir, "git", "rev-parse", "main"), head))
	c := b.in(dir, "action")
	c.env = []string{
		"GITHUB_EVENT_NAME=push", "GITHUB_EVENT_PATH=" + event, "GITHUB_WORKSPACE=" + dir, "GITHUB_SHA=" + head,
		"GITHUB_REPOSITORY=bench/bench", "GITHUB_STEP_SUMMARY=" + os.DevNull, "GITHUB_OUTPUT=" + os.DevNull, "INPUT_GITHUB-TOKEN=",
		"GITHUB_SERVER_URL=http://127.0.0.1:1", "GITHUB_API_URL=http://127.0.0.1:1", "GITHUB_GRAPHQL_URL=http://127.0.0.1:1",
	}
	return c
}

func (b bench) commands() {
	dirs := []string{b.repository(few, false), b.repository(many, false), b.repository(many, true)}
	one := " " + pipelineName(0)
	fmt.Println("| Command | 20 files | 10,000 files | 10,000 files, each with findings |\n|---|---|---|---|")
	for _, args := range []string{
		"check", "check --format json", "check --format sarif", "check --format github", "check --staged", "check " + libraryName(0),
		"diff", "diff --format json", "diff --format markdown", "test", "test --format json", "fmt --check", "compile --check",
		"visualize" + one, "run --dry-run" + one, "compile --out-dir ../harness" + one,
	} {
		fmt.Printf("| `%s` |", strings.NewReplacer(one, " FILE", libraryName(0), "LIBRARY", " --out-dir ../harness", "").Replace(args))
		for _, dir := range dirs {
			m := measure(slowRuns(), b.in(dir, strings.Replace(args, "../harness", "../harness-"+filepath.Base(dir), 1)))[0]
			fmt.Printf(" %s%s |", m.ms(), trouble(m))
		}
		fmt.Println()
	}
}

func trouble(m measurement) string {
	if m.Status == 0 || m.Status == 1 {
		return ""
	}
	return fmt.Sprintf(" (status %d)", m.Status)
}

// slowRuns is for the tables with many slow commands, to keep the whole benchmark within minutes.
func slowRuns() int { return *runs/2 + 1 }
