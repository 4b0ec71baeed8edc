package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/graft-lang/graft-action/compiler/gfttest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestGoldenHarnesses(t *testing.T) {
	sources := make(map[string]string)
	for _, name := range append(must(filepath.Glob("../../testdata/examples/*.gft")), "testdata/everything.gft") {
		sources[filepath.Base(name)] = string(must(os.ReadFile(name)))
	}
	for name := range sources {
		program := gfttest.Load(t, sources, name)
		if !program.Valid() {
			t.Fatal(gfttest.Describe(program.Diagnostics))
		} else if len(program.Graphs) == 0 {
			continue
		}
		generated, problems := Generate(program, Origin{Source: name})
		if problems != nil {
			t.Fatal(gfttest.Describe(problems))
		}
		var archive txtar.Archive
		for _, change := range must(must(ReadFolder(gfttest.Source(nil), ".", nil)).Changes(generated)) {
			archive.Files = append(archive.Files, txtar.File{Name: change.Name, Data: change.data})
		}
		gfttest.Golden(t, "testdata/"+strings.TrimSuffix(name, ".gft")+".txtar", string(txtar.Format(&archive)))
	}
}

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		nodes int
		field string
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
		source := fmt.Sprintf("context C(max_tokens: 1) { %s: Int }\n%sgraph G {%s }", c.field, &nodes, &steps)
		generated, problems := Generate(gfttest.Program(t, source), Origin{Source: "p.gft"})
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
		ours   = `{"type":"command","command":"graft hook output --project \"$CLAUDE_PROJECT_DIR\" p"}`
		former = `{"type":"command","command":"old hook output --project \"$CLAUDE_PROJECT_DIR\" p"}`
		theirs = `{"type":"command","command":"make lint"}`
	)
	settings := func(groups ...string) string {
		return `{"hooks":{"PostToolUse":[{"matcher":"Write|Edit","hooks":[` + strings.Join(groups, `]},{"matcher":"Write|Edit","hooks":[`) + `]}]}}`
	}
	want := (&Harness{marker: marker{Pipeline: "p"}}).outputHook()
	merge := func(old string) string { return string(must(mergeSettings([]byte(old), want, []Pipeline{"p"}))) }
	squeeze := strings.NewReplacer(" ", "", "\n", "").Replace
	for old, merged := range map[string]string{
		"\ufeff{}":                      settings(ours),
		settings(former + "," + theirs): settings(theirs, ours),
		settings(ours, theirs, ours):    settings(ours, theirs),
	} {
		if got := merge(old); squeeze(got) != squeeze(merged) {
			t.Errorf("%s became\n%s", old, got)
		}
	}
	if fresh := settings(theirs + "," + ours); merge(fresh) != fresh {
		t.Errorf("a fresh file became\n%s", merge(fresh))
	}
	if got := merge("{\r\n\t\"a\": 1\r\n}"); strings.Count(got, "\n") != strings.Count(got, "\r\n") || !strings.Contains(got, "\n\t\"hooks\"") {
		t.Errorf("tabs and CRLF became %q", got)
	}
}
