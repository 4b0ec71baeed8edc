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
	"github.com/graft-lang/graft-action/lint/workspace"
)

func TestFormatKeepsWhatIgnoreCommentsSilence(t *testing.T) {
	const ignore = "graft:ignore FLOW_RUNS_TWICE,FLOW_RESULT_UNUSED,FLOW_READ_BEFORE_PRODUCED,EDGE_NO_EFFECT,UNUSED_DECLARATION"
	w, err := workspace.Open(t.Context(), workspace.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	findings := func(t *rapid.T, text string) (all []string) {
		view := w.WithOverlay(map[string]string{"main.gft": text})
		checked, err := lint.Analyze(t.Context(), view, workspace.Selection{Files: []string{"main.gft"}})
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
