package lint_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/git/gittest"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// checkIn checks some paths of a folder, in a workspace of their own.
func checkIn(t gfttest.TB, dir string, paths ...string) *result.Check {
	t.Helper()
	w, err := workspace.Open(context.Background(), workspace.Options{Dir: dir})
	if err != nil {
		t.Fatalf("%v", err)
	}
	defer w.Close()
	selection, err := w.Select(context.Background(), paths)
	if err != nil {
		t.Fatalf("%v", err)
	}
	checked, err := lint.Analyze(context.Background(), w, selection)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return checked
}

func repositoryOf(t *testing.T, files map[string]string) string {
	r := gittest.New(t)
	r.Write(files)
	return r.Root
}

// summary lists findings as "file:line CODE".
func summary(findings []result.Finding) []string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%s:%d %s", f.File, f.Line, f.Code))
	}
	return lines
}

// pipeline is a line with a graph that runs a node, after its input context C.
func pipeline(node string) string {
	return "context C(max_tokens: 1k) { a: String } graph G(input: C, output: " + node + ", budget: 99k) { " + node + " -> done }\n"
}

func nodeReading(name, reads string) string {
	return "node " + name + "(model: haiku, budget: 9k/1k) { reads: [" + reads + "] produces " + name + "Out { a: String } }\n"
}

func contextNamed(name string) string { return "context " + name + "(max_tokens: 1k) { a: String }\n" }

func TestFindingsThatNeedImporters(t *testing.T) {
	var (
		importN  = "import { N } from \"./lib.gft\"\n"
		open     = nodeReading("N", "C, X")
		has      = importN + contextNamed("X") + pipeline("N")
		lacks    = importN + pipeline("N")
		spare    = contextNamed("X") + nodeReading("N", "C") + pipeline("N")
		ignored  = "// graft:ignore UNUSED_DECLARATION\n" + spare
		takesX   = "import { X } from \"./lib.gft\"\n" + nodeReading("M", "C, X") + pipeline("M")
		badParse = "}"
	)
	type files = map[string]string
	for name, test := range map[string]struct {
		files files
		paths []string
		want  []string
	}{
		"nothing imports the library":  {files{"lib.gft": nodeReading("N", "X")}, nil, []string{"lib.gft:1 SCOPE_UNDEFINED_REF"}},
		"the importer has the name":    {files{"lib.gft": open, "a.gft": has}, []string{"lib.gft"}, nil},
		"one importer lacks it":        {files{"lib.gft": open, "a.gft": has, "b.gft": lacks}, nil, []string{"b.gft:1 SCOPE_UNDEFINED_REF"}},
		"it alone is named":            {files{"lib.gft": open, "a.gft": has, "b.gft": lacks}, []string{"b.gft"}, []string{"b.gft:1 SCOPE_UNDEFINED_REF"}},
		"all importers lack it":        {files{"lib.gft": open, "a.gft": lacks, "b.gft": lacks}, nil, []string{"lib.gft:1 SCOPE_UNDEFINED_REF"}},
		"and the library is not named": {files{"lib.gft": open, "b.gft": lacks}, []string{"b.gft"}, []string{"b.gft:1 IMPORT_PARSE_ERROR"}},
		"an importer does not parse":   {files{"lib.gft": open, "a.gft": importN + badParse}, []string{"lib.gft"}, nil},
		"an excluded importer has it":  {files{"lib.gft": open, "a.gft": has, ".graft.yml": "exclude: [a.gft]"}, nil, nil},
		"it is imported by a link":     {files{"real.gft": open, "lib.gft": "-> real.gft", "a.gft": has}, []string{"real.gft"}, nil},
		"a broken library is named":    {files{"lib.gft": badParse, "a.gft": has}, nil, []string{"lib.gft:1 PARSE_UNEXPECTED_TOKEN"}},
		"a broken library is excluded": {files{"lib.gft": badParse, "a.gft": has, ".graft.yml": "exclude: [lib.gft]"}, nil, []string{"a.gft:1 IMPORT_PARSE_ERROR"}},
		"an unused declaration":        {files{"lib.gft": spare}, nil, []string{"lib.gft:1 UNUSED_DECLARATION"}},
		"that is imported":             {files{"lib.gft": spare, "a.gft": takesX}, []string{"lib.gft"}, nil},
		"that is ignored":              {files{"lib.gft": ignored}, nil, nil},
		"that is ignored and imported": {files{"lib.gft": ignored, "a.gft": takesX}, []string{"lib.gft"}, []string{"lib.gft:1 UNUSED_SUPPRESSION"}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := summary(checkIn(t, repositoryOf(t, test.files), test.paths...).Findings); !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestFindingOnALongLine(t *testing.T) {
	padding := "/* " + strings.Repeat("é", 5000) + " */"
	root := repositoryOf(t, map[string]string{"a.gft": pipeline("N") + padding + strings.TrimSpace(nodeReading("N", "Nope")) + padding})
	f := checkIn(t, root).Findings[0]
	shown := f.Excerpt.Before + f.Excerpt.Within + f.Excerpt.After
	if f.Subject != "node N" || f.Excerpt.Within != "Nope" || f.EndColumn != f.Column+4 || f.Column > 5100 || len(shown) > 400 || !utf8.ValidString(shown) {
		t.Errorf("got %+v", f)
	}
}

func TestOnlyAListedGraphMakesAnotherCalled(t *testing.T) {
	graph := func(name, params, step string) string {
		return "graph " + name + "(input: C, output: N, budget: 99k" + params + ") { " + step + " -> done }\n"
	}
	root := repositoryOf(t, map[string]string{"a.gft": contextNamed("C") + nodeReading("N", "C") +
		graph("Main", "", "Used()") + graph("Used", "", "N") + graph("Template", ", step: Node", "Aside()") + graph("Aside", "", "N")})
	called := map[string]bool{}
	for _, g := range checkIn(t, root).Graphs {
		called[g.Name] = g.Called
	}
	if diff := cmp.Diff(map[string]bool{"Main": false, "Used": true, "Aside": false}, called); diff != "" {
		t.Error(diff)
	}
}

// drawFile returns file i of a tangle: some of its imports fail or loop, some names are left to its
// importers, some declarations are unused, and some files do not parse.
func drawFile(t *rapid.T, i, files int) string {
	oneIn := func(n int, label string) bool { return rapid.IntRange(1, n).Draw(t, label) == n }
	var text string
	node := fmt.Sprint("N", i)
	runs := node
	for _, k := range rapid.SliceOfNDistinct(rapid.IntRange(0, files), 0, 2, rapid.ID).Draw(t, "imports") {
		if k < i || oneIn(8, "forward") {
			runs = fmt.Sprint("N", k)
			text += fmt.Sprintf("import { %s } from \"./%d.gft\"\n", runs, k)
		}
	}
	if oneIn(4, "ignores") {
		text += "// graft:ignore-file UNUSED_DECLARATION\n"
	}
	if oneIn(2, "declares") {
		text += contextNamed("X")
	}
	text += nodeReading(node, rapid.SampledFrom([]string{"", "X", "C"}).Draw(t, "reads"))
	if oneIn(2, "graph") {
		text += pipeline(runs)
	}
	if oneIn(10, "broken") {
		text += "}"
	}
	return text
}

func TestAFileAloneGetsTheFindingsOfAFullScan(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	gfttest.Property(t, func(t *rapid.T) {
		const files = 6
		for i := range files {
			if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".gft")), []byte(drawFile(t, i, files)), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		runtime.GOMAXPROCS(4)
		full := checkIn(t, dir)
		runtime.GOMAXPROCS(1)
		if diff := cmp.Diff(full, checkIn(t, dir)); diff != "" {
			t.Fatalf("on one core: %s", diff)
		}
		pieced := &result.Check{}
		for i := range files {
			alone := checkIn(t, dir, fmt.Sprint(i, ".gft"))
			if len(alone.Withheld) > 0 && !slices.ContainsFunc(alone.Findings, func(f result.Finding) bool { return f.Severity == diag.Error }) {
				t.Fatalf("%d.gft lost its figures without an error", i)
			}
			pieced.Files += alone.Files
			pieced.Graphs, pieced.Withheld = append(pieced.Graphs, alone.Graphs...), append(pieced.Withheld, alone.Withheld...)
			for _, f := range alone.Findings {
				if f.Code != diag.ImportParseError {
					pieced.Findings = append(pieced.Findings, f)
				}
			}
		}
		if diff := cmp.Diff(full, pieced); diff != "" {
			t.Fatalf("file by file: %s", diff)
		}
	})
}
