package lsp

import (
	"maps"
	"slices"
	"strings"
	"time"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/report"
)

// A fileFigures holds the figures of a file's nodes and graphs, by name.
type fileFigures struct {
	nodes, graphs map[string]*report.Spend
}

// figuresOf returns nil for a file that has no figures.
func figuresOf(a *lint.Analyzer, name string) *fileFigures {
	file, err := a.File(name)
	if err != nil || file.Estimate() == nil {
		return nil
	}
	f := &fileFigures{map[string]*report.Spend{}, map[string]*report.Spend{}}
	for _, node := range file.Program.Nodes {
		call := file.Estimate().LargestTry(node)
		f.nodes[node.Name] = &report.Spend{Tokens: call.In.Plus(call.Out), Dollars: call.Cost, In: call.In, Out: call.Out}
	}
	for _, graph := range file.Graphs() {
		f.graphs[graph.Name] = &report.Spend{Tokens: graph.Worst, Dollars: graph.WorstUSD, Graph: &graph}
		for i, node := range graph.Nodes {
			f.nodes[node.Name].Shares = append(f.nodes[node.Name].Shares, report.Share{Graph: graph.Name, Node: &graph.Nodes[i]})
		}
	}
	return f
}

// fingerprint writes the figures without their changes, to tell later whether hints are out of date.
func (f *fileFigures) fingerprint() string {
	if f == nil {
		return "none"
	}
	var text strings.Builder
	for _, spends := range [...]map[string]*report.Spend{f.nodes, f.graphs} {
		for _, name := range slices.Sorted(maps.Keys(spends)) {
			spend := *spends[name]
			spend.Since = ""
			text.WriteString(name + report.SpendMarkdown(&spend))
		}
		text.WriteString("\n")
	}
	return text.String()
}

// compareFigures returns the file's figures, with their changes since the base, or nil.
func (r *request) compareFigures() *fileFigures {
	now := figuresOf(r.analyzer, r.name)
	if now == nil {
		return nil
	}
	b := r.currentBase()
	if doc := r.open[r.name]; b.Workspace == nil || doc != nil && doc.scratch {
		return now
	}
	b.Config = r.Config // both sides at today's prices
	before := &fileFigures{}
	if b.Holds(r.name) {
		before = figuresOf(lint.NewAnalyzer(b.Workspace), r.name)
	}
	if before != nil { // else the file had an error there, and nothing can be said
		for name, spend := range now.nodes {
			spend.Since, spend.Before = b.name, before.nodes[name]
		}
		for name, spend := range now.graphs {
			spend.Since, spend.Before = b.name, before.graphs[name]
		}
	}
	return now
}

func (r *request) describeFigures(def *check.Def) string {
	figures := r.figures()
	switch {
	case figures == nil:
		return "There are no figures while this file, or one that it imports, has an error."
	case def.Node != nil && figures.nodes[def.Node.Name] != nil:
		return report.SpendMarkdown(figures.nodes[def.Node.Name])
	case def.Graph != nil && figures.graphs[def.Name] != nil:
		return report.SpendMarkdown(figures.graphs[def.Name])
	}
	return "Its figures depend on the nodes that it is passed, and are part of its callers'."
}

type inlayHint struct {
	Position    protocol.Position      `json:"position"`
	Label       string                 `json:"label"`
	Tooltip     protocol.MarkupContent `json:"tooltip"`
	PaddingLeft bool                   `json:"paddingLeft"`
}

// inlayHints puts figures at the end of a declaration's first line, and after an imported node's name.
func (r *request) inlayHints() (any, error) {
	hints := []inlayHint{}
	figures := r.figures()
	if doc := r.open[r.name]; doc != nil {
		doc.hinted = figures.fingerprint()
	}
	if figures == nil {
		return hints, nil
	}
	add := func(name diag.Span, imported bool, spend *report.Spend) {
		line := r.here.LineSpan(r.here.Line(name.Start))
		if imported {
			line.End = name.End
		}
		if spend != nil && touches(line, r.within) {
			tooltip := protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: report.SpendMarkdown(spend)}
			hints = append(hints, inlayHint{r.here.position(line.End), report.SpendHint(spend), tooltip, true})
		}
	}
	for _, node := range r.here.program.Nodes {
		add(node.Local.Span, node.Imported(), figures.nodes[node.Name])
	}
	for _, graph := range r.here.program.Graphs {
		add(graph.Decl.Name.Span, false, figures.graphs[graph.Name])
	}
	return hints, nil
}

// refreshHints tells the editor that figures have changed in a document that it has not edited.
func (s *server) refreshHints() {
	if s.client.Capabilities.Workspace.InlayHint.RefreshSupport && !s.refreshing.Swap(true) {
		time.AfterFunc(300*time.Millisecond, func() { // one request for a burst of keystrokes
			s.refreshing.Store(false)
			s.logError(s.conn.Call(s.ctx, "workspace/inlayHint/refresh", nil, nil))
		})
	}
}
