package suppress

import (
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/lint/codes"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/internal/rewrite"
	"github.com/graft-lang/graft-action/lint/internal/rules"
)

func findings(t *testing.T, source string, ran Ran) diag.List {
	t.Helper()
	p := gfttest.Load(t, map[string]string{"main.gft": source}, "main.gft")
	found := p.Diagnostics
	if ran.Rules = p.Valid(); ran.Rules {
		found = append(found, rules.Run(p, gfttest.Analysis(p), gfttest.Estimate(p, ran.Config.Prices), ran.Config.Prices).Diagnostics...)
	}
	comments := Of(p.File)
	found = comments.Filter(found)
	return append(found, comments.Unused(ran)...)
}

func TestFixtures(t *testing.T) {
	gfttest.Fixtures(t, "testdata/*.txtar", func(t *testing.T, files map[string]string, name string) diag.List {
		return findings(t, files[name], Ran{Config: config.Default()})
	})
}

func TestOnlyRulesThatRanAreJudged(t *testing.T) {
	off, err := config.Parse(config.FileName, "rules: {UNKNOWN_TOOL: off}", codes.LevelRanges())
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		code   string
		ran    Ran
		unused int
	}{
		{"UNKNOWN_TOOL", Ran{Config: config.Default()}, 1},
		{"UNKNOWN_TOOL", Ran{Config: off}, 0},
		{"DRY_RUN_FAILED", Ran{Config: off}, 0},
		{"DRY_RUN_FAILED", Ran{Config: off, DryRuns: true}, 1},
	} {
		if got := findings(t, "// graft:ignore-file "+test.code, test.ran); len(got) != test.unused {
			t.Errorf("%s, dry runs %t: want %d findings, got:\n%s", test.code, test.ran.DryRuns, test.unused, gfttest.Describe(got))
		}
	}
}

func TestNoCommentHidesUnfinishedRules(t *testing.T) {
	p := gfttest.Program(t, "// graft:ignore-file INPUT_LIMIT")
	note := diag.New(diag.InputLimit, diag.Note, p.At(diag.Span{}), "some rules did not run")
	if kept := Of(p.File).Filter(diag.List{note}); len(kept) != 1 {
		t.Error("the note was silenced")
	}
}

func TestFixes(t *testing.T) {
	const node = "node A(model: gpt, budget: 1k/1k) { produces X { n: Int } }"
	for before, after := range map[string]string{
		"  // graft:ignore UNKNOWN_TOOL why\n@ // graft:ignore UNKNOWN_MODEL\n":  "@ // graft:ignore UNKNOWN_MODEL\n",
		"@  // graft:ignore UNKNOWN_TOOL\n// the end\n":                          "@\n// the end\n",
		"/* graft:ignore UNKNOWN_TOOL */ @":                                      "@",
		"@ // graft:ignore UNKNOWN_TOOL, UNKNOWN_MODEL,EDGE_NO_EFFECT our own\n": "@ // graft:ignore UNKNOWN_MODEL our own\n",
		"// graft:ignore\n@\n// graft:ignore NO_SUCH_THING\n":                    "@\n",
		"@ // graft:ignore UNKNOWN_MODLE\n":                                      "@ // graft:ignore UNKNOWN_MODLE\n",
	} {
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			expand := strings.NewReplacer("@", node, "\n", lineEnd).Replace
			var fixes [][]diag.Edit
			for _, d := range findings(t, expand(before), Ran{Config: config.Default()}) {
				if d.Fix != nil && d.Fix.Safe {
					fixes = append(fixes, d.Fix.Edits)
				}
			}
			if got, _ := rewrite.Apply(expand(before), fixes); got != expand(after) {
				t.Errorf("%q became %q, want %q", expand(before), got, expand(after))
			}
		}
	}
}
