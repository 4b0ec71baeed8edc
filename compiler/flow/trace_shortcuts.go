package flow

// Calls and routing can lead to one place by exponentially many ways, but most ways arrive with the
// same outputs, as far as anything needs them, and so show nothing new. Once a walk has proved long,
// the tracer remembers what each call and routing edge did from each such start, and replays that.

import (
	"encoding/binary"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// walksBeforeReplay is two because only the second walk shows what runs twice.
const walksBeforeReplay = 2

// A start is a call or a routing edge, with all that its walk depends on.
type start struct {
	graph     *check.Graph
	route     *check.Route
	how       arrival
	loopStart int32
	state     string // the nodes that the call passes, and what each needed name holds
}

// A shortcut is what walking from a start does.
type shortcut struct {
	walks     int
	changes   []entry
	usesTools bool
}

type shortcuts struct {
	program *check.Program
	needed  []int32 // the names that a read, a loop or a graph's output refers to
	known   map[start]shortcut
}

// walkOrReplay calls walk, unless the effect of that is known. passed holds a call's Node arguments.
func (t *tracer) walkOrReplay(from start, passed []*check.Node, walk func()) {
	if t.work > reserveWork {
		walk()
		return
	}
	if t.known == nil {
		t.known = map[start]shortcut{}
		t.findNeeded()
	}
	const costOfStart = 20 // keeps the memory that shortcuts take in proportion to the work allowed
	if !t.spend(costOfStart + len(t.needed)) {
		return
	}
	from.loopStart, from.state = t.loopStart, t.describe(passed)
	known := t.known[from]
	if known.walks == walksBeforeReplay {
		t.replay(known)
		return
	}
	since := t.tick()
	walk()
	known = shortcut{walks: known.walks + 1, usesTools: t.toolsAt > since}
	if known.walks == walksBeforeReplay {
		for _, name := range t.needed {
			if n := &t.names[name]; n.changedAt > since {
				known.changes = append(known.changes, entry{output: n.output, name: name})
			}
		}
	}
	t.known[from] = known
}

func (t *tracer) replay(known shortcut) {
	now := t.tick()
	for _, change := range known.changes {
		if t.names[change.name].output != change.output {
			t.set(int(change.name), change.output)
		}
		t.names[change.name].changedAt = now
	}
	if known.usesTools {
		t.toolsAt = now
	}
}

func (t *tracer) describe(passed []*check.Node) string {
	var state []byte
	for _, node := range passed {
		if node != nil {
			state = binary.AppendUvarint(state, uint64(node.Index))
		}
	}
	for _, name := range t.needed {
		var held byte
		for i, fact := range [...]bool{t.names[name].by != nil, t.names[name].sure, t.names[name].loop != nil} {
			if fact {
				held |= 1 << i
			}
		}
		state = append(state, held)
	}
	return string(state)
}

func (t *tracer) findNeeded() {
	seen := make([]bool, len(t.names))
	add := func(symbol *check.Symbol) {
		if symbol != nil && !seen[symbol.Index] {
			seen[symbol.Index], t.needed = true, append(t.needed, int32(symbol.Index))
		}
	}
	for _, node := range t.program.Nodes {
		for _, read := range node.Reads {
			add(read.Symbol)
		}
	}
	for _, graph := range t.program.Graphs {
		add(graph.Output)
		for step := range check.Walk(graph.Steps) {
			if sources := step.Ref.Nodes(); step.Decl.Kind == syntax.ForeachStep && t.spend(len(sources)) {
				for _, source := range sources {
					add(source.Symbols[0])
				}
			}
		}
	}
}
