package main

import (
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const ruffVersion = "0.16.9"

// ruff returns a run of its classic rules on the standard library of the Python that is installed
// with it, and the megabytes that it reads.
func ruff() (c command, megabytes float64) {
	install := exec.Command("bash", "-c", "source .ci/tools && conda_package ruff "+ruffVersion)
	install.Stderr = os.Stderr
	printed, err := install.Output()
	if err != nil {
		log.Panicf("the targets need ruff %s, which micromamba could not install from conda-forge: %v", ruffVersion, err)
	}
	bin := strings.TrimSpace(string(printed))
	library := output(".", filepath.Join(bin, "python3"), "-c", "import sysconfig; print(sysconfig.get_path('stdlib'))")
	args := []string{filepath.Join(bin, "ruff"), "check", "--isolated", "--no-cache", "--select", "E4,E7,E9,F", library}
	for _, name := range strings.Split(output(".", append(args, "--show-files")...), "\n") {
		megabytes += float64(must(os.Stat(name)).Size()) / 1e6
	}
	return command{args: append(args, "--silent", "--exit-zero")}, megabytes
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

// succeeded stops the benchmark if a command ended with a higher status, since its time would mean nothing.
func succeeded(highest int, all ...measurement) {
	for i, m := range all {
		if m.Status < 0 || m.Status > highest {
			log.Panicf("command %d of a group ended with status %d", i+1, m.Status)
		}
	}
}

func ratioRow(work string, m, base measurement, what string, target float64) {
	fmt.Printf("| %s | %s | %.1f × %s | at most %g × |\n", work, m.ms(), m.times(base), what, target)
}

func (b bench) targets() {
	root := output(".", "go", "env", "GOROOT")
	gofmt, source := filepath.Join(root, "bin", "gofmt"), filepath.Join(root, "src")
	linter, python := ruff()
	repo := b.repository(many, false)
	large := measure(*runs, b.in(repo, "check"), b.in(repo, "diff"), b.action(repo), b.in(repo, "test"), b.in(repo, "fmt --check"),
		b.in(b.repository(many/10, false), "check"), linter, command{args: []string{gofmt, "-l", source}})
	small := measure(20**runs, b.in(repo, "check "+pipelineName(0)), command{args: []string{gofmt, "-l", filepath.Join(source, "errors", "join.go")}})
	succeeded(0, append(large[:7:7], small...)...) // Go's sources include some that do not parse
	checked := large[0]
	ours, byRuff, byGofmt := size(repo, ".gft")/checked.Time.Seconds(), python/large[6].Time.Seconds(), size(source, ".go")/large[7].Time.Seconds()

	fmt.Println("| Work | Time | Result | Target |\n|---|---|---|---|")
	fmt.Printf("| `check`, 10,000 files (%.1f MB) | %s | %.0f MB/s, %.1f × `gofmt -l` (%.1f MB/s); %d MiB | at least 8 ×; at most 100 MiB |\n",
		size(repo, ".gft"), checked.ms(), ours, ours/byGofmt, byGofmt, checked.MiB)
	fmt.Printf("| the same, against ruff %s | | %.1f × ruff (%.1f MB/s on %.1f MB) | nearly 2 × |\n", ruffVersion, ours/byRuff, byRuff, python)
	ratioRow("`check`, one of those files", small[0], small[1], "`gofmt -l` on one file ("+small[1].ms()+")", 3)
	ratioRow("`diff`, one library changed", large[1], checked, "that `check`", 1.1)
	ratioRow("the Action, same change", large[2], checked, "that `check`", 1.5)
	ratioRow("`test`, 10,000 files", large[3], checked, "that `check`", 2)
	ratioRow("`fmt --check`, 10,000 files", large[4], checked, "that `check`", 1.3)
	ratioRow("ten times the files", checked, large[5], "1,000 files", 12)
	b.growthTargets()
}

// growthTargets are those for single large files, and for changes that reach everything.
func (b bench) growthTargets() {
	flow := func(nodes int) command {
		return b.in(b.folder(fmt.Sprint("flow-", nodes), func() map[string]string { return map[string]string{"main.gft": longFlow(nodes)} }), "check main.gft")
	}
	renamed := func(names int) command {
		return b.in(b.changed(fmt.Sprint("renamed-", names), func() change { return renamedLibrary(names) }), "diff")
	}
	grown := measure(*runs, flow(2000), flow(20_000), renamed(500), renamed(5000))
	everywhere := b.changed("every-library", func() change { return largerContexts(repository(*seed, many, false), "lib/") })
	wide := measure(slowRuns(), b.in(everywhere, "diff"), b.action(everywhere), b.in(b.changed("every-node", everyNodeEdited), "diff"))
	succeeded(1, append(grown, wide...)...)

	ratioRow("one file of 20,000 nodes", grown[1], grown[0], "2,000 nodes", 12)
	ratioRow("`diff`, a library whose 5,000 names all changed, with 5,000 importers", grown[3], grown[2], "500 of each", 12)
	row := func(work string, m measurement, target string) {
		fmt.Printf("| %s | %s | %.1f s of CPU, %d MiB | %s |\n", work, m.ms(), m.CPU.Seconds(), m.MiB, target)
	}
	row("`diff`, every library changed", wide[0], "")
	row("the Action, same change", wide[1], "")
	row("`diff`, a 15 MB file with every node edited", wide[2], "at most 2.8 s and 425 MiB")
}
