package compare_test

import (
	"fmt"
	"maps"
	"testing"

	diff "github.com/graft-lang/graft-action/lint/compare"
	"github.com/graft-lang/graft-action/lint/workspace"
)

func TestOnlyANewlyFailingCaseFails(t *testing.T) {
	const (
		library = "node Sort(model: haiku, budget: 1k/100) { produces Triage { score: Float(0..1) } }\n"
		desk    = `import { Sort } from "./lib.gft"
node Hard(model: opus, budget: 1k/100) { reads: [Triage]  produces Answer { text: String } }
edge Sort -> { when score > 0.7 -> Hard  else -> done }
graph Desk { Sort }
`
		cases = `cases:
- {name: sound, answers: {Sort: {score: 0.8}}, expect: {path: [Sort, Hard]}}
- {name: old, expect: {path: [Hard]}}
- {name: mistaken, expect: {path: [Nobody]}}
`
	)
	base := files{"lib.gft": library, "a.gft": desk, "a.test.yml": cases}
	for name, test := range map[string]struct {
		head files
		want string
	}{
		"shifted":         {base.edited(t, "cases:", "\ncases:"), ""},
		"fails otherwise": {base.edited(t, "path: [Hard]", "error: true"), ""},
		"cases alone":     {base.edited(t, "score: 0.8", "score: 0.2"), "CASE_FAILED a.test.yml:2"},
		"one for another": {base.edited(t, "score: 0.8", "score: 0.2", "path: [Hard]", "path: [Sort]"), "CASE_FAILED a.test.yml:2"},
		"pipeline":        {base.edited(t, "> 0.7", "> 0.9"), "CASE_FAILED a.test.yml:2"},
		"library":         {base.edited(t, "0..1", "0..0.75"), "CASE_INVALID a.test.yml:2"},
		"unreadable":      {base.edited(t, "cases:", "tests:"), "CASE_INVALID a.test.yml:1"},
		"moved":           {files{"lib.gft": library, "b.gft": desk, "b.test.yml": cases}, ""},
		"left behind":     {files{"lib.gft": library, "b.gft": desk, "a.test.yml": cases}, "CASE_INVALID a.test.yml:1"},
		"both deleted":    {files{"lib.gft": library, "a.txt": ""}, ""},
	} {
		for _, others := range []int{0, 501} {
			base, head := maps.Clone(base), maps.Clone(test.head)
			for i := range others {
				base[fmt.Sprint(i, ".gft")], head[fmt.Sprint(i, ".gft")] = "", ""
			}
			d, err := compareWith(t, base, head, diff.Options{Base: workspace.Baseline{Commit: "base"}, DryRun: true})
			if err != nil {
				t.Fatal(name, err)
			}
			got := ""
			for _, f := range d.NewFindings {
				if workspace.IsCases(f.File) {
					got += fmt.Sprintf("%s %s:%d", f.Code, f.File, f.Line)
				}
			}
			if got != test.want || (len(d.Failures) > 0) != (got != "") {
				t.Errorf("%s, among %d other files: got %q and the failures %v, want %q", name, others, got, d.Failures, test.want)
			}
		}
	}
}
