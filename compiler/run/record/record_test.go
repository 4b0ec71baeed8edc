package record_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/record"
	"github.com/graft-lang/graft-action/compiler/run/store"
)

func TestBoundedValuesAreNamedByTheirDeclarations(t *testing.T) {
	p := gfttest.Program(t, `
context In(max_tokens: 500) {
  notes: Map<String, TokenBounded<String, 30>>
  rows: TokenBounded<List<Row { text: Optional<TokenBounded<String, 20>> }>, 90>
}
node A(model: haiku, budget: 1k/100) { reads: [In]  produces Out { n: Int } }
graph G(input: In, output: Out, budget: 9k) { A -> done }`)
	in := run.Object{"notes": run.Object{"secret": "123456", "private": "12"}, "rows": []any{run.Object{"text": "1234567890"}, run.Object{}}}
	got := record.NewRecorder("", record.Name{}, &run.Options{Program: p, Contexts: map[string]run.Object{"In": in}}).End(nil, run.Spent{})
	if diff := cmp.Diff(map[string]int64{"In": 20, "In.notes[]": 2, "In.rows": 7, "In.rows[].text": 3}, got.Needed); diff != "" {
		t.Error(diff)
	}
	declared := map[string]int64{}
	for _, limit := range record.Limits(p, p.Graphs[0]) {
		declared[limit.Key] = limit.Tokens
	}
	if diff := cmp.Diff(map[string]int64{"budget": 9000, "A": 100, "In": 500, "In.notes[]": 30, "In.rows": 90, "In.rows[].text": 20}, declared); diff != "" {
		t.Error(diff)
	}
}

func TestSavingPrunesOldRecords(t *testing.T) {
	dir, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer dir.Close()
	list := func(pattern string) []string {
		names, _ := filepath.Glob(dir.Path(record.Folder + "/" + pattern))
		return names
	}
	id := func(age time.Duration, name string) string {
		return time.Now().Add(-age).UTC().Format("20060102T150405Z-") + name
	}
	save := func(id, pipeline string) {
		if err := record.Save(dir, &record.Run{ID: id, Name: record.Name{Pipeline: pipeline}}); err != nil {
			t.Fatal(err)
		}
	}
	const day = 24 * time.Hour
	save(id(89*day, "rare"), "a.gft#Rare")
	save(id(91*day, "expired"), "a.gft#Rare")
	save(id(day, "oldest"), "a.gft#Busy")
	_, ending, _ := strings.Cut(list("*-oldest-*")[0], "-oldest")
	others := []string{"2020-notes.json"}
	for i := range 999 {
		others = append(others, id(time.Hour, fmt.Sprint("n", i))+ending)
	}
	for _, name := range others {
		if err := os.WriteFile(dir.Path(record.Folder+"/"+name), nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	save(record.NewID(), "a.gft#Busy")
	for pattern, want := range map[string]int{"*-rare-*": 1, "*-expired-*": 0, "*-oldest-*": 0, "*" + ending: 1000, "2020-notes.json": 1} {
		if got := len(list(pattern)); got != want {
			t.Errorf("%s: %d files, want %d", pattern, got, want)
		}
	}
}
