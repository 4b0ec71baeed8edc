package usage

import (
	"maps"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/run/record"
	"github.com/graft-lang/graft-action/lint/config"
)

func TestWhichNodesCountAsRenamed(t *testing.T) {
	node := func(name string) string {
		return "node " + name + "(model: haiku, budget: 1k/100) { produces " + name + "Out { n: Int } }\n"
	}
	digest := record.NodeDigest(gfttest.Program(t, node("A")).Nodes[0])
	for _, test := range []struct {
		why, declared, steps string
		recorded             []string // the nodes of each run
		want                 config.Renames
	}{
		{"only the name differs", "New", "New", []string{"Old"}, config.Renames{"Old": "New"}},
		{"twice, with runs in between", "New", "New", []string{"Old", "Mid", "New"}, config.Renames{"Old": "New", "Mid": "New"}},
		{"its twin ran alongside it", "New Twin", "New -> Twin", []string{"Twin", "Old"}, config.Renames{"Old": "New"}},
		{"it was removed", "Twin", "Twin", []string{"Old Twin"}, config.Renames{}},
		{"either could be it", "New Other", "New -> Other", []string{"Old"}, config.Renames{}},
		{"it is still declared", "Old New", "New", []string{"Old"}, nil},
	} {
		source := "graph G { " + test.steps + " }\n"
		for name := range strings.FieldsSeq(test.declared) {
			source += node(name)
		}
		var runs []*record.Run
		for _, names := range test.recorded {
			r := new(record.Run)
			for name := range strings.FieldsSeq(names) {
				r.Calls = append(r.Calls, record.Call{Node: name, Digest: digest})
			}
			runs = append(runs, r)
		}
		p := gfttest.Program(t, source)
		if got := findRenames(p, p.Graphs[0], runs); !maps.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", test.why, got, test.want)
		}
	}
}
