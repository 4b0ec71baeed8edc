package load_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/internal/arena"
	"github.com/graft-lang/graft-action/compiler/load"
)

func mustLoad(t gfttest.TB, loader *load.Loader, name string) *load.Module {
	t.Helper()
	module, err := loader.Load(name)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return module
}

func importOf(i int) string { return fmt.Sprintf("import { X } from \"./%d.gft\"\n", i) }

const graph = "graph G { N }\n"

func TestFixtures(t *testing.T) {
	gfttest.Fixtures(t, "testdata/*.txtar", func(t *testing.T, files map[string]string, name string) diag.List {
		return mustLoad(t, load.NewLoader(gfttest.Source(files)), name).Diagnostics
	})
}

func TestDecode(t *testing.T) {
	text := strings.Repeat("// naïve 😀\r\n", 40)
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	for saved, want := range map[string]string{text: text, "\ufeff" + text: text, little: text, big: text, "": "", "a": "a", "caf\xe9": "caf\xe9"} {
		if got, err := load.Decode([]byte(saved)); got != want || err != nil {
			t.Errorf("Decode(%.20q) = %.20q, %v", saved, got, err)
		}
	}
}

// A spy counts the reads of each file, and cannot read one of them.
type spy struct {
	load.Source
	mu    sync.Mutex
	reads map[string]int
}

var errBroken = errors.New("the disk is broken")

func spyOn(files map[string]string) *spy {
	return &spy{Source: gfttest.Source(files), reads: map[string]int{}}
}

func (s *spy) Read(name string) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.reads[name]++; name == "unreadable.gft" {
		return nil, errBroken
	}
	return s.Source.Read(name)
}

func TestOnlyLibrariesStayCached(t *testing.T) {
	source := spyOn(map[string]string{"0.gft": "", "1.gft": importOf(0) + graph, "2.gft": importOf(0) + graph})
	loader := load.NewLoader(source)
	library, one, two := mustLoad(t, loader, "0.gft"), mustLoad(t, loader, "1.gft"), mustLoad(t, loader, "2.gft")
	if one.Imports[0] != library || two.Imports[0] != library {
		t.Error("the importers do not share their library")
	}
	mustLoad(t, loader, "1.gft")
	if want := map[string]int{"0.gft": 1, "1.gft": 2, "2.gft": 1}; !maps.Equal(source.reads, want) {
		t.Errorf("reads: %v, want %v", source.reads, want)
	}
}

func TestImportedFilesOutliveTheArena(t *testing.T) {
	files := map[string]string{
		"0.gft": "// No graph here.\ncontext C(max_tokens: 1) { a: Int }",
		"1.gft": importOf(0) + importOf(2) + graph,
		"2.gft": graph,
		"3.gft": importOf(4) + graph,
		"4.gft": importOf(3) + graph,
	}
	loader, scratch := load.NewLoader(gfttest.Source(files)), new(arena.Arena)
	modules := gfttest.Must(loader.LoadIn(scratch, slices.Sorted(maps.Keys(files))))
	if !slices.Equal(modules[1].Imports, []*load.Module{modules[0], modules[2]}) {
		t.Error("an importer has another module of a file than the batch")
	}
	scratch.Reset()
	if modules[0].Syntax.Contexts[0].Name.Name != "C" || modules[2].Syntax.Graphs[0].Name.Name != "G" {
		t.Error("an imported tree was in the arena")
	}
	for _, m := range modules[3:] {
		if len(m.Diagnostics) != 1 || m.Diagnostics[0].Code != diag.ImportCircular {
			t.Errorf("%s is in a cycle, and has %v", m.Name(), m.Diagnostics)
		}
	}
}

func TestUnreadableImportIsNoFinding(t *testing.T) {
	source := spyOn(map[string]string{"main.gft": `import { X } from "unreadable.gft"`, "unreadable.gft": ""})
	if _, err := load.NewLoader(source).Load("main.gft"); !errors.Is(err, errBroken) {
		t.Errorf("got %v", err)
	}
}

func TestTooLarge(t *testing.T) {
	source := gfttest.Source(map[string]string{"main.gft": importOf(0), "0.gft": strings.Repeat(" ", load.MaxFileSize+1)})
	found := mustLoad(t, load.NewLoader(source), "main.gft").Imports[0].Syntax.Diagnostics
	if len(found) != 1 || found[0].Code != diag.InputLimit {
		t.Errorf("got %s", gfttest.Describe(found))
	}
}

func TestOverlay(t *testing.T) {
	source := load.Overlay(gfttest.Source(map[string]string{"main.gft": "", "0.gft": graph}), map[string]string{"main.gft": importOf(0)})
	if module := mustLoad(t, load.NewLoader(source), "main.gft"); len(module.Imports) != 1 || len(module.Imports[0].Syntax.Graphs) != 1 {
		t.Errorf("got %+v", module)
	}
	source = load.Overlay(source, map[string]string{"new/deep/1.gft": `import { X } from "../../0.gft"`, "2.gft": `import { X } from "new/deep/1.gft"`})
	if module := mustLoad(t, load.NewLoader(source), "2.gft"); module.Imports[0] == nil || module.Imports[0].Imports[0] == nil {
		t.Errorf("an added file is not linked: %s", gfttest.Describe(module.Diagnostics))
	}
	if got, want := source.List("."), []string{"0.gft", "2.gft", "main.gft", "new"}; !slices.Equal(got, want) {
		t.Errorf("listed %q, want %q", got, want)
	}
}

func TestLongChainAndCycle(t *testing.T) {
	const length = 5000
	for last, findings := range map[string]int{"": 0, importOf(0): 1} {
		files := map[string]string{fmt.Sprint(length, ".gft"): last}
		for i := range length {
			files[fmt.Sprint(i, ".gft")] = importOf(i + 1)
		}
		source := spyOn(files)
		loader := load.NewLoader(source)
		for name := range files {
			found := mustLoad(t, loader, name).Diagnostics
			if len(found) != findings || findings > 0 && len(found[0].Message) > 200 || source.reads[name] != 1 {
				t.Fatalf("%s was read %d times, and has %s", name, source.reads[name], gfttest.Describe(found))
			}
		}
	}
}

func TestCyclesAreFoundWhateverTheScheduling(t *testing.T) {
	gfttest.Property(t, func(t *rapid.T) {
		const size = 8
		imports := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, size-1), 0, 2), size, size).Draw(t, "imports")
		files := map[string]string{}
		for i, targets := range imports {
			text := ""
			for _, target := range targets {
				text += importOf(target)
			}
			files[fmt.Sprint(i, ".gft")] = text + strings.Repeat(graph, i%2)
		}
		shared := load.NewLoader(gfttest.Source(files))
		var modules [size]*load.Module
		var workers sync.WaitGroup
		for i := range size {
			workers.Go(func() { modules[i], _ = shared.Load(fmt.Sprint(i, ".gft")) })
		}
		workers.Wait()
		for i, module := range modules {
			for k, target := range imports[i] {
				if cut, cyclic := module.Imports[k] == nil, reaches(imports, target, i); cut != cyclic {
					t.Fatalf("%d imports %d: cut is %v, but cyclic is %v", i, target, cut, cyclic)
				}
			}
			alone := mustLoad(t, load.NewLoader(gfttest.Source(files)), module.Name())
			if got, want := gfttest.Describe(module.Diagnostics), gfttest.Describe(alone.Diagnostics); got != want {
				t.Fatalf("together:\n%s\nalone:\n%s", got, want)
			}
		}
	})
}

func reaches(imports [][]int, from, to int) bool {
	reached := []int{from}
	for i := 0; i < len(reached); i++ {
		for _, next := range imports[reached[i]] {
			if !slices.Contains(reached, next) {
				reached = append(reached, next)
			}
		}
	}
	return slices.Contains(reached, to)
}
