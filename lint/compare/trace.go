package compare

// Where did a pipeline's nodes go?
//
// Each node that a pipeline has gained is paired with at most one that a pipeline has lost. Many pipelines
// have a node called Planner, so the surest matches go first, and the nodes that are left follow the others
// of their pipeline.

import (
	"cmp"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
)

// A step is a node, as one graph runs it.
type step struct {
	*nodeSummary
	in    *summary
	size  [2]budget.Tokens // of one call
	again bool             // the graph ran it before, but less often
}

// stepsBeyond returns the steps of s that another graph lacks, or runs less often. other may be nil.
func (s *summary) stepsBeyond(other *summary) (steps []*step) {
	for i, node := range pointers(s.Nodes) {
		if old := other.node(node.Name); old == nil || old.Calls < node.Calls {
			steps = append(steps, &step{&s.runs[i], s, [2]budget.Tokens{node.In, node.Out}, old != nil})
		}
	}
	return steps
}

// A transfer is the nodes that a graph of the head has from one pipeline of the base.
type transfer struct {
	from, to *summary
	steps    []sides[step]
	whole    bool // to has every node of from, and at least one has kept its name or its size
	shrunk   bool // to spends less on one of them
}

// traceNodes returns the transfers to each graph of the head.
func traceNodes(changes []*change) map[*summary][]*transfer {
	var lost, gained, called []*step
	related := forest{}
	for _, c := range changes {
		if c.paired() {
			related.join(c.base, c.head)
		}
		if c.removesPipeline() {
			lost = append(lost, c.base.stepsBeyond(nil)...)
		}
		switch {
		case c.addsPipeline():
			gained = append(gained, c.head.stepsBeyond(nil)...)
		case c.continues():
			lost = append(lost, slices.DeleteFunc(c.base.stepsBeyond(c.head), func(s *step) bool { return s.again })...)
			gained = append(gained, c.head.stepsBeyond(c.base)...)
		case c.Called && c.kept():
			called = append(called, c.head.stepsBeyond(c.base)...)
		case c.Called && c.Head != nil:
			called = append(called, c.head.stepsBeyond(nil)...)
		}
	}
	pairs := pairSteps(lost, gained, related)

	// A called graph's steps come from where its callers' do, which are in the same file.
	arrived := map[nodeKey]*step{}
	for _, pair := range pairs {
		arrived[nodeKey{file: pair.head.in.File, name: pair.head.name}] = pair.base
	}
	for _, s := range called {
		if old := arrived[nodeKey{file: s.in.File, name: s.name}]; old != nil {
			pairs = append(pairs, sides[step]{old, s})
		}
	}
	return transfersOf(pairs)
}

func transfersOf(pairs []sides[step]) map[*summary][]*transfer {
	all, between := map[*summary][]*transfer{}, map[sides[summary]]*transfer{}
	for _, pair := range pairs {
		ends := sides[summary]{pair.base.in, pair.head.in}
		if between[ends] == nil {
			between[ends] = &transfer{from: ends.base, to: ends.head}
			all[ends.head] = append(all[ends.head], between[ends])
		}
		between[ends].steps = append(between[ends].steps, pair)
	}
	for _, t := range between {
		t.weigh()
	}
	return all
}

// weigh sets whole and shrunk. A node that both graphs had is no step of the transfer, and counts by its name.
func (t *transfer) weigh() {
	newName := map[string]string{}
	for _, s := range t.steps {
		newName[s.base.name] = s.head.name
		t.whole = t.whole || s.base.name == s.head.name || s.base.size == s.head.size
	}
	for i := 0; t.whole && i < len(t.from.Nodes); i++ {
		was := &t.from.Nodes[i]
		is := t.to.node(cmp.Or(newName[was.Name], was.Name))
		if is == nil {
			t.whole = false
		} else if is.Worst < was.Worst {
			t.shrunk = true
		}
	}
}

// A nodeKey is what two steps can have in common.
type nodeKey struct {
	file, name, model, tools, fields string
	size                             [2]budget.Tokens
}

// nodeKeys are the ways to know a node, the surest first.
var nodeKeys = [...]func(*step) nodeKey{
	func(s *step) nodeKey { return nodeKey{name: s.name, file: cmp.Or(s.library, s.in.File)} },
	func(s *step) nodeKey { return nodeKey{name: s.name, size: s.size} },
	func(s *step) nodeKey { return nodeKey{name: s.name} },
	func(s *step) nodeKey { return nodeKey{model: s.model, tools: s.tools, size: s.size} },
	func(s *step) nodeKey { return nodeKey{model: s.model, tools: s.tools, fields: s.fields} },
	func(s *step) nodeKey { return nodeKey{fields: s.fields} },
}

// pairSteps pairs gained steps with lost ones. related holds the pipelines that are known to belong
// together, and learns of more with each pair. The steps of one pipeline must be adjacent.
func pairSteps(lost, gained []*step, related forest) []sides[step] {
	type scopedKey struct {
		scope any
		node  nodeKey
	}
	inRelated := func(s *step) any { return related.root(s.in) }
	inFile := func(s *step) any { return s.in.File }
	inAll := func(*step) any { return true }
	rounds := []struct {
		scope   func(*step) any
		guesses bool // it also pairs, in order, the steps that fit several pipelines
	}{
		{inRelated, true},
		{inFile, false}, {inRelated, true},
		{inAll, false}, {inRelated, true},
		{inFile, true}, {inAll, true},
	}
	several := func(steps []*step, indexes []int) bool {
		return steps[indexes[0]].in != steps[indexes[len(indexes)-1]].in
	}

	p := newPairing(lost, gained)
	for _, round := range rounds {
		for rank, keyOf := range nodeKeys {
			key := func(s *step) scopedKey {
				if s.again && rank > 0 { // else a retry could pass for a merge with a look-alike
					return scopedKey{}
				}
				return scopedKey{round.scope(s), keyOf(s)}
			}
			for from, to := range groups(p, key, key) {
				if len(to) == 0 || !round.guesses && (several(lost, from) || several(gained, to)) {
					continue
				}
				for i := range min(len(from), len(to)) {
					p.join(from[i], to[i])
					related.join(lost[from[i]].in, gained[to[i]].in)
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Collect(p.all()), func(pair sides[step]) bool { return !pair.both() })
}

// A forest divides graphs into sets, by union-find. It maps a graph to its parent.
type forest map[*summary]*summary

func (f forest) root(s *summary) *summary {
	if f[s] == nil {
		return s
	}
	f[s] = f.root(f[s])
	return f[s]
}

func (f forest) join(a, b *summary) {
	if a, b = f.root(a), f.root(b); a != b {
		f[a] = b
	}
}
