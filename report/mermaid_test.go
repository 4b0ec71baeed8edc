package report

import (
	"regexp"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/lint/result"
)

func TestMermaidLabelsStayText(t *testing.T) {
	label := regexp.MustCompile(`^flowchart TD\n  n0\("(?:[\w ,.()/=]|#\d+;)+"\)\n$`)
	for _, text := range append([]string{"end", "graph", `"]`, "%%{init: {}}%%", "direction LR", "fa:fa-user", "$$x$$", "#35;"}, awkwardTexts...) {
		got := Mermaid(&result.Diagram{Boxes: []result.Box{{Kind: result.NodeBox, Name: text, Parent: -1}}}, nil)
		if !label.MatchString(got) || strings.Contains(got, "direction LR") || strings.Contains(got, "www.") {
			t.Errorf("%q is drawn as\n%s", text, got)
		}
	}
}

func TestMermaidShortensLabelsToFit(t *testing.T) {
	long := strings.Repeat("\x1b<", 500)
	diagram := &result.Diagram{Boxes: []result.Box{{Name: long, Parent: -1}}}
	for range 500 {
		diagram.Arrows = append(diagram.Arrows, result.Arrow{Label: long})
	}
	if got := Mermaid(diagram, nil); len(got) > mermaidLimit || strings.Count(got, "-->") != 500 {
		t.Errorf("%d bytes, %d arrows", len(got), strings.Count(got, "-->"))
	}
}
