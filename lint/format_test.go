package lint_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint"
)

func TestFormatKeepsWhatIgnoreCommentsSilence(t *testing.T) {
	const ignore = "graft:ignore FLOW_RUNS_TWICE,FLOW_RESULT_UNUSED,FLOW_READ_BEFORE_PRODUCED,EDGE_NO_EFFECT,UNUSED_DECLARATION"
	workspace, err := lint.Open(t.Context(), lint.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer workspace.Close()
	findings := func(t *rapid.T, text string) (all []string) {
		view := workspace.WithSource(gfttest.Source(map[string]string{"main.gft": text}))
		checked, err := view.Analyze(t.Context(), lint.Selection{Files: []string{"main.gft"}}, nil)
		if err != nil || len(checked.Graphs) == 0 {
			t.Fatalf("no figures (%v)\n%s", err, text)
		}
		for _, finding := range checked.Findings {
			all = append(all, fmt.Sprint(finding.Code, " in ", finding.Subject))
		}
		slices.Sort(all)
		return all
	}
	gfttest.Property(t, func(t *rapid.T) {
		var text strings.Builder
		for line := range strings.Lines(gfttest.Draw(t, gfttest.Shape{}).String()) {
			ends := []string{" ", " ", " ", "\n", " // " + ignore + "\n", "\n// " + ignore + "\n", " /* " + ignore + " */ "}
			text.WriteString(strings.TrimSpace(line) + rapid.SampledFrom(ends).Draw(t, "line end"))
		}
		formatted := syntax.Format(syntax.Parse(&diag.File{Text: text.String()}))
		if before, after := findings(t, text.String()), findings(t, formatted); !slices.Equal(before, after) {
			t.Fatalf("%q became %q\n%s\n%s", before, after, &text, formatted)
		}
	})
}
