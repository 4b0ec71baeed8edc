package flow_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/run"
)

// routeOf returns an edge with a branch for each of some conditions, which semicolons separate.
func routeOf(t gfttest.TB, conditions string) *check.Route {
	var branches string
	for condition := range strings.SplitSeq(conditions, "; ") {
		if condition != "else" {
			condition = "when " + condition
		}
		branches += condition + " -> done\n"
	}
	return gfttest.Program(t, `node A(model: haiku, budget: 1k/1k) {
  produces Out { n: Int  f: Float  r: Float(0..1)  e: enum(x, y)  b: Bool  s: String  o: Optional<Bool> }
}
edge A -> { `+branches+` }
graph G { let v = 1  A }`).Node("A").Route
}

func TestOutcomes(t *testing.T) {
	names := [...]string{"yes", "maybe", "unknown", "type", "outside", "shadowed"}
	for conditions, want := range map[string]string{
		"r > 0.3; r > 0.7":                  "yes shadowed yes",
		"r >= 0.5; r < 0.5; else":           "yes yes shadowed shadowed",
		"r > 1; r == 1":                     "outside yes yes",
		"n <= 1; n >= 2":                    "yes yes shadowed",
		"f <= 1; f >= 2":                    "yes yes yes",
		"n == 1.5; n == x":                  "outside type yes",
		"e == x; e == z; e == y":            "yes outside yes shadowed",
		"s != x; s == y; s == x":            "yes shadowed yes shadowed",
		"b == true; n > 1; b == false; n>0": "yes yes yes shadowed shadowed",
		"o == true; o == false":             "yes yes yes",
		"nope == 1; nope != 1; else":        "unknown yes shadowed shadowed",
		"n > 1; v > 3; v > 7; else":         "yes maybe shadowed maybe shadowed",
		"else; n > 1; else":                 "yes yes shadowed shadowed",
	} {
		var got []string
		for _, outcome := range flow.Outcomes(routeOf(t, conditions)).Outcomes {
			got = append(got, names[outcome.Verdict])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s, want %s", conditions, got, want)
		}
	}
}

func TestOutcomesAgreeWithTheInterpreter(t *testing.T) {
	condition := rapid.Custom(func(t *rapid.T) string {
		pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "") }
		return pick(
			fmt.Sprint(pick("n", "r"), pick("==", "!=", "<", "<=", ">", ">="), pick("0", "0.5", "1", "2")),
			fmt.Sprint(pick("e", "o"), pick("==", "!="), pick("x", "y", "z", "true", "false")), "else")
	})
	gfttest.Property(t, func(t *rapid.T) {
		route := routeOf(t, strings.Join(rapid.SliceOfN(condition, 1, 7).Draw(t, "conditions"), "; "))
		taken := map[int]bool{}
		for i := range 5 * 5 * 2 * 3 {
			output := run.Object{"n": float64(i%5 - 1), "r": float64(i/5%5) / 4, "e": []any{"x", "y"}[i/25%2], "o": []any{true, false, nil}[i/50]}
			taken[run.Choose(route, output, nil)] = true
		}
		routing := flow.Outcomes(route)
		for i, outcome := range routing.Outcomes {
			if taken[i] != (outcome.Verdict == flow.Feasible) {
				t.Fatalf("outcome %d has verdict %d, but taken is %t", i, outcome.Verdict, taken[i])
			}
			if !taken[i] {
				continue
			}
			output := new(run.Mock).Output(route.From)
			for _, setting := range routing.Settings(i) {
				output = run.With(output, setting.Name, setting.Value)
			}
			if err := run.Validate(output, &route.From.Decl.Fields); err != nil || run.Choose(route, output, nil) != i {
				t.Fatalf("%v does not take outcome %d (%v)", output, i, err)
			}
		}
	})
}
