package compare_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/lint/workspace"
)

import diff "github.com/graft-lang/graft-action/lint/compare"

// It has a routing cycle, a model with no price, a field that nobody produces, and a graph over its budget.
const flawed = `context Letter(max_tokens: 500) { body: String }
node Sort(model: homemade, budget: 2k/200) { reads: [Letter] produces Pile { again: Bool } }
edge Sort -> { when again == true -> Sort  when colour == "red" -> done  else -> done }
graph Post(input: Letter, output: Pile, budget: 100) { Sort -> done }
`

// It has the same four mistakes, in something else.
const alsoFlawed = `context Parcel(max_tokens: 700) { weight: Float }
node Weigh(model: homemade, budget: 3k/300) { reads: [Parcel] produces Label { heavy: Bool } }
edge Weigh -> { when heavy == true -> Weigh  when colour == "red" -> done  else -> done }
graph Ship(input: Parcel, output: Label, budget: 100) { Weigh -> done }
`

func TestWhichFindingsAreNew(t *testing.T) {
	newCodes := func(base, head files) (found []string) {
		d, err := compareWith(t, base, head, diff.Options{Base: workspace.Baseline{Commit: "base"}, DryRun: true})
		if err != nil {
			t.Fatal(err)
		} else if len(d.Head.Findings) == 0 {
			t.Fatalf("no findings in %v", head)
		}
		for _, f := range d.NewFindings {
			found = append(found, string(f.Code))
		}
		return found
	}
	all := newCodes(files{}, one(alsoFlawed))
	if !slices.Contains(all, "DRY_RUN_FAILED") || !slices.Contains(all, "UNKNOWN_MODEL") {
		t.Fatalf("got only %q", all)
	}
	lines := slices.Collect(strings.Lines(flawed))
	library, rest := lines[0]+lines[1], "import { Letter, Sort } from \"./lib.gft\"\n"+lines[2]+lines[3]
	split := files{"lib.gft": library, "a.gft": rest}
	renames := []string{"Letter", "Mail", "Sort", "File", "Pile", "Heap", "Post", "Office"}
	broken := with(flawed, "[Letter]", "[Letter.subject]")
	const keeps = "// This file is on both sides.\n"
	lost := "import { X } from \"./gone.gft\"\n" + pipeline
	for name, test := range map[string]struct {
		base, head files
		want       []string
	}{
		"replaced by something else":      {one(flawed), one(alsoFlawed), all},
		"deleted, and another file added": {one(flawed), files{"b.gft": alsoFlawed}, all},
		"the same names in another file":  {one(flawed), files{"b.gft": with(alsoFlawed, "Weigh", "Sort", "Ship", "Post")}, all},
		"renamed, and another added":      {one(flawed), files{"a.gft": with(flawed, renames...), "b.gft": alsoFlawed}, all},
		"an error in something else": {
			one(with(flawed, "[Letter]", "[Nothing]")), one(with(alsoFlawed, "[Parcel]", "[Nothing]")), []string{"SCOPE_UNDEFINED_REF"},
		},
		"everything renamed":             {one(flawed), one(with(flawed, renames...)), nil},
		"renamed, in a file with errors": {one(broken), one(with(broken, renames...)), nil},
		"a field renamed":                {one(flawed), one(with(flawed, "again", "more")), nil},
		"a node renamed and edited":      {one(flawed), one(with(flawed, "Sort", "File", "2k/200", "3k/200")), nil},
		"with its output and its model":  {one(flawed), one(with(flawed, "Sort", "File", "Pile", "Heap", "homemade", "opus")), nil},
		"renamed in a library":           {split, files{"lib.gft": with(library, renames...), "a.gft": with(rest, renames...)}, nil},
		"moved into a library":           {one(flawed), split, nil},
		"moved out of a library":         {split, one(flawed), nil},
		"moved to another file":          {files{"a.gft": keeps + flawed, "b.gft": keeps}, files{"a.gft": keeps, "b.gft": keeps + flawed}, nil},
		"moved there and renamed":        {files{"a.gft": keeps + flawed, "b.gft": keeps}, files{"a.gft": keeps, "b.gft": keeps + with(flawed, renames...)}, nil},
		"a file with a bad import moved": {one(lost), files{"sub/a.gft": with(lost, "./", "../")}, nil},
		"another bad import":             {one(lost), one(with(lost, "./", "./sub/")), []string{"IMPORT_NOT_FOUND"}},
	} {
		if got := newCodes(test.base, test.head); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
