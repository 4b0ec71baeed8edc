package cases_test

import (
	"context"
	"errors"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/lint/internal/cases"
)

type agent func(*run.Call) (run.Object, error)

func (a agent) Call(ctx context.Context, call *run.Call) (run.Reply, error) {
	if ctx.Err() != nil {
		return run.Reply{}, ctx.Err()
	}
	output, err := a(call)
	return run.Reply{Output: output, Held: true}, err
}

// forgetful is a memory that parallel branches may use. What a memory holds changes no path.
type forgetful struct{}

func (forgetful) ReadMemory(string) (run.Object, error)                 { return nil, nil }
func (forgetful) MergeMemory(context.Context, string, run.Object) error { return nil }

// record runs a graph with its branches at once, and returns a new file with that run as its case.
func record(t gfttest.TB, p *check.Program, graph *check.Graph, a agent) (string, *run.Result) {
	t.Helper()
	options := run.Options{Program: p, Graph: graph, Agent: a, Memory: forgetful{}, Contexts: map[string]run.Object{}}
	if graph.Input != nil {
		options.Contexts[graph.Input.Name] = new(run.Mock).Context(graph.Input)
	}
	recording := cases.Recording{Name: "run", Options: options, Estimate: gfttest.Estimate(p, budget.DefaultPrices()), Stored: map[string]run.Object{}}
	for _, memory := range p.Memories {
		recording.Stored[memory.Name] = nil
	}
	recording.Result = run.Run(context.Background(), options)
	item, err := recording.Case(context.Background())
	if err != nil {
		t.Fatalf("%v\n%s", err, p.File.Source.Text)
	}
	text, err := cases.Append(new(diag.File), "run", item)
	if err != nil {
		t.Fatalf("%v\n%s", err, item)
	}
	return text, recording.Result
}

func TestARecordedRunPassesAndMakesTheSameCalls(t *testing.T) {
	gfttest.Property(t, func(t *rapid.T) {
		source, seed := gfttest.Draw(t, gfttest.Shape{Sizes: rapid.Bool().Draw(t, "")}).String(), rapid.Uint64().Draw(t, "")
		p := gfttest.Program(t, source)
		text, actual := record(t, p, p.Graphs[0], func(call *run.Call) (run.Object, error) {
			key := fnv.New64()
			key.Write([]byte(call.Key))
			random := rand.New(rand.NewPCG(seed, key.Sum64()))
			if random.IntN(6) == 0 {
				return nil, errors.New("overloaded")
			}
			return run.With(run.With(new(run.Mock).Output(call.Node), "pick", float64(random.IntN(4))), "n", float64(random.IntN(100))), nil
		})
		ran, mistake := cases.Run(context.Background(), &diag.File{Text: text}, p, gfttest.Estimate(p, budget.DefaultPrices()))
		if mistake != nil || !ran[0].Passed || strings.Contains(text, "error: true") != (actual.Err != nil) {
			t.Fatalf("%v %+v\n%s\n%s", mistake, ran, source, text)
		}
		var called []string
		for _, call := range actual.Calls {
			if call.Attempt == 1 {
				called = append(called, call.Node.Name)
			}
		}
		if slices.Sort(called); actual.Err == nil && !slices.Equal(called, slices.Sorted(slices.Values(ran[0].Path))) {
			t.Fatalf("the run called %v\n%s\n%s", called, source, text)
		}
	})
}

// The library reads the text back, with no help from the declared types.
func FuzzRecordedText(f *testing.F) {
	for _, text := range []string{
		"", " ", "fail", "null", "~", "Null", "no", "true", "1.10", "0x1F", "2026-01-02", "<<", "- a", "a: b", "a #b", "a:", "*a", "&a", "!a", "? a", "'", `"\`, "a ",
		"a\nb", "a\nb\n", "a\n\n", "\na", " a\nb", "a \nb", "a\n b ", "a\r\nb", "a\n\tb", "a\n---\nb", "# a\n...\n", "\x00\x1b[31m\x7f", "\u0085\u2028\u00a0\ufeff", "é 日本 😀",
		strings.Repeat("long ", 400) + "key",
	} {
		f.Add(text)
	}
	p := gfttest.Program(f, "node N(model: haiku, budget: 1k/10) { produces Out { text: String  map: Map<String, String>  any: list } }\ngraph G { N }")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "?") // as all that comes from JSON is
		output := run.Object{"text": text, "map": run.Object{text: text}, "any": []any{text, nil, true, 1.5, run.Object{}}}
		file, _ := record(t, p, p.Graphs[0], func(*run.Call) (run.Object, error) { return output, nil })
		var read struct {
			Cases []struct{ Answers map[string]run.Object }
		}
		if err := yaml.Unmarshal([]byte(file), &read); err != nil || run.JSON(read.Cases[0].Answers["N"]) != run.JSON(output) {
			t.Fatalf("%q was read back as %v (%v) from\n%s", text, read, err, file)
		}
	})
}

func TestAppend(t *testing.T) {
	const item = "- name: new\n  input: |\n    a\n\n    b\n"
	const indented = "  - name: new\n    input: |\n      a\n\n      b\n"
	for _, test := range []struct{ before, want string }{
		{"", "cases:\n" + indented},
		{"# mine", "# mine\ncases:\n" + indented},
		{"---\n", "---\ncases:\n" + indented},
		{"cases: # none yet\n", "cases: # none yet\n" + indented},
		{"cases: [] # none yet\n", "cases: # none yet\n" + indented},
		{"cases:\n-   name:  old # why\n# the end", "cases:\n-   name:  old # why\n# the end\n\n" + item},
		{"cases:\r\n  - name: old\r\n\r\n", strings.ReplaceAll("cases:\n  - name: old\n\n"+indented, "\n", "\r\n")},
		{"cases:\n- name: new\n", "c.yml:2: there is already a case `new`"},
		{"cases:\n- {nmae: x, name: new}\n", "c.yml:2: there is already a case `new`"},
		{"cases: [{name: old}]\n", "c.yml: a case cannot be added"},
		{"cases:\n- name: old\n...\n", "c.yml: a case cannot be added"},
		{"cases:\n- name: old\n  input: |\n    no line break", "c.yml: a case cannot be added"},
		{"services: {}\n", "c.yml:1: unknown key `services`"},
	} {
		got, err := cases.Append(&diag.File{Name: "c.yml", Text: test.before}, "new", item)
		if err == nil && got != test.want || err != nil && !strings.HasPrefix(err.Error(), test.want) {
			t.Errorf("%q: got %q, %v\nwant %q", test.before, got, err, test.want)
		}
	}
}
