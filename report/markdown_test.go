package report

import (
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/graft-lang/graft-action/lint/result"
)

const linkBase = "https://github.example/o/r/blob/abc"

// A rendering is what GitHub's flavour of Markdown makes of a comment.
type rendering struct {
	structure string // every element but text and code, in order
	prose     string // the text outside code, where GitHub looks for mentions, references and emoji
	links     []string
	blocks    []string // the contents of fenced blocks
}

func render(t *testing.T, markdown string) (r rendering) {
	t.Helper()
	source := []byte(markdown)
	var structure, prose strings.Builder
	document := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source))
	err := ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.CodeSpan:
			prose.WriteByte(' ')
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			prose.Write(node.Value(source))
			return ast.WalkContinue, nil
		case *ast.Link:
			r.links = append(r.links, string(node.Destination))
		case *ast.FencedCodeBlock:
			r.blocks = append(r.blocks, string(node.Lines().Value(source)))
		}
		structure.WriteString(node.Kind().String() + " ")
		prose.WriteByte(' ')
		return ast.WalkContinue, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	r.structure, r.prose = structure.String(), prose.String()
	return r
}

var awkwardTexts = []string{
	"@someone", "&#64;someone", "#12", "o/r#12", "GH-12", ":tada:", "https://example.com", "www.example.com", "a@example.com",
	"<img src=x>", "</details>", "<!-- graft-action -->", "[x](https://example.com)", "![x](y)", "a]: b", "[^1]",
	"a | b", `a \| b`, `a\`, "`", "``", "a`@b`@c", "` @a ``` @b", "**b** _i_ ~~s~~", "$x$", "a\n\n# b", "```\n@a",
	"# a", "- a", "1. a", "---", "> a", "    a", "[ ] a", "a) b", "\xff",
}

func TestUsersTextStaysText(t *testing.T) {
	all := func(text string) string {
		_, d := hostileResults(text)
		return Markdown(d, MarkdownOptions{LinkBase: linkBase, Notices: []string{text}}) + "\n" +
			ReasonComment(allReasons(d)...) + "\n" + FindingComment(&d.NewFindings[0], nil)
	}
	want := render(t, all("plain"))
	live := regexp.MustCompile(`@|#|&|(?i:gh-)|:\w|://|www\.|\$\D`)
	for _, text := range awkwardTexts {
		markdown := all(text)
		got := render(t, markdown)
		if got.structure != want.structure {
			t.Errorf("%q changed the comment's structure to %s", text, got.structure)
		}
		if found := live.FindString(got.prose); found != "" {
			t.Errorf("%q left %q outside code", text, found)
		}
		if strings.Contains(markdown, "<!--") || !utf8.ValidString(markdown) {
			t.Errorf("%q can forge a marker, or is not UTF-8", text)
		}
		if link, err := url.Parse(got.links[0]); err != nil || link.Path != "/o/r/blob/abc/"+text || link.Fragment != "L40" {
			t.Errorf("%q is linked as %s", text, got.links[0])
		}
	}
}

func TestLinesAreMapped(t *testing.T) {
	got := Markdown(sampleDiff(), MarkdownOptions{LinkBase: linkBase, MapLine: func(file string, line int) int {
		if file == "shared.gft" {
			return line + 10
		}
		return 0
	}})
	for _, want := range []string{"[`shared.gft:14`](" + linkBase + "/shared.gft#L14)", "[`Review`](" + linkBase + "/review.gft)"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in\n%s", want, got)
		}
	}
}

func hugeDiff(count int) *result.Diff {
	d := sampleDiff()
	for i := len(d.Graphs); i < count; i++ {
		g := d.Graphs[0]
		g.File, g.Name = fmt.Sprintf("流れ/審査%d.gft", i), fmt.Sprint("G", i)
		g.Notes = []result.Cause{{Place: at(g.File, 3), Subject: g.Name, Message: "`budget` 1k → 2k"}}
		d.Graphs, d.NewFindings = append(d.Graphs, g), append(d.NewFindings, sampleFinding(g.File))
	}
	return d
}

func TestHugeReportKeepsTheWorstRowsAndCountsTheRest(t *testing.T) {
	d := hugeDiff(2000)
	headline, _, _ := strings.Cut(Markdown(d, MarkdownOptions{}), "\n")
	for _, limit := range []int{4000, 20_000, CommentLimit, SummaryLimit} {
		got := Markdown(d, MarkdownOptions{LinkBase: linkBase, Limit: limit})
		if len(got) > limit || len(got) < limit/2 || !utf8.ValidString(got) {
			t.Errorf("limit %d: %d bytes, valid UTF-8: %v", limit, len(got), utf8.ValidString(got))
		}
		if strings.Count(got, "<details") != strings.Count(got, "</details>") || !strings.HasSuffix(got, "</sub>\n") {
			t.Errorf("limit %d: markup is left open", limit)
		}
		if !strings.HasPrefix(got, headline) || !strings.Contains(got, "[`Review`]") {
			t.Errorf("limit %d: the headline or the gravest row is gone", limit)
		}
		count := regexp.MustCompile(`_([\d,]+) more pipelines omitted`).FindStringSubmatch(got)
		if count == nil {
			t.Fatalf("limit %d: omitted rows are not counted", limit)
		}
		omitted, _ := strconv.Atoi(strings.ReplaceAll(count[1], ",", ""))
		if shown := strings.Count(got, "% of "); shown+omitted != 2000 {
			t.Errorf("limit %d: %d rows shown and %d omitted, of 2000", limit, shown, omitted)
		}
	}
}

func TestLimitChangesNothingThatFits(t *testing.T) {
	d := hugeDiff(20)
	if Markdown(d, MarkdownOptions{Limit: CommentLimit}) != Markdown(d, MarkdownOptions{}) {
		t.Error("a report within the limit was cut")
	}
}

func TestOneLongTextCannotFillAComment(t *testing.T) {
	_, d := hostileResults(strings.Repeat("é", 1000))
	d.NewFindings[0].Message = strings.Repeat("@ ", 1<<20)
	if got := Markdown(d, MarkdownOptions{Limit: CommentLimit}); strings.Contains(got, "omitted") || !strings.Contains(got, "SCOPE_UNDEFINED_REF") {
		t.Errorf("got\n%s", got)
	}
}

func TestInlineComments(t *testing.T) {
	d := sampleDiff()
	golden(t, "inline.md", ReasonComment(allReasons(d)...)+"\n"+FindingComment(&d.NewFindings[0], []string{"  reads: [Plan]"}))
}

func TestSuggestionHoldsItsLinesExactly(t *testing.T) {
	finding := sampleFinding("a.gft")
	for want, lines := range map[string][]string{"": {}, "\n": {""}, "/*\n````\n@a */\n": {"/*", "````", "@a */"}} {
		if got := render(t, FindingComment(&finding, lines)).blocks; len(got) != 1 || got[0] != want {
			t.Errorf("the suggestion of %q is %q", lines, got)
		}
	}
}

func TestPassedDryRunsAreCountedNotListed(t *testing.T) {
	d := sampleDiff()
	for i := range 500 {
		d.Test.Graphs = append(d.Test.Graphs, result.TestedGraph{File: "a.gft", Name: fmt.Sprint("G", i), Passed: i != 499})
	}
	_, got, _ := strings.Cut(Markdown(d, MarkdownOptions{}), "Dry runs: 500 of 501 passed")
	for _, want := range []string{"| ❌ | `G499`", "| ✅ | `Review`", "499 pipelines that passed"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestABranchNameStaysTextInAnEditor(t *testing.T) {
	hover := func(branch string) string {
		return SpendMarkdown(&Spend{Since: "the merge base with `" + branch + "`"})
	}
	want := render(t, hover("main")).structure
	for _, branch := range []string{"a`<b>c", "a`_b_`c"} {
		if got := render(t, hover(branch)).structure; got != want {
			t.Errorf("%q changed the hover's structure to %s", branch, got)
		}
	}
}

func TestNoFindingIsCalledNewWithoutABase(t *testing.T) {
	d := &result.Diff{NoBase: "there is no commit yet", NewFindings: []result.Finding{sampleFinding("a.gft")}}
	if got := Markdown(d, MarkdownOptions{}); !strings.Contains(got, "<summary>1 error</summary>") {
		t.Errorf("got\n%s", got)
	}
}
