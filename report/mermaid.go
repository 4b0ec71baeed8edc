package report

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/graft-lang/graft-action/lint/result"
)

const (
	mermaidLimit = 45_000 // Mermaid refuses 50,000 characters
	longestLabel = 64
)

// Mermaid returns a diagram as a flowchart, with the nodes among changes marked. Boxes go by
// number, so that a node may be called `end`, and users' text stands only in escaped labels.
func Mermaid(diagram *result.Diagram, changes []result.NodeChange) string {
	f := flowchart{diagram: diagram, changes: map[string]*result.NodeChange{}, inside: map[int][]int{}}
	for i := range changes {
		if touched(&changes[i]) {
			f.changes[changes[i].Name] = &changes[i]
		}
	}
	for i, box := range diagram.Boxes {
		f.inside[box.Parent] = append(f.inside[box.Parent], i)
	}
	for f.longest = longestLabel; ; f.longest /= 2 {
		if text := f.draw(); len(text) <= mermaidLimit || f.longest <= 2 {
			return text
		}
	}
}

type flowchart struct {
	diagram *result.Diagram
	changes map[string]*result.NodeChange
	inside  map[int][]int // the boxes that each box holds; those at the top under -1
	longest int           // characters in a line of a label
	out     strings.Builder
}

func (f *flowchart) draw() string {
	f.out.Reset()
	f.out.WriteString("flowchart TD\n")
	f.boxes(-1, "  ")
	for _, arrow := range f.diagram.Arrows {
		line := [...]string{
			result.NextArrow: "-->", result.RouteArrow: "-->", result.FallbackArrow: "-.->", result.DataArrow: "-.->",
		}[arrow.Kind]
		if arrow.Label != "" {
			line += `|"` + f.label(arrow.Label) + `"|`
		}
		fmt.Fprintf(&f.out, "  n%d %s n%d\n", arrow.From, line, arrow.To)
	}
	f.marks()
	return f.out.String()
}

func (f *flowchart) boxes(parent int, indent string) {
	for _, i := range f.inside[parent] {
		box := &f.diagram.Boxes[i]
		if len(f.inside[i]) > 0 {
			fmt.Fprintf(&f.out, "%ssubgraph n%d[\"%s\"]\n", indent, i, f.label(box.Name))
			f.boxes(i, indent+"  ")
			f.out.WriteString(indent + "end\n")
			continue
		}
		label := f.label(box.Name)
		for _, line := range []string{box.Detail, box.Policy} {
			if line != "" {
				label += "<br/>" + f.label(line)
			}
		}
		if change := f.change(box); change != nil {
			label += "<br/><b>" + changeLabel(change) + "</b>"
		}
		shape := [...]string{
			result.InputBox: `[/"%s"/]`, result.NodeBox: `("%s")`, result.CallBox: `[["%s"]]`,
			result.LoopBox: `["%s"]`, result.DoneBox: `(["%s"])`, result.JoinBox: `{{"%s"}}`,
		}[box.Kind]
		fmt.Fprintf(&f.out, "%sn%d"+shape+"\n", indent, i, label)
	}
}

func (f *flowchart) change(box *result.Box) *result.NodeChange {
	if box.Kind != result.NodeBox {
		return nil
	}
	return f.changes[box.Name]
}

func changeLabel(n *result.NodeChange) string {
	if n.Delta == 0 {
		return "changed"
	}
	return signed(n.Delta)
}

// marks colours the changed nodes. Each style sets the text's colour too, for dark themes.
func (f *flowchart) marks() {
	classes := []struct {
		name, style string
		boxes       []string
	}{
		{name: "shrank", style: "fill:#dafbe1,stroke:#1a7f37"},
		{name: "changed", style: "fill:#fff8c5,stroke:#9a6700"},
		{name: "grew", style: "fill:#ffebe9,stroke:#cf222e"},
	}
	for i := range f.diagram.Boxes {
		if change := f.change(&f.diagram.Boxes[i]); change != nil {
			class := &classes[1+cmp.Compare(change.Delta, 0)]
			class.boxes = append(class.boxes, fmt.Sprint("n", i))
		}
	}
	for _, class := range classes {
		if len(class.boxes) > 0 {
			fmt.Fprintf(&f.out, "  classDef %s %s,stroke-width:2px,color:#1f2328\n", class.name, class.style)
			fmt.Fprintf(&f.out, "  class %s %s\n", strings.Join(class.boxes, ","), class.name)
		}
	}
}

// label writes as an entity every character that Mermaid, or the Markdown and HTML that it allows
// in a label, could take for syntax.
func (f *flowchart) label(text string) string {
	text = Inert(clip(text, f.longest))
	var out strings.Builder
	for i, r := range text {
		before, _ := utf8.DecodeLastRuneInString(text[:i])
		after, _ := utf8.DecodeRuneInString(text[i+utf8.RuneLen(r):])
		switch {
		case alphanumeric(r), strings.ContainsRune(",()/=×·…", r):
		case r == ' ' && !strings.HasSuffix(text[:i], "direction"): // a keyword even in quotes
		case (r == '_' || r == '.') && alphanumeric(before) && alphanumeric(after) && !strings.HasSuffix(text[:i], "www"):
		default:
			fmt.Fprintf(&out, "#%d;", r)
			continue
		}
		out.WriteRune(r)
	}
	return out.String()
}

func alphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
