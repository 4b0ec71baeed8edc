package report

import (
	"cmp"
	"html"
	"math"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// How much of each part the first screen holds.
const (
	visiblePipelines = 8
	visibleLines     = 4
	visibleAdvice    = 1
)

// render writes the whole report, with at most rows in any list.
func (c *comment) render(rows int) string {
	c.out.Reset()
	c.rows, c.omitted = rows, false

	c.block(c.headline())
	c.notices()
	c.pipelines()
	if c.small() {
		c.briefly()
		return c.out.String()
	}
	c.titled("Failed", c.lines(c.open, "tripped gate"))
	if c.diff.Blocks() {
		c.block("**To pass:** " + markdownText(remedies(c.diff, c.ApprovalLabel, c.Approver)))
	}
	c.titled("Approved", c.lines(c.waived, "tripped gate"))
	c.titled("Worth a look", c.lines(cautionMessages(c.diff), "change"))
	c.titled("Behaves differently", bullets(c.diff.Breaks, "change", visibleLines, c.breakLine))
	c.why()
	c.prices()
	c.advice()
	c.findings()
	c.byNode()
	c.diagrams()
	c.dryRuns()
	c.smallPrint(append(footnotes(c.diff), figuresNote))
	return c.out.String()
}

// small reports whether a change needs no more than its headline and its rows: it passes with nothing
// to look at, adds no graph, and moves none by a tenth.
func (c *comment) small() bool {
	d := c.diff
	return c.verdict.level == fine && len(d.NewFindings)+len(d.Config) == 0 && !slices.ContainsFunc(d.Graphs, func(g result.GraphChange) bool {
		return g.Status == result.Added || len(g.Notes) > 0 || growthOf(&g).any(func(ratio float64) bool { return notable(-ratio) })
	})
}

// briefly ends the report on a small change. One cause goes in the small print, and more are folded.
func (c *comment) briefly() {
	notes := footnotes(c.diff)
	if c.diff.Test != nil && len(c.diff.Test.Graphs)+len(c.diff.Test.Withheld) > 0 {
		notes = slices.Insert(notes, 0, testSummary(c.diff.Test)+".")
	}
	if len(c.reasons) == 1 {
		c.smallPrint(notes, c.reasonLine(&c.reasons[0])+".")
		return
	} else if len(c.reasons) > 1 {
		c.folded(diag.Plural(len(c.reasons), "cause"), false, func() { c.list(bullets(c.reasons, "cause", 0, reused(c, c.reasonLine))) })
	}
	c.smallPrint(notes)
}

// smallPrint adds sentences of plain text, after any of Markdown.
func (c *comment) smallPrint(sentences []string, markdown ...string) {
	if len(sentences) > 0 {
		markdown = append(markdown, markdownText(strings.Join(sentences, " ")))
	}
	if len(markdown) > 0 {
		c.block("<sub>" + strings.Join(markdown, " ") + "</sub>")
	}
}

func (m level) icon() string {
	return [...]string{fine: "✅", notice: "⚠️", approved: "☑️", failed: "❌"}[m]
}

func (c *comment) headline() string {
	return c.verdict.level.icon() + " **Graft: " + c.verdict.title + "**" + c.verdict.detail() + keyDetail(c.Key)
}

func (c *comment) notices() {
	for _, notice := range slices.Concat(caveats(c.diff), c.Notices) {
		c.block("> " + markdownText(notice))
	}
}

func (c *comment) pipelines() {
	columns := []tableColumn{{"", false}, {"Pipeline", false}, {"Best case", true}, {"Worst case", true}, {"Change", true}, {"Budget", true}, {"Cost", true}}
	costCell, expected := costCells(c.diff.Graphs), expectedChangeCount(c.diff.Graphs)
	columns = slices.Insert(columns, 2, reversed(expectedColumns()[:expected])...) // dollars a month lead
	c.list(tabulate(c.diff.Graphs, "pipeline", visiblePipelines, columns, reused(c, func(g *result.GraphChange) []string {
		name := c.pipeline(g) + below(markdownCode(g.File))
		if from := origin(g); from != "" {
			name += below("moved from " + markdownCode(from))
		}
		change := changeCell(g) + below(bestChange(g)) + below(callNote(g))
		cells := []string{c.verdict.levelOf(g).icon(), name, bestCell(g), worstCell(g), change, c.budgetChange(g), costCell(g)}
		return slices.Insert(cells, 2, reversed(c.expectedChanges(g, expected))...)
	})))
}

func reversed[T any](list []T) []T {
	slices.Reverse(list)
	return list
}

// prices shows what a configuration's new prices do.
func (c *comment) prices() {
	columns := []tableColumn{{"Pipeline", false}, {"Worst-case cost, old and new prices", true}, {"Change", true}}
	c.list(tabulate(c.diff.Repriced, "repriced pipeline", visiblePipelines, columns, func(r *result.Repricing) []string {
		cost, change := repricedCells(r)
		return []string{c.linkedName(r.Name, r.File, r.Line) + below(markdownCode(r.File)), cost, change}
	}))
}

// below sets small print on a line of its own, so that it does not widen its column.
func below(markdown string) string {
	if markdown == "" {
		return ""
	}
	return "<br><sub>" + markdown + "</sub>"
}

func (c *comment) pipeline(g *result.GraphChange) string {
	if g.Status == result.Removed {
		return markdownCode(g.Name)
	}
	return c.linkedName(g.Name, g.File, g.Line)
}

// lines lists messages, which are plain text.
func (c *comment) lines(messages []string, noun string) listing {
	return bullets(messages, noun, visibleLines, func(message *string) string { return markdownText(*message) })
}

func (c *comment) why() {
	moving, others := splitReasons(c.reasons)
	if len(moving) == 0 {
		moving, others = others, nil
	}
	c.titled("Dollars a month", bullets(monthlyReasons(c.diff), "node", visibleLines, c.monthlyLine))
	c.titled("Why", bullets(moving, "cause", visibleLines, reused(c, c.reasonLine)))
	c.titled("Also changed", bullets(others, "change", visibleLines, reused(c, c.reasonLine)))
	c.titled("Configuration changed", c.lines(c.diff.Config, "setting"))
}

// titled adds bullets under a title, or a lone one beside it.
func (c *comment) titled(title string, l listing) {
	switch {
	case l.count == 1 && c.rows > 0:
		c.block("**" + title + ":** " + strings.TrimPrefix(l.write(0, 1), "- "))
	case l.count > 0:
		c.block("**" + title + ":**")
		c.list(l)
	}
}

func (c *comment) advice() {
	var graphs []*result.GraphChange
	for i := range c.diff.Graphs {
		if g := &c.diff.Graphs[i]; g.Head != nil && len(g.Advice) > 0 {
			graphs = append(graphs, g)
		}
	}
	c.list(listing{len(graphs), "savings plan", visibleAdvice, func(from, to int) string {
		return strings.Join(mapped(graphs[from:to], c.adviceFor), "\n\n")
	}})
}

func (c *comment) adviceFor(graph **result.GraphChange) string {
	g := *graph
	list := bullets(g.Advice, "", 0, func(a *result.Advice) string {
		return c.at(a.Message, a.Place) + ": " + saving(g.Head, *a)
	})
	return "**Savings:** " + markdownCode(c.named.label(g)) + " " + adviceHeading(g.Head) + "\n\n" + list.write(0, list.count)
}

func (c *comment) findings() {
	if len(c.diff.NewFindings) == 0 {
		return
	}
	findings := slices.Clone(c.diff.NewFindings)
	slices.SortStableFunc(findings, func(a, b result.Finding) int { return cmp.Compare(b.Severity, a.Severity) })
	c.folded(strings.Join(newFindingCounts(c.diff), ", "), failsOnFindings(c.diff), func() {
		c.list(bullets(findings, "finding", 0, func(f *result.Finding) string {
			line := severityIcon(f.Severity) + " " + c.place(f.File, f.Line) + ": " + messageWithCode(f)
			if f.Help != "" {
				line += "<br>" + markdownHelp(f.Help)
			}
			return line
		}))
	})
}

func messageWithCode(f *result.Finding) string {
	return markdownText(f.Message) + " (" + markdownCode(string(f.Code)) + ")"
}

func severityIcon(severity diag.Severity) string {
	return [...]string{diag.Note: "ℹ️", diag.Warning: notice.icon(), diag.Error: failed.icon()}[severity]
}

func (c *comment) byNode() {
	if len(c.nodes) == 0 {
		return
	}
	c.folded("Changes by node", false, func() {
		c.list(tabulate(c.nodes, "node", 0, nodeColumns(), reused(c, c.nodeCells)))
	})
}

// diagrams adds those that fit a third of the limit: figures matter more than pictures.
func (c *comment) diagrams() {
	room, drawn := cmp.Or(c.Limit/3, math.MaxInt), 0
	for i := range c.diff.Graphs {
		g := &c.diff.Graphs[i]
		if g.Diagram == nil {
			continue
		}
		if drawn++; drawn > c.rows {
			c.omitted = true
			return
		}
		marked := g.Nodes
		if g.Status == result.Added { // every node is new, so marks would single none out
			marked = nil
		}
		draw := reused(c, func(d *result.Diagram) string { return Mermaid(d, marked) })
		if picture := draw(g.Diagram); len(picture) <= room {
			room -= len(picture)
			// A summary is HTML, and the label may hold a file's name.
			c.folded("Diagram of <code>"+html.EscapeString(Inert(clip(c.named.label(g), longestName)))+"</code>", false, func() {
				c.block(fenced("mermaid", picture))
			})
		}
	}
}

func (c *comment) dryRuns() {
	test := c.diff.Test
	if test == nil {
		return
	}
	if len(test.Graphs) == 0 {
		if len(test.Withheld) > 0 {
			c.block(testSummary(test) + ".")
		}
		return
	}
	graphs := reused(c, listedRuns)(c.diff)
	columns := []tableColumn{{"", false}, {"Pipeline", false}, {"Scenarios", true}, {"Branches covered", true}}
	c.folded(testSummary(test), false, func() {
		c.list(tabulate(graphs, "pipeline", 0, columns, func(g *result.TestedGraph) []string {
			outcome, covered := failed, none
			if g.Passed {
				outcome = fine
			}
			if g.Branches > 0 {
				covered = outOf(g.BranchesCovered, g.Branches)
			}
			return []string{outcome.icon(), c.linkedName(g.Name, g.File, g.Line), diag.Thousands(int64(g.Scenarios)), covered}
		}))
		if rest := len(test.Graphs) - len(graphs); rest > 0 {
			c.block("Not listed: " + diag.Plural(rest, "pipeline") + " that passed.")
		}
	})
}

// listedRuns returns every failed dry run, and some that passed: of many, only those of changed graphs.
func listedRuns(d *result.Diff) []result.TestedGraph {
	var graphs, passed []result.TestedGraph
	for _, g := range d.Test.Graphs {
		if g.Passed {
			passed = append(passed, g)
		} else {
			graphs = append(graphs, g)
		}
	}
	const mostPassed = 20
	if len(passed) > mostPassed {
		changed := map[result.GraphID]bool{}
		for i := range d.Graphs {
			changed[d.Graphs[i].ID()] = true
		}
		passed = slices.DeleteFunc(passed, func(g result.TestedGraph) bool { return !changed[result.GraphID{File: g.File, Name: g.Name}] })
	}
	return append(graphs, passed[:min(len(passed), mostPassed)]...)
}
