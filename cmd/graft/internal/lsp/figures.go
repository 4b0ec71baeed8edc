package lsp

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/workspace"
	"github.com/graft-lang/graft-action/report"
)

// A base is the commit that figures are compared with: the merge base with the default branch, as
// in `graft diff`, or else the last commit.
type base struct {
	*workspace.Workspace // nil if there is none
	name                 string
	branch               string // the default one; may be empty
	tips                 string // the commits of HEAD and of branch when it was opened
}

func (b *base) close() {
	if b.Workspace != nil {
		b.Close()
	}
	*b = base{}
}

// currentBase returns the base, after one call of git to see that it still is.
func (v *view) currentBase() *base {
	b, ctx := &v.base, v.server.ctx
	if v.Repo == nil {
		b.close()
		return b
	}
	tips := func() string {
		out, _ := v.Repo.Run(ctx, "rev-parse", "HEAD", cmp.Or(b.branch, "HEAD")) // it fails before the first commit
		return out
	}
	if b.tips != "" && b.tips == tips() {
		return b
	}
	b.close()
	b.branch, _ = v.Repo.DefaultBranch(ctx)
	b.tips = tips()
	baseline, err := v.ForkFrom(ctx, "")
	if err != nil {
		baseline, err = v.Parents(ctx)
	}
	if err == nil && baseline.Commit != "" {
		b.name = baseline.Name
		b.Workspace, err = workspace.Open(ctx, workspace.Options{Dir: v.Root, Revision: baseline.Commit, Config: nullConfig})
	}
	v.server.logged(err)
	return b
}

// A tally holds the figures of a file's nodes and graphs, by name.
type tally struct {
	nodes, graphs map[string]*report.Spend
}

// tallyOf returns nil for a file that has no figures.
func tallyOf(a *lint.Analyzer, name string) *tally {
	file, err := a.File(name)
	if err != nil || file.Estimate() == nil {
		return nil
	}
	t := &tally{map[string]*report.Spend{}, map[string]*report.Spend{}}
	for _, node := range file.Program.Nodes {
		call := file.Estimate().LargestTry(node)
		t.nodes[node.Name] = &report.Spend{Tokens: call.In.Plus(call.Out), Dollars: call.Cost, In: call.In, Out: call.Out}
	}
	for _, graph := range file.Graphs() {
		t.graphs[graph.Name] = &report.Spend{Tokens: graph.Worst, Dollars: graph.WorstUSD, Graph: &graph}
		for i, node := range graph.Nodes {
			t.nodes[node.Name].Shares = append(t.nodes[node.Name].Shares, report.Share{Graph: graph.Name, Node: &graph.Nodes[i]})
		}
	}
	return t
}

// String writes the figures without their changes, so that two tallies can be compared.
func (t *tally) String() string {
	if t == nil {
		return "none"
	}
	var text strings.Builder
	for _, spends := range [...]map[string]*report.Spend{t.nodes, t.graphs} {
		for _, name := range slices.Sorted(maps.Keys(spends)) {
			spend := *spends[name]
			spend.Since = ""
			text.WriteString(name + report.SpendMarkdown(&spend))
		}
		text.WriteString("\n")
	}
	return text.String()
}

// figures returns those of the file, with their changes since the base, or nil.
func (r *request) figures() *tally {
	if r.tally != nil {
		return r.tally
	}
	if r.tally = tallyOf(r.analyzer, r.name); r.tally == nil {
		return nil
	}
	b := r.currentBase()
	if doc := r.open[r.name]; b.Workspace == nil || doc != nil && doc.scratch {
		return r.tally
	}
	b.Config = r.Config // both sides at today's prices
	before := &tally{}
	if b.Holds(r.name) {
		before = tallyOf(lint.NewAnalyzer(b.Workspace), r.name)
	}
	if before != nil { // else the file had an error there, and nothing can be said
		for name, spend := range r.tally.nodes {
			spend.Since, spend.Before = b.name, before.nodes[name]
		}
		for name, spend := range r.tally.graphs {
			spend.Since, spend.Before = b.name, before.graphs[name]
		}
	}
	return r.tally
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
		doc.hinted = figures.String()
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
			s.logged(s.conn.Call(s.ctx, "workspace/inlayHint/refresh", nil, nil))
		})
	}
}
