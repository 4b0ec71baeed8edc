package lint_test

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/compare"
	"github.com/graft-lang/graft-action/lint/git/gittest"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// setBatches makes the rest of a test analyze so many files at once, and keep so many bytes.
func setBatches(t *testing.T, files int, kept int64) {
	oldSize, oldKept := *lint.BatchSize, *lint.MaxKept
	t.Cleanup(func() { *lint.BatchSize, *lint.MaxKept = oldSize, oldKept })
	*lint.BatchSize, *lint.MaxKept = func(int) int { return files }, kept
}

func openAt(t testing.TB, dir string) *workspace.Workspace {
	w, err := workspace.Open(t.Context(), workspace.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	return w
}

// entangled returns two versions of a repository. Its libraries stand between its pipelines, which
// also import from earlier and later pipelines, some in cycles.
func entangled() (base, edits map[string]string) {
	const count, libraryEvery = 60, 10
	base, edits = map[string]string{}, map[string]string{}
	name := func(i int) string { return fmt.Sprintf("f%02d.gft", i) }
	from := func(prefix string, i int) string {
		return fmt.Sprintf("import { %s%d } from \"./%s\"\n", prefix, i, name(i))
	}
	for i := range count {
		own := contextNamed(fmt.Sprint("X", i))
		if i%libraryEvery == 0 {
			base[name(i)] = "// For any graph.\n" + own
			if i%20 == 0 {
				edits[name(i)] = strings.Replace(own, "1k", "2k", 1)
			}
			continue
		}
		library := (i + 5) % count / libraryEvery * libraryEvery
		imports, reads := from("X", library), fmt.Sprint("C, X", library)
		if step := [...]int{1, -1, 0, 2, 0, -2, 0, 0, 13, 0, -3, 0, 0}[i%13]; step != 0 && (i+step+count)%count != library {
			imports, reads = imports+from("X", (i+step+count)%count), fmt.Sprint(reads, ", X", (i+step+count)%count)
		}
		node := fmt.Sprint("N", i)
		text := imports + own + strings.Replace(nodeReading(node, reads), "/1k", fmt.Sprint("/", 100+i), 1) + pipeline(node)
		switch base[name(i)] = text; i % 9 {
		case 1:
			edits[name(i)] = text + fmt.Sprintf("graph More(input: C, output: %s, budget: 1k) { %[1]s -> done }\n", node)
		case 2:
			edits[name(i)] = strings.Replace(text, "graph G", "graph Renamed", 1)
		case 3:
			edits[name(i)] = strings.Replace(text, "9k/1", "9k/20", 1)
		}
	}
	base[name(17)] += "}"
	return base, edits
}

func TestResultsDoNotDependOnBatches(t *testing.T) {
	r := gittest.New(t)
	files, edits := entangled()
	base := r.Commit(files)
	r.Write(edits)
	all := workspace.Selection{Files: slices.Sorted(maps.Keys(files))}
	results := func(batch int, kept int64) (*result.Check, *result.Test, *result.Diff) {
		setBatches(t, batch, kept)
		checked, checkErr := lint.Analyze(t.Context(), openAt(t, r.Root), all)
		tested, testErr := lint.NewAnalyzer(openAt(t, r.Root)).DryRun(t.Context(), all)
		diff, err := compare.Run(t.Context(), compare.Options{Head: openAt(t, r.Root), Base: workspace.Baseline{Commit: base}, DryRun: true})
		if err = cmp.Or(checkErr, testErr, err); err != nil {
			t.Fatal(err)
		}
		return checked, tested, diff
	}
	// With all files kept, no memory is reused.
	wantCheck, wantTest, wantDiff := results(1, 1<<20)
	if found := strings.Join(summary(wantCheck.Findings), "\n"); !strings.Contains(found, "IMPORT_CIRCULAR") || len(wantDiff.Graphs) < 20 {
		t.Fatalf("the repository is too tame: %d graphs changed, and it has\n%s", len(wantDiff.Graphs), found)
	}
	for _, test := range [][2]int{{3, 0}, {7, 4 << 10}, {7, 1 << 20}, {32, 1}} {
		checked, tested, diff := results(test[0], int64(test[1]))
		for command, pair := range map[string][2]any{"check": {checked, wantCheck}, "test": {tested, wantTest}, "diff": {diff, wantDiff}} {
			if !reflect.DeepEqual(pair[0], pair[1]) {
				t.Errorf("%s in batches of %d, keeping %d bytes: got %+v\nwant %+v", command, test[0], test[1], pair[0], pair[1])
			}
		}
	}
}

func TestAKeptFileCountsWithItsWholeBatch(t *testing.T) {
	const batch, batches, room = 10, 6, 2
	text, files := nodeReading("N", "C")+pipeline("N"), map[string]string{}
	for i := range batch * batches {
		files[fmt.Sprintf("f%02d.gft", i)] = text
	}
	setBatches(t, batch, int64(room*batch*len(text)))
	w := openAt(t, repositoryOf(t, files))
	a := lint.NewAnalyzer(w)
	a.Keep = func(m *load.Module) bool { return strings.HasSuffix(m.Name(), "0.gft") }
	if _, err := a.Check(t.Context(), workspace.Selection{Files: slices.Sorted(maps.Keys(files))}); err != nil {
		t.Fatal(err)
	}
	again := phasesOf(t, w, func() (err error) {
		for i := 0; i < batches && err == nil; i++ {
			_, err = a.File(fmt.Sprintf("f%d0.gft", i))
		}
		return err
	})
	if len(again) != batches-room {
		t.Errorf("with room for %d of %d batches, these were analyzed again: %v", room, batches, again)
	}
}
