package config_test

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/lint/config"
)

func entry(keys string) string { return "pipelines:\n  \"a.gft#G\":\n    " + keys + "\n" }

var usageMistakes = map[string]string{
	"pipeline:\n": "1: unknown key `pipeline`; did you mean `pipelines`?",
	"pipelines:\n  a.gft: {runs-per-month: 1}\n":   "2: pipelines: `a.gft` does not name a pipeline",
	"pipelines:\n  a.gft#G: 400\n":                 "2: a.gft#G: expected keys, such as `{runs-per-month: 40000}`",
	"pipelines:\n  a.gft#G:\n  ./a.gft#G:\n":       "3: pipelines: `a.gft#G` is given twice, first on line 2",
	entry("runs_per_month: 4"):                     "3: a.gft#G: unknown key `runs_per_month`; did you mean `runs-per-month`?",
	entry("runs-per-month: 40,000"):                "3: a.gft#G.runs-per-month: `40,000` is not a number such as 40000 or 40k; did you mean `40000`?",
	entry("{runs-per-month: 40,000}"):              "3: a.gft#G: between braces a comma ends a number",
	entry("nodes: {A: {output: 30}}"):              "3: a.gft#G.nodes.A.output: `30` is not a share of the declared size, such as 25%",
	entry("runs-per-month: 40.000"):                "3: a.gft#G.runs-per-month: `40.000` is not a number",
	entry("runs-per-month: -1"):                    "3: a.gft#G.runs-per-month: `-1` is not a number",
	entry("runs-per-month: NaN"):                   "3: a.gft#G.runs-per-month: `NaN` is not a number",
	entry("nodes: {A: {failures: 5}}"):             "3: a.gft#G.nodes.A.failures: `5` is not a share of at most 100%",
	entry("nodes: {A: {routes: {B: 70%, C: .6}}}"): "3: a.gft#G.nodes.A.routes: the shares add up to 130%",
	entry("needed: {A: {many: 3}}"):                "3: a.gft#G.needed.A: `many` is not a number",
}

func TestUsageMistakesHaveTheirLines(t *testing.T) {
	for text, want := range usageMistakes {
		if _, err := config.ParseUsage(text); err == nil || !strings.HasPrefix(err.Error(), ".graft-usage.yml:"+want) {
			t.Errorf("%sgot  %v\nwant %s", text, err, want)
		}
	}
}

func measured() config.Usage {
	output := 0.4567
	return config.Usage{"a.gft#G": {
		MeasuredRuns: 200, Needed: map[string]config.Needs{"A": {{Tokens: 90, Runs: 1}, {Tokens: 40, Runs: 200}}},
		Usage: budget.Usage{Items: map[string][]float64{"A.list": {1, 2.5}}, Nodes: map[string]budget.NodeUsage{"A": {
			Overhead: 412.3, Output: &output, Reads: map[string]float64{"In": 0.25, "null": 1}, Routes: map[string]float64{`kind == "a: #b" -> B`: 1},
		}}},
	}}
}

const editedUsage = `# Ask the support team before you change these.

pipelines:
  # from the March invoice
  ./a.gft#G: &busy {runs-per-month: 40k} # and growing
  "b.gft#H": *busy
  "c.gft#I":
    <<: *busy
    nodes:
      A: {output: 10%} # a guess
# the end
`

func TestTwoKeysThatNameNoPipelineAreNotTheSameKey(t *testing.T) {
	_, err := config.ParseUsage("pipelines:\n  a.gft: {}\n  b.gft: {}\n")
	if got := fmt.Sprint(err); !strings.Contains(got, ":2: pipelines: `a.gft` does not name") || !strings.Contains(got, ":3: pipelines: `b.gft` does not name") {
		t.Errorf("got %s", got)
	}
}

func TestWritingKeepsCommentsAndRunCounts(t *testing.T) {
	first, err := config.UpdateUsage(editedUsage, measured())
	if err != nil {
		t.Fatal(err)
	}
	noted := strings.NewReplacer(
		"      A:\n", "      Gone: {output: 1%} # to be removed\n      # the sorter\n      A:\n",
		"overhead: 412", "overhead: 1 # mostly the schema",
	).Replace(first)
	second, err := config.UpdateUsage(noted, measured())
	if err != nil {
		t.Fatal(err)
	}
	gfttest.Golden(t, "testdata/usage.golden", second)
	if third, _ := config.UpdateUsage(second, measured()); third != second {
		t.Errorf("a further write changed the file:\n%s", cmp.Diff(second, third))
	}
	windows, _ := config.UpdateUsage(strings.ReplaceAll(noted, "\n", "\r\n"), measured())
	if want := strings.ReplaceAll(second, "\n", "\r\n"); windows != want {
		t.Errorf("with Windows line ends:\n%s", cmp.Diff(want, windows))
	}
}

func FuzzUsage(f *testing.F) {
	written, _ := config.UpdateUsage("", measured())
	for _, text := range []string{"", "# only a note", "pipelines:", "pipelines: {b.gft#H: {runs-per-month: }}", "{pipelines: {a.gft#G: }}", "---\n---\npipelines: {}", editedUsage, written, strings.ReplaceAll(written, "\n", "\r")} {
		f.Add(text)
	}
	for text := range usageMistakes {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		before, err := config.ParseUsage(text)
		if mistake := new(config.Error); err != nil {
			if !errors.As(err, &mistake) || mistake.Line < 1 {
				t.Fatalf("a mistake without its line: %v", err)
			}
			return
		}
		updated, err := config.UpdateUsage(text, measured())
		if err != nil && strings.Contains(text, "*") {
			return // an alias in a value that nothing reads may have no end
		} else if err != nil {
			t.Fatalf("%v\n%s", err, updated)
		}
		after, _ := config.ParseUsage(updated)
		if got := after["a.gft#G"]; got == nil || got.MeasuredRuns != 200 {
			t.Fatalf("the measurements are missing:\n%s", updated)
		}
		for name, was := range before {
			is := after[name]
			if is == nil || !cmp.Equal(was.RunsPerMonth, is.RunsPerMonth) || name != "a.gft#G" && !cmp.Equal(was.Usage, is.Usage) {
				t.Fatalf("the entry %q has changed:\n%s", name, updated)
			}
		}
	})
}

// largeUsage returns a usage file that is read in parts. In the middle it has some other lines.
func largeUsage(middle string) string {
	entries := func(folder string) string {
		return gfttest.Repeat(300, func(i int) string {
			return fmt.Sprintf("  # team %s%d\n  \"%[1]s/p%[2]d.gft#G\":\n    runs-per-month: %[2]d # counted\n", folder, i)
		})
	}
	return "# Ours.\npipelines:\n  \"first.gft#G\": &first {runs-per-month: 7}\n" + entries("x") + middle + entries("y")
}

// inOnePiece changes a file's first lines so that it is not cut into parts.
func inOnePiece(text string) string { return strings.Replace(text, "pipelines:", `"pipelines":`, 1) }

func TestALargeUsageFileMeansTheSameInParts(t *testing.T) {
	for i, middle := range []string{
		"", "  a.gft#G: {runs-per-month: 1}\n", "  a.gft#G: *first\n", "  a.gft#G: {\n  runs-per-month: 1}\n", "  <<: {a.gft#G: {}}\n",
		"  '.\\a.gft#G':\n", "  \"\\x61.gft#G\":\n", "  ? a.gft#G\n  : {runs-per-month: 2}\n",
		"  x/p3.gft#G:\n", "  a.gft#G: {runs: 1}\n", "  a.gft#G: {\n", "---\n", "...\n", "other:\n", "pipelines:\n", " a.gft#G:\n", "\ta.gft#G:\n",
	} {
		text := largeUsage(middle)
		if i%3 == 0 {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		want, wantErr := config.ParseUsage(inOnePiece(text))
		got, err := config.ParseUsage(text)
		if diff := cmp.Diff(want, got); diff != "" || fmt.Sprint(err) != fmt.Sprint(wantErr) {
			t.Errorf("with %q: got %v, want %v\n%s", middle, err, wantErr, diff)
		}
		maps.DeleteFunc(want, func(name string, _ *config.Pipeline) bool { return name != "a.gft#G" && name != "y/p9.gft#G" })
		if got, err = config.ParseUsageOf(text, []string{"a.gft", "y/p9.gft"}); wantErr == nil && (err != nil || !cmp.Equal(want, got)) {
			t.Errorf("two files with %q: %v\n%s", middle, err, cmp.Diff(want, got))
		}
	}
}

func TestNamedFilesReadOnlyTheirPartsOfALargeUsageFile(t *testing.T) {
	text := largeUsage("  a.gft#G: {runs: 1}\n")
	if usage, err := config.ParseUsageOf(text, []string{"y/p299.gft"}); err != nil || len(usage) != 1 || usage["y/p299.gft#G"].Line != 1803 {
		t.Errorf("another file's entry: %v, %v", usage, err)
	}
	if _, err := config.ParseUsageOf(text, []string{"a.gft"}); !strings.HasPrefix(fmt.Sprint(err), ".graft-usage.yml:904: a.gft#G: unknown key") {
		t.Errorf("its own entry: %v", err)
	}
	if usage, err := config.ParseUsageOf(text, []string{"none.gft"}); err != nil || len(usage) != 0 {
		t.Errorf("no entry: %v, %v", usage, err)
	}
}

func TestALargeUsageFileIsWrittenTheSameInParts(t *testing.T) {
	all := config.Usage{}
	for i := range 200 {
		all[fmt.Sprintf("x/p%d.gft#G", 2*i)] = measured()["a.gft#G"] // 50 of them are new
		all[fmt.Sprintf("z/p%d.gft#G", i)] = measured()["a.gft#G"]
	}
	for _, middle := range []string{"", "  a.gft#G: {measured-runs: 1}\n", "  a.gft#G: *first\n"} {
		want := gfttest.Must(config.UpdateUsage(inOnePiece(largeUsage(middle)), all))
		got := gfttest.Must(config.UpdateUsage(largeUsage(middle), all))
		if diff := cmp.Diff(want, inOnePiece(got)); diff != "" || len(gfttest.Must(config.ParseUsage(got))) != 851+strings.Count(middle, "#") {
			t.Errorf("with %q (-whole +parts):\n%s", middle, diff)
		}
	}
}
