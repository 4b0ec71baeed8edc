package main

import (
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
)

const files = 10_000

func (b bench) in(dir, args string) command {
	return command{dir: dir, args: append([]string{b.graft}, strings.Fields(args)...)}
}

func (b bench) repository(count int, sloppy bool) string {
	return b.folder(fmt.Sprintf("repository-%d-%t", count, sloppy), func() map[string]string { return repository(*seed, count, sloppy) })
}

// changed returns a repository whose last commit, on a branch, raises max_tokens in one library.
func (b bench) changed(count int, sloppy bool) string {
	dir := b.repository(count, sloppy)
	if output(dir, "git", "branch", "--show-current") == "main" {
		output(dir, "git", "switch", "-qc", "change")
		library := filepath.Join(dir, libraryName(0))
		write(library, strings.Replace(string(must(os.ReadFile(library))), "max_tokens: 2k", "max_tokens: 3k", 1))
		commit(dir)
	}
	return dir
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

func size(dir, extension string) (megabytes float64) {
	check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasSuffix(path, extension) {
			megabytes += float64(must(entry.Info()).Size()) / 1e6
		}
		return err
	}))
	return megabytes
}

func (b bench) targets() {
	root := output(".", "go", "env", "GOROOT")
	gofmt, source := filepath.Join(root, "bin", "gofmt"), filepath.Join(root, "src")
	repo, tenth := b.changed(files, false), b.repository(files/10, false)
	flow := func(nodes int) command {
		return b.in(b.folder(fmt.Sprint("flow-", nodes), func() map[string]string { return map[string]string{"main.gft": longFlow(nodes)} }), "check main.gft")
	}
	large := measure(*runs, b.in(repo, "check"), b.in(repo, "diff"), b.action(repo), b.in(repo, "test"), b.in(tenth, "check"), flow(2000), flow(20_000),
		command{args: []string{gofmt, "-l", source}})
	small := measure(10**runs, b.in(repo, "check "+pipelineName(0)), command{args: []string{gofmt, "-l", filepath.Join(source, "errors", "join.go")}})
	checked, gofmtAll := large[0], large[7]
	for _, m := range append(large[:5:5], small...) {
		if m.Status != 0 {
			log.Panicf("a command on the clean repository ended with status %d", m.Status)
		}
	}
	ours, theirs := size(repo, ".gft")/checked.Time.Seconds(), size(source, ".go")/gofmtAll.Time.Seconds()

	fmt.Println("| Work | Time | Result | Target |\n|---|---|---|---|")
	fmt.Printf("| `check`, 10,000 files (%.1f MB) | %s | %.0f MB/s, %.1f × `gofmt -l` (%.1f MB/s); %d MiB | at least 5 ×; at most 100 MiB |\n",
		size(repo, ".gft"), checked.ms(), ours, ours/theirs, theirs, checked.MiB)
	fmt.Printf("| `check`, one of those files | %s | %.1f × `gofmt -l` on one file (%s) | at most 3 × |\n", small[0].ms(), small[0].times(small[1]), small[1].ms())
	row := func(work string, m, base measurement, what string, target float64) {
		fmt.Printf("| %s | %s | %.1f × %s | at most %g × |\n", work, m.ms(), m.times(base), what, target)
	}
	row("`diff`, one library changed", large[1], checked, "that `check`", 1.5)
	row("the Action, same change", large[2], checked, "that `check`", 1.5)
	row("`test`, 10,000 files", large[3], checked, "that `check`", 10)
	row("ten times the files", checked, large[4], "1,000 files", 12)
	row("one file of 20,000 nodes", large[6], large[5], "2,000 nodes", 12)
}

func (b bench) commands() {
	dirs := []string{b.changed(20, false), b.changed(files, false), b.changed(files, true)}
	one := " " + pipelineName(0)
	fmt.Println("| Command | 20 files | 10,000 files | 10,000 files, each with findings |\n|---|---|---|---|")
	for _, args := range []string{
		"check", "check --format json", "check --format sarif", "check --format github", "check --staged", "check " + libraryName(0),
		"diff", "diff --format json", "diff --format markdown", "test", "test --format json", "fmt --check", "compile --check",
		"visualize" + one, "run --dry-run" + one, "compile --out-dir ../harness" + one,
	} {
		fmt.Printf("| `%s` |", strings.NewReplacer(one, " FILE", libraryName(0), "LIBRARY", " --out-dir ../harness", "").Replace(args))
		for _, dir := range dirs {
			m := measure(*runs, b.in(dir, strings.Replace(args, "../harness", "../harness-"+filepath.Base(dir), 1)))[0]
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

// hard gives each hard input to every command, and reports the slowest and the largest.
func (b bench) hard() {
	fmt.Println("| Input | `check` | Slowest command | Most memory |\n|---|---|---|---|")
	for i, input := range hardInputs() {
		dir := b.folder(fmt.Sprint("hard-", i), func() map[string]string { return input.files })
		write(filepath.Join(dir, "main.gft"), strings.Replace(input.files["main.gft"], "max_tokens: 1k", "max_tokens: 2k", 1))
		var checked, slowest measurement
		var slowestArgs string
		var most int64
		for j, args := range []string{
			"check", "check main.gft", "check --format json", "check --format sarif", "diff", "diff --format markdown", "test", "fmt main.gft",
			"visualize main.gft", "run --dry-run main.gft", fmt.Sprintf("compile --out-dir ../hard-%d-harness main.gft", i),
		} {
			m := b.in(dir, args).once()
			if j == 0 {
				checked = m
			}
			if m.Time > slowest.Time {
				slowest, slowestArgs = m, args
			}
			most = max(most, m.MiB)
		}
		fmt.Printf("| %s | %s | `%s`, %s%s | %d MiB |\n", input.name, checked.ms(), strings.Fields(slowestArgs)[0], slowest.ms(), trouble(slowest), most)
	}
}
