package report

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/lint/result"
)

func written[Result any](t *testing.T, write func(io.Writer, Result) error, r Result) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out, r); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func sampleCheck() *result.Check {
	return &result.Check{
		Files: 1, Findings: []result.Finding{sampleFinding("review.gft")},
		Graphs: []result.Graph{{
			File: "review.gft", Name: "Review", Line: 40, Figures: *figures(40_100, 40_000, 0.242),
			Nodes: []result.Node{
				{Name: "Security", Model: "opus", In: 18_050, Out: 2000, Calls: 2, Worst: 40_100},
				{Name: "Skim", Model: "haiku", In: 500, Out: 100},
			},
			Advice: []result.Advice{{Place: at("review.gft", 9), Message: "do not retry `Security`", Saving: 20_050}},
		}, {
			File: "review.gft", Name: "Endless", Line: 50,
			Figures: result.Figures{Best: 10, Worst: budget.Unbounded, BestUSD: 0.0012, WorstUSD: budget.Dollars(math.Inf(1))},
			Nodes:   []result.Node{{Name: "Item", Model: "haiku", In: 5, Out: 5, Calls: budget.Unbounded, Worst: budget.Unbounded}},
		}, {
			File: "review.gft", Name: "Dense", Line: 60,
			Figures: result.Figures{Best: 10, Worst: 900, UpperBound: true, BestUSD: budget.Dollars(math.NaN()), WorstUSD: budget.Dollars(math.NaN())},
		}},
	}
}

func TestCheckFormats(t *testing.T) {
	golden(t, "check.txt", written(t, CheckText, sampleCheck()))
	golden(t, "check.json", written(t, CheckJSON, sampleCheck()))
}

func TestNoFilesIsOneLine(t *testing.T) {
	if got := written(t, CheckText, new(result.Check)); got != "No .gft files to check.\n" {
		t.Errorf("got %q", got)
	}
}

func TestEmptyListsAreNotNull(t *testing.T) {
	for _, got := range []string{written(t, CheckJSON, new(result.Check)), written(t, DiffJSON, &result.Diff{Base: "abc"})} {
		if !json.Valid([]byte(got)) || strings.Contains(got, "null") {
			t.Errorf("got %s", got)
		}
	}
}

func TestLargeJSONIsWhole(t *testing.T) {
	var got struct{ Graphs, Diagnostics []struct{ File string } }
	if err := json.Unmarshal([]byte(written(t, CheckJSON, manyGraphs(3000))), &got); err != nil {
		t.Fatal(err)
	}
	if len(got.Graphs) != 3000 || len(got.Diagnostics) != 3000 {
		t.Fatalf("%d graphs and %d findings, want 3000 of each", len(got.Graphs), len(got.Diagnostics))
	}
	for i, graph := range manyGraphs(3000).Graphs {
		if got.Graphs[i].File != graph.File {
			t.Fatalf("graph %d is in %s, want %s", i, got.Graphs[i].File, graph.File)
		}
	}
}

func TestUnderlines(t *testing.T) {
	for name, c := range map[string]struct {
		excerpt result.Excerpt
		want    string
	}{
		"tab":       {result.Excerpt{Before: "\ta ", Within: "bc"}, "    1 |     a bc\n      |       ^^\n"},
		"wide":      {result.Excerpt{Before: "日本 ", Within: "語"}, "    1 | 日本 語\n      |      ^^\n"},
		"combining": {result.Excerpt{Before: "e\u0301 ", Within: "x"}, "    1 | e\u0301 x\n      |   ^\n"},
		"escaped":   {result.Excerpt{Before: "\x1b", Within: "\u202e"}, "    1 | \\x1b\\u202e\n      |     ^^^^^^\n"},
		"line end":  {result.Excerpt{Before: "ab"}, "    1 | ab\n      |   ^\n"},
	} {
		var out strings.Builder
		terminal := newTerminal(&out)
		terminal.excerpt(1, c.excerpt, red, "^")
		if err := terminal.Flush(); err != nil || out.String() != c.want {
			t.Errorf("%s: got\n%swant\n%serror %v", name, &out, c.want, err)
		}
	}
}

func TestColour(t *testing.T) {
	var out strings.Builder
	terminal := newTerminal(&out)
	terminal.colored = true
	terminal.Line(red, "a\x1b[2J")
	if err := terminal.Flush(); err != nil || out.String() != "\x1b[31ma\\x1b[2J\x1b[0m\n" {
		t.Errorf("got %q, %v", &out, err)
	}
}

func TestControlCharactersStayInert(t *testing.T) {
	const text = "a\x1b]0;title\a\r\nb\u009b\x7f\u202e\u2066\U000e0041"
	check, diff := hostileResults(text)
	for name, got := range map[string]string{
		"check text": written(t, CheckText, check), "check JSON": written(t, CheckJSON, check),
		"diff text": written(t, DiffText, diff), "diff JSON": written(t, DiffJSON, diff),
		"Markdown": Markdown(diff, MarkdownOptions{}),
	} {
		if strings.ContainsAny(got, "\x1b\a\r\u009b\x7f\u202e\u2066\U000e0041") || strings.Contains(got, "\nb") {
			t.Errorf("%s holds a control character:\n%q", name, got)
		}
	}
	var parsed struct{ Graphs []struct{ File string } }
	if err := json.Unmarshal([]byte(written(t, CheckJSON, check)), &parsed); err != nil || parsed.Graphs[0].File != text {
		t.Errorf("JSON changed the name: %q, %v", parsed.Graphs, err)
	}
}

// hostileResults returns results with text wherever a pull request's author has a say.
func hostileResults(text string) (*result.Check, *result.Diff) {
	finding := sampleFinding(text)
	finding.Message, finding.Help = text, "see `"+strings.ReplaceAll(text, "\n", "")+"`"+strings.ReplaceAll(text, "\n", "")
	finding.Excerpt = result.Excerpt{Before: text, Within: text, After: text}
	check := sampleCheck()
	check.Findings, check.Withheld, check.Graphs[0].File = []result.Finding{finding}, []string{text}, text

	d := sampleDiff()
	d.NewFindings, d.Config, d.Notices, d.NoBase = check.Findings, []string{text, text}, []string{text}, text
	d.Failures = append(d.Failures, result.Failure{Gate: result.GateIncrease, Graph: text, Limit: text})
	d.Cautions = []result.Failure{{Gate: result.GateLoosened, Subject: text}}
	d.Breaks = []result.Break{{Place: at(text, 1), Kind: result.RoutingBreak, Message: "from `" + text + "` to " + text}}
	d.Repriced = []result.Repricing{{File: text, Name: "G", Line: 1, Before: 1, After: 2}}
	d.Test.Graphs[0].File = text
	for i := range d.Graphs {
		g := &d.Graphs[i]
		g.File, g.OldFile = text, text+"2"
		g.Advice = []result.Advice{{Place: at(text, 1), Message: text}}
		g.Nodes[0].Causes[0] = result.Cause{Place: at(text, 1), Message: text}
	}
	d.Graphs[0].Diagram.Arrows[0].Label = text
	return check, d
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestWriteErrorsAreReturned(t *testing.T) {
	for i, err := range []error{
		CheckText(fullDisk{}, sampleCheck()), CheckJSON(fullDisk{}, manyGraphs(3000)),
		DiffText(fullDisk{}, sampleDiff()), DiffJSON(fullDisk{}, sampleDiff()),
	} {
		if !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("format %d returned %v", i, err)
		}
	}
}

func TestMoney(t *testing.T) {
	for cost, want := range map[budget.Dollars]string{
		0: "$0.00", 0.00001: "<$0.0001", 0.00123: "$0.0012", 0.246: "$0.25", 12345.678: "$12,345.68",
	} {
		if got := money(cost); got != want {
			t.Errorf("money(%v) = %s, want %s", float64(cost), got, want)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	check := manyGraphs(10_000)
	for name, write := range map[string]func(io.Writer, *result.Check) error{"text": CheckText, "json": CheckJSON} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := write(io.Discard, check); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestLargeJSONIsOneInertLine(t *testing.T) {
	check := &result.Check{Withheld: slices.Repeat([]string{"a\u202e##[b.gft"}, 100_000)}
	var out strings.Builder
	if err := CheckJSON(&out, check); err != nil {
		t.Fatal(err)
	}
	var got struct{ Withheld []string }
	if err := json.Unmarshal([]byte(out.String()), &got); err != nil || !slices.Equal(got.Withheld, check.Withheld) {
		t.Errorf("got %d names back: %v", len(got.Withheld), err)
	}
	if text := out.String(); strings.Count(text, "\n") != 1 || strings.Contains(text, "\u202e") || strings.Contains(text, "##[") {
		t.Errorf("got %.200q", text)
	}
}
