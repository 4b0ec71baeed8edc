package flow_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/gfttest"
)

func TestLastNodes(t *testing.T) {
	nodes := gfttest.Repeat(13, func(i int) string {
		return fmt.Sprintf("node N%d(model: haiku, budget: 9k/100) { produces Out%[1]d { pick: Int  items: List<Int> } }\n", i)
	})
	// From N1, N11 is ten hops away, and N12 is one too many.
	chain := gfttest.Repeat(10, func(i int) string {
		return fmt.Sprintf("edge N%d -> { when pick > 0 -> N%d  else -> N%[2]d }\n", i+1, i+2)
	}) +
		"edge N11 -> { when pick > 0 -> N12 }\n"
	for _, test := range []struct{ name, edges, steps, want string }{
		{"steps", "", "N0  N1  let x = 1", "N1"},
		{"parallel branches", "", "parallel { N0  N1 }", "N1"},
		{"a loop", "", "N0  foreach(N0.output.items as x, max_iterations: 2) { N1  N2 }", "N2"},
		{"every output is routed", "edge N0 -> { when pick > 0 -> N1  else -> N2 }", "N0", "N1 N2"},
		{"no branch may match", "edge N0 -> { when pick > 0 -> N1 }", "N0", "N1 N0"},
		{"a branch to done", "edge N0 -> { when pick > 0 -> done  else -> N1 }", "N0", "N1 N0"},
		{"one that is never taken", "edge N0 -> { when pick > 0 -> N1  when pick > 5 -> done  else -> N2 }", "N0", "N1 N2"},
		{"a cycle", "edge N0 -> { when pick > 0 -> N1 }  edge N1 -> { when pick > 0 -> N0  else -> N0 }", "N0", "N0"},
		{"too many hops", chain, "N1", "N11"},
		{"a long way and a short one", chain + "edge N0 -> { when pick > 0 -> N2  else -> N10 }", "N0", "N11 N12"},
	} {
		p := gfttest.Program(t, nodes+test.edges+"\ngraph G { "+test.steps+" }")
		var got []string
		for _, node := range new(flow.Endings).LastNodes(p.Graph("G")) {
			got = append(got, node.Name)
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %q, want %s", test.name, got, test.want)
		}
	}
}
