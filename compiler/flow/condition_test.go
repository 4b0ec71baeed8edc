package flow_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/run"
)

// The parser refuses `&&` and `||` in a condition. The branches that it advises must route as the condition would.
func TestAdviceOnTwoComparisonsWorks(t *testing.T) {
	program := func(branches string) string {
		return `node A(model: haiku, budget: 1k/1k) { produces X { a: Bool  n: Int } }
node B(model: haiku, budget: 1k/1k) { produces Y { } }
edge A -> { ` + branches + ` }`
	}
	helpFor := func(branches string) string {
		return gfttest.Load(t, map[string]string{"a.gft": program(branches)}, "a.gft").Diagnostics[0].Help
	}
	for _, test := range []struct {
		condition, firstTarget string
		holds                  func(a bool, n float64) bool
	}{
		{"a == true && n > 3", "done", func(a bool, n float64) bool { return a && n > 3 }},
		{"n <= 3 and a != true", "done", func(a bool, n float64) bool { return n <= 3 && !a }},
		{"a == true || n > 3", "B", func(a bool, n float64) bool { return a || n > 3 }},
	} {
		advised := regexp.MustCompile("`(when [^`]*)…`").FindAllStringSubmatch(helpFor("when "+test.condition+" -> B  else -> done"), -1)
		if len(advised) != 2 {
			t.Fatalf("%s: the advice has %d branches, want 2", test.condition, len(advised))
		}
		route := gfttest.Program(t, program(fmt.Sprintf("%s%s  %sB  else -> done", advised[0][1], test.firstTarget, advised[1][1]))).Node("A").Route
		for i := range 6 {
			a, n := i%2 == 0, float64(2+i/2)
			if toB := route.Branches[run.Choose(route, run.Object{"a": a, "n": n}, nil)].Target != nil; toB != test.holds(a, n) {
				t.Errorf("%s: with a = %t and n = %g, B runs: %t", test.condition, a, n, toB)
			}
		}
	}
	// Here a branch for `a != true` would take cases that belong elsewhere.
	for _, branches := range []string{"when a == true && n > 3 -> B  when n < 0 -> B", "when a == true && n > 3 || n < 0 -> B"} {
		if help := helpFor(branches); !strings.Contains(help, "one `Bool` field") {
			t.Errorf("%s: the advice is %q", branches, help)
		}
	}
}
