package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/graft-lang/graft-action/compiler/gfttest"
)

func TestGoldenHarnesses(t *testing.T) {
	sources := make(map[string]string)
	for _, name := range append(gfttest.Must(filepath.Glob("../../testdata/examples/*.gft")), "testdata/everything.gft") {
		sources[filepath.Base(name)] = string(gfttest.Must(os.ReadFile(name)))
	}
	for name := range sources {
		program := gfttest.Load(t, sources, name)
		if !program.Valid() {
			t.Fatal(gfttest.Describe(program.Diagnostics))
		} else if len(program.Graphs) == 0 {
			continue
		}
		generated, problems := Generate(gfttest.Estimate(program, nil), Origin{Source: name})
		if problems != nil {
			t.Fatal(gfttest.Describe(problems))
		}
		var archive txtar.Archive
		for _, change := range gfttest.Must(ReadFolder(gfttest.Source(nil), ".", nil)).Changes(generated) {
			archive.Files = append(archive.Files, txtar.File{Name: change.Name, Data: change.content()})
		}
		gfttest.Golden(t, "testdata/"+strings.TrimSuffix(name, ".gft")+".txtar", string(txtar.Format(&archive)))
	}
}

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		nodes int
		doc   string
		want  string
	}{
		{maxAgents, "a", ""},
		{maxAgents + 1, "a", "at most 1,000 agents"},
		{100, strings.Repeat("a", 1<<18), "larger than 16 MiB"},
	} {
		var nodes, steps strings.Builder
		for i := range c.nodes {
			fmt.Fprintf(&nodes, "node N%d(model: haiku, budget: 1k/1) { reads: [C] produces { } }\n", i)
			fmt.Fprintf(&steps, " N%d", i)
		}
		source := fmt.Sprintf("/// %s\ncontext C(max_tokens: 1) { a: Int }\n%sgraph G {%s }", c.doc, &nodes, &steps)
		generated, problems := Generate(gfttest.Estimate(gfttest.Program(t, source), nil), Origin{Source: "p.gft"})
		if got := gfttest.Describe(problems); (generated != nil) != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%d nodes: got %q, want %q", c.nodes, got, c.want)
		}
	}
}

func TestAnyFileNameStaysInItsMarker(t *testing.T) {
	want := marker{Origin{Source: "é -->\n@~/key \"x\".gft", Command: "a --> b"}, "p", "N"}
	line := want.String()
	if strings.ContainsAny(line, "\n@") || strings.Count(line, "-->") != 1 {
		t.Errorf("the marker is %s", line)
	}
	if got, at, ok := findMarker("---\nname: a\n---\n" + line + "\n"); got != want || at != 4 || !ok {
		t.Errorf("found %v on line %d", got, at)
	}
}

func TestMergeSettings(t *testing.T) {
	const (
		ours    = `{"type":"command","command":"graft hook event --project \"$CLAUDE_PROJECT_DIR\" p"}`
		former  = `{"type":"command","command":"old hook output --project \"$CLAUDE_PROJECT_DIR\" p"}`
		muted   = `{"type":"command","command":"graft hook event --project \"$CLAUDE_PROJECT_DIR\" p","async":true}`
		sibling = `{"type":"command","command":"graft hook event --project \"$CLAUDE_PROJECT_DIR\" p2"}`
		theirs  = `{"type":"command","command":"lint --project \"$CLAUDE_PROJECT_DIR\" p"}`
	)
	settings := func(groups ...string) string {
		return `{"hooks":{"PostToolUse":[{"matcher":"Agent","hooks":[` + strings.Join(groups, `]},{"matcher":"Agent","hooks":[`) + `]}]}}`
	}
	want, owners := []hook{{PostToolUse, "Agent", "graft hook event" + projectArgument + "p"}}, []Pipeline{"p"}
	merge := func(old string) string { return string(gfttest.Must(parseSettings([]byte(old))).with(want, owners)) }
	squeeze := strings.NewReplacer(" ", "", "\n", "").Replace
	for old, merged := range map[string]string{
		"\ufeff{}":                      settings(ours),
		settings(former + "," + theirs): settings(theirs, ours),
		settings(ours, theirs, ours):    settings(ours, theirs),
		settings(muted, sibling):        settings(sibling, ours),
		settings(theirs + "," + ours):   settings(theirs + "," + ours),
	} {
		if got := merge(old); squeeze(got) != squeeze(merged) {
			t.Errorf("%s became\n%s", old, got)
		}
		if fresh := gfttest.Must(parseSettings([]byte(old))).holds(want, owners); fresh != (old == merged) {
			t.Errorf("%s: fresh is %v", old, fresh)
		}
	}
	if got := merge("{\r\n\t\"a\": 1\r\n}"); strings.Count(got, "\n") != strings.Count(got, "\r\n") || !strings.Contains(got, "\n\t\"hooks\"") {
		t.Errorf("tabs and CRLF became %q", got)
	}
}

func TestCompilesAtOnceLoseNothing(t *testing.T) {
	dir := gfttest.Must(filepath.EvalSymlinks(t.TempDir()))
	var compilations []*Compilation
	for i := range 8 { // all see the empty folder
		program := gfttest.Program(t, fmt.Sprintf("node N(model: haiku, budget: 1k/100) { produces O { a: Int } }\ngraph G%d { N }", i))
		compiled, _, err := Compile(gfttest.Estimate(program, nil), dir, Origin{Source: fmt.Sprint(i, ".gft")})
		compilations = append(compilations, gfttest.Must(compiled, err))
	}
	var group sync.WaitGroup
	for _, compiled := range compilations {
		group.Go(func() {
			if err := compiled.Install(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	for _, compiled := range compilations {
		for _, change := range Stale(gfttest.Must(OpenFolder(dir)).Changes(compiled.harness)) {
			t.Errorf("%s: %s is stale", compiled.harness.Pipeline, change.Name)
		}
	}
}

// Allocations stand in for time: comparing one harness must not cost more in a larger folder.
func TestComparingIgnoresOtherHarnesses(t *testing.T) {
	allocations := func(count int) float64 {
		files := map[string]string{settingsFile: "{}"}
		var h *Harness
		for i := range count {
			program := gfttest.Program(t, fmt.Sprintf("node N(model: haiku, budget: 1k/100) { produces O { a: Int } }\ngraph G%d { N }", i))
			h, _ = Generate(gfttest.Estimate(program, nil), Origin{Source: fmt.Sprint(i, ".gft")})
			for _, file := range h.files {
				files[file.name] = file.text
			}
			files[settingsFile] = string(gfttest.Must(parseSettings([]byte(files[settingsFile]))).with(h.hooks, nil))
		}
		source := gfttest.Source(files)
		folder := gfttest.Must(ReadFolder(source, ".", Files(source, ".")))
		return testing.AllocsPerRun(5, func() {
			if len(Stale(folder.Changes(h))) > 0 {
				t.Error("it is stale")
			}
		})
	}
	if few, many := allocations(2), allocations(20); many > few+5 {
		t.Errorf("%v allocations among 2 harnesses, and %v among 20", few, many)
	}
}

func TestAFormatterMakesNothingStale(t *testing.T) {
	const written = "---\nname: a\ndescription: One two.\nmodel: \"null\"\ntools: [Read, Bash]\n---\n\n<!-- m -->\n\n1. Run `it`, and stop.\n"
	for text, want := range map[string]bool{
		"---\nname: a\ndescription:\n  One\n  two.\nmodel: 'null'\ntools:\n  [Read,\n  Bash]\n---\n<!-- m -->\n\n1.  Run `it`,\n    and stop.\n": true,
		strings.Replace(written, `"null"`, "null", 1):            false,
		strings.Replace(written, "tools: [Read, Bash]\n", "", 1): false,
		strings.Replace(written, "Run `it`", "Run`it`", 1):       false,
	} {
		if equivalent(text, written) != want {
			t.Errorf("equivalent is not %v for:\n%s", want, text)
		}
	}
}
