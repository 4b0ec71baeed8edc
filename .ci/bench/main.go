// Command bench times the graft binary on inputs generated from a seed, and prints the figures of
// docs/performance.md. Run it from the repository's root, on Linux:
//
//	go run ./.ci/bench [-seed N] [-runs N] [-keep DIR] [targets] [commands] [features] [editor] [hard]
//
// The targets need micromamba, to install ruff.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

var (
	seed = flag.Uint64("seed", 1, "seed of the generated repositories")
	runs = flag.Int("runs", 5, "runs of each command; the median counts")
	keep = flag.String("keep", "", "generate into this folder, and leave it there")
)

type bench struct {
	dir, graft string
}

func main() {
	if len(os.Args) > 1 && os.Args[1] == probeArgument {
		probe(os.Args[2:])
		return
	}
	flag.Parse()
	b := bench{dir: *keep}
	if b.dir == "" {
		b.dir = must(os.MkdirTemp("", "graft-bench"))
		defer os.RemoveAll(b.dir)
	}
	b.dir = must(filepath.Abs(b.dir))
	b.graft = filepath.Join(b.dir, "graft")
	output(".", "env", "CGO_ENABLED=0", "go", "build", "-o", b.graft, "./cmd/graft")
	for _, part := range []struct {
		name string
		run  func()
	}{{"targets", b.targets}, {"commands", b.commands}, {"features", b.features}, {"editor", b.editor}, {"hard", b.hard}} {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), part.name) {
			part.run()
			fmt.Println()
		}
	}
}

// folder writes files into a folder of the benchmark, once, and commits them.
func (b bench) folder(name string, files func() map[string]string) string {
	dir := filepath.Join(b.dir, name)
	if _, err := os.Stat(dir); err == nil {
		return dir
	}
	for name, text := range files() {
		write(filepath.Join(dir, name), text)
	}
	output(dir, "git", "init", "-q", "-b", "main")
	commit(dir)
	output(dir, "git", "gc", "-q")
	return dir
}

func commit(dir string) {
	output(dir, "git", "add", ".")
	output(dir, "git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", "commit", "-qm", "bench")
}

func write(path, text string) {
	check(os.MkdirAll(filepath.Dir(path), 0o777))
	check(os.WriteFile(path, []byte(text), 0o666))
}

func output(dir string, args ...string) string {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	return strings.TrimSpace(string(must(cmd.Output())))
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
