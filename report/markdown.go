package report

import (
	"fmt"
	"math"
	"net/url"
	"sort"
	"strconv"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// The sizes, in bytes, that GitHub is sure to accept.
const (
	CommentLimit = 65_000
	SummaryLimit = 1 << 20
)

// MarkdownOptions fit a report to where it is shown. The zero value has no links and no limit.
type MarkdownOptions struct {
	// LinkBase is the address of the head's files, such as https://github.com/o/r/blob/SHA.
	LinkBase string
	// MapLine, if set, turns a line of the result into the line under LinkBase, or zero for none.
	MapLine func(file string, line int) int
	// Limit is the most bytes to write. A longer report keeps its gravest rows and counts the rest.
	Limit int
	// ApprovalLabel is the label that waives budget gates, if there is one.
	ApprovalLabel string
	// Approver says who must put the label on, with names in `backticks`. It is empty if anyone may.
	Approver string
	// Key tells this report from others on the same pull request. The headline ends with it.
	Key string
	// Notices are shown below the verdict. They are plain text; names stand in `backticks`.
	Notices []string
}

// Markdown returns a diff as a pull request comment. The verdict is its first line, what a reviewer
// needs is on the first screen, and the rest is folded.
func Markdown(d *result.Diff, options MarkdownOptions) string {
	c := &comment{MarkdownOptions: options, verdict: judge(d), reasons: shownReasons(d), nodes: nodeRows(d), made: map[any]any{}}
	c.markup = markup{d, countNames(d.Graphs), markdownText, markdownCode, c.linkedPlace, below, "<br>"}
	c.open, c.waived = failureMessages(d, d.Failures, false), failureMessages(d, d.Failures, true)
	if options.Limit == 0 {
		return c.render(math.MaxInt)
	}
	// No row is shorter than this, which bounds how many rows can fit.
	const shortestRow = 4
	most := options.Limit / shortestRow
	// Doubling first keeps the work in step with the limit, however large the diff.
	rows, fitting := 1, ""
	for ; ; rows *= 2 {
		text := c.render(rows)
		if len(text) > options.Limit {
			break
		}
		if !c.omitted || rows > most {
			return text
		}
		fitting = text
	}
	sort.Search(rows-rows/2, func(more int) bool {
		text := c.render(rows/2 + more)
		if len(text) <= options.Limit {
			fitting = text
		}
		return len(text) > options.Limit
	})
	if fitting == "" && len(c.headline()) <= options.Limit {
		return c.headline()
	}
	return fitting
}

// Unjudged returns the comment that stands in for a report when there is no diff to show.
func Unjudged(key, why string) string {
	return fmt.Sprintf("**Graft: could not judge this change**%s\n\n    %.2000s\n", keyDetail(key), Inert(why))
}

func keyDetail(key string) string {
	if key == "" {
		return ""
	}
	return " · for " + markdownCode(key)
}

// A comment builds a Markdown report.
type comment struct {
	MarkdownOptions
	markup
	verdict      *verdict
	reasons      []Reason
	nodes        []nodeRow
	open, waived []string    // the failures' messages
	made         map[any]any // see reused

	// These belong to one call of render.
	out     strings.Builder
	rows    int  // the most that a list or a table may have
	omitted bool // some list had more
}

// block adds a paragraph, a list or a table.
func (c *comment) block(markdown string) {
	if c.out.Len() > 0 {
		c.out.WriteByte('\n')
	}
	c.out.WriteString(markdown)
	c.out.WriteByte('\n')
}

// folded adds what body writes, in a section that opens with a click. summary is not escaped.
func (c *comment) folded(summary string, open bool, body func()) {
	tag := "<details>"
	if open {
		tag = "<details open>"
	}
	c.block(tag + "<summary>" + summary + "</summary>")
	body()
	c.block("</details>")
}

// A listing is a list or a table whose rows are made only if they are shown.
type listing struct {
	count   int
	noun    string
	visible int                       // rows beyond these are folded; zero for none
	write   func(from, to int) string // the Markdown of those rows
}

// list adds as much of l as there is room for, and counts the rest.
func (c *comment) list(l listing) {
	shown := min(l.count, c.rows)
	visible := shown
	if l.visible > 0 && shown > l.visible+1 { // a fold takes as much room as one row
		visible = l.visible
	}
	if visible > 0 {
		c.block(l.write(0, visible))
	}
	countRest := func() {
		if l.count > shown {
			c.omitted = true
			c.block("_" + diag.Plural(l.count-shown, "more "+l.noun) + " omitted for lack of room._")
		}
	}
	if shown == visible {
		countRest()
		return
	}
	c.folded(diag.Plural(l.count-visible, "more "+l.noun), false, func() {
		c.block(l.write(visible, shown))
		countRest()
	})
}

// reused makes each item's row only once, although a long report is rendered many times to find what fits.
func reused[Item, Row any](c *comment, row func(*Item) Row) func(*Item) Row {
	return func(item *Item) Row {
		if c.made[item] == nil {
			c.made[item] = row(item)
		}
		return c.made[item].(Row)
	}
}

func bullets[Item any](items []Item, noun string, visible int, line func(*Item) string) listing {
	return listing{len(items), noun, visible, func(from, to int) string {
		lines := mapped(items[from:to], line)
		return "- " + strings.Join(lines, "\n- ")
	}}
}

func tabulate[Item any](items []Item, noun string, visible int, columns []tableColumn, row func(*Item) []string) listing {
	return listing{len(items), noun, visible, func(from, to int) string {
		return markdownTable(columns, mapped(items[from:to], row))
	}}
}

// linkedPlace returns `file:line`, linked if there is somewhere to link to.
func (c *comment) linkedPlace(file string, line int) string {
	line = c.mapLine(file, line)
	return c.link(fileLine(file, line), file, line)
}

// linkedName returns a name, linked to its declaration.
func (c *comment) linkedName(name, file string, line int) string {
	return c.link(name, file, c.mapLine(file, line))
}

func (c *comment) mapLine(file string, line int) int {
	if c.MapLine == nil || line == 0 {
		return line
	}
	return c.MapLine(file, line)
}

func (c *comment) link(label, file string, line int) string {
	if c.LinkBase == "" {
		return markdownCode(label)
	}
	target := strings.TrimSuffix(c.LinkBase, "/") + "/" + escapePath(file)
	if line > 0 {
		target += "#L" + strconv.Itoa(line)
	}
	return "[" + markdownCode(label) + "](" + target + ")"
}

// escapePath escapes all but letters, digits, slashes and `-._~`, so that a path means the same in
// a URI and between the parentheses of a Markdown link.
func escapePath(path string) string {
	return strings.ReplaceAll(strings.ReplaceAll(url.QueryEscape(path), "+", "%20"), "%2F", "/")
}
