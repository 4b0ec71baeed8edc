package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/lint/git/gittest"
)

// codeBlock matches a fenced block: its language, the file that it names if any, and its text.
var codeBlock = regexp.MustCompile("(?ms)^```(\\w*) ?(\\S*)\n(.*?)^```$")

// The other pages use the files of testdata/examples.
func TestCommandsInDocsRun(t *testing.T) {
	for name, text := range docs(t) {
		page := filepath.Base(name)
		if filepath.Base(filepath.Dir(name)) != "docs" || page == "tutorial.md" || !strings.Contains(text, "```console") && !strings.Contains(text, "```sh\ngraft ") {
			continue
		}
		t.Run(page, func(t *testing.T) {
			r := newReader(t)
			if err := os.CopyFS(r.repo.Root, os.DirFS(filepath.Join(projectRoot, "testdata/examples"))); err != nil {
				t.Fatal(err)
			}
			r.repo.Commit(nil)
			r.follow(name)
		})
	}
}

// A reader does what a page of the manual says, in a folder of its own.
type reader struct {
	t      *testing.T
	repo   *gittest.Repo
	env    []string
	status int                  // of the last command, until the page shows it
	after  func(command string) // if set, is called after each command of a console block
}

// newReader leaves only git, graft and the stand-in for claude on the reader's PATH.
func newReader(t *testing.T) *reader {
	bin := t.TempDir()
	for _, program := range []string{"git", "graft"} {
		path, err := exec.LookPath(program)
		if err == nil {
			err = os.Symlink(path, filepath.Join(bin, program))
		}
		if err == nil && program == "graft" {
			err = os.Symlink(path, filepath.Join(bin, "claude")) // the test binary is both
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	env := []string{"PATH=" + bin, "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		env = append(env, "GIT_"+role+"_NAME=test", "GIT_"+role+"_EMAIL=test@example.com", "GIT_"+role+"_DATE=2026-01-01T00:00:00Z")
	}
	return &reader{t: t, repo: gittest.New(t), env: env}
}

// follow runs the page's console and sh blocks, applies its diff blocks, and saves any other block that
// names a file. The page must show what the commands print; -update rewrites it.
func (r *reader) follow(page string) {
	text, err := os.ReadFile(page)
	if err != nil {
		r.t.Fatal(err)
	}
	gfttest.Golden(r.t, page, codeBlock.ReplaceAllStringFunc(string(text), func(block string) string {
		parts := codeBlock.FindStringSubmatch(block)
		switch language, file, text := parts[1], parts[2], parts[3]; {
		case language == "console":
			return "```console\n" + r.session(text) + "```"
		case language == "sh":
			r.try(text)
		case language == "diff" && file != "":
			r.edit(file, text)
		case file != "":
			r.repo.Write(map[string]string{file: text})
		}
		return block
	}))
}

// try runs the graft commands of a shell script, up to any pipe or comment. They may find something
// wrong, as a run does when the stand-in has no answers, but they must be able to do their job.
func (r *reader) try(script string) {
	for _, match := range regexp.MustCompile(`(?m)^graft [^#|\n]*`).FindAllString(script, -1) {
		if r.run(match); r.status == 1 {
			r.status = 0
		}
		r.mustHaveSucceeded()
	}
}

func (r *reader) edit(file, diff string) {
	var before, after string
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	text, err := os.ReadFile(filepath.Join(r.repo.Root, file))
	if err != nil || strings.Count(string(text), before) != 1 {
		r.t.Fatalf("%s does not have this exactly once (%v):\n%s", file, err, before)
	}
	r.repo.Write(map[string]string{file: strings.Replace(string(text), before, after, 1)})
}

// session runs each "$ command" of a block, and returns the block with their output. Where the
// block ends an output with a line "...", only as many paragraphs are kept as stand before that.
func (r *reader) session(block string) string {
	var now strings.Builder
	for _, step := range strings.Split("\n"+block, "\n$ ")[1:] {
		command, shown, _ := strings.Cut(strings.TrimSuffix(step, "\n"), "\n")
		printed := r.run(command)
		if r.after != nil {
			r.after(command)
		}
		if start, cut := strings.CutSuffix(shown, "\n\n..."); cut {
			paragraphs := strings.SplitAfter(printed, "\n\n")
			printed = strings.Join(paragraphs[:min(strings.Count(start, "\n\n")+1, len(paragraphs))], "") + "...\n"
		}
		if command == "echo $?" && printed != shown+"\n" {
			r.t.Errorf("the page shows the exit status %s, but it is %s", shown, printed)
		}
		now.WriteString("$ " + command + "\n" + printed)
	}
	r.mustHaveSucceeded()
	return now.String()
}

var (
	argument = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)
	duration = regexp.MustCompile(`(?m), [\d.]+m?s$`)
)

func (r *reader) run(command string) string {
	if command == "echo $?" {
		status := r.status
		r.status = 0
		return fmt.Sprintln(status)
	}
	r.mustHaveSucceeded()
	words := argument.FindAllString(command, -1)
	for i := range words {
		words[i] = strings.Trim(words[i], `'"`)
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Env = r.repo.Root, r.env
	printed, err := cmd.CombinedOutput()
	r.t.Logf("$ %s\n%s%v", command, printed, err)
	r.status = cmd.ProcessState.ExitCode()
	return duration.ReplaceAllString(string(printed), ", 2s")
}

// mustHaveSucceeded stops the test if a command failed and the page did not say so with `echo $?`.
func (r *reader) mustHaveSucceeded() {
	if r.status != 0 {
		r.t.Fatalf("the last command exited with %d", r.status)
	}
}
