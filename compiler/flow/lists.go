package flow

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A List describes the collected outputs that a name can hold.
type List struct {
	Node  *check.Node // the elements are its outputs, or its fallbacks'
	Loops []Collector // outermost first
}

// A Collector is a foreach step that has collected a list.
type Collector struct {
	*check.Step
	Source *check.Node // whose list it iterated; a Node parameter makes that differ from call to call
}

// Longest returns the most elements that the list can have, which may be infinite.
func (l List) Longest() float64 {
	length := 1.0
	for _, loop := range l.Loops {
		if loop.Decl.Loop.Max.Value == 0 {
			return math.Inf(1)
		}
		length *= float64(loop.Decl.Loop.Max.Value)
	}
	return length
}

// outgrows reports whether l can be longer than other. A list of one counts as longer than a single
// output.
func (l List) outgrows(other List) bool {
	return l.Longest() > other.Longest() || len(l.Loops) > 0 && len(other.Loops) == 0
}

// union returns the longest list of each node in a or b. It changes neither.
func union(a, b []List) []List {
	if len(a) == 0 {
		return b
	}
	all := slices.Clone(a)
	for _, list := range b {
		if i := slices.IndexFunc(all, func(l List) bool { return l.Node == list.Node }); i < 0 {
			all = append(all, list)
		} else if list.outgrows(all[i]) {
			all[i] = list
		}
	}
	return all
}

// Lists says which names can hold a list at one point of a flow; nil says that none can. It never
// changes, and a step that has no effect on it returns the same pointer.
//
// It is a persistent binary trie over Symbol.Index, so that a change copies little.
type Lists struct {
	here     []List
	children [2]*Lists
}

// Of returns the lists that a read of symbol can get. It may get a single output instead.
func (l *Lists) Of(symbol *check.Symbol) []List {
	for i := symbol.Index; l != nil; i = (i - 1) / 2 {
		if i == 0 {
			return l.here
		}
		l = l.children[i%2]
	}
	return nil
}

func (l *Lists) with(i int, lists []List) *Lists {
	var changed Lists
	if l != nil {
		changed = *l
	}
	if i == 0 {
		changed.here = lists
	} else {
		changed.children[i%2] = changed.children[i%2].with((i-1)/2, lists)
	}
	if len(changed.here) == 0 && changed.children == [2]*Lists{} {
		return nil
	}
	return &changed
}

// Routed returns the state once node has an output, as it has when its routing edge is followed.
func (l *Lists) Routed(node *check.Node) *Lists {
	for _, symbol := range node.Symbols {
		if len(l.Of(symbol)) > 0 {
			l = l.with(symbol.Index, nil)
		}
	}
	return l
}

func (l *Lists) after(e effect) *Lists {
	for symbol, name := range e {
		before, lists := l.Of(symbol), slices.DeleteFunc(slices.Clone(name.values), func(value List) bool { return len(value.Loops) == 0 })
		if !name.replaced {
			lists = union(before, lists)
		}
		if !slices.EqualFunc(before, lists, func(a, b List) bool { return a.Node == b.Node && slices.Equal(a.Loops, b.Loops) }) {
			l = l.with(symbol.Index, lists)
		}
	}
	return l
}

// After returns the state after a step, given the one before it.
func (l *Loops) After(frame *Frame, step *check.Step, before *Lists) *Lists {
	if !l.any || step.Decl.Kind == syntax.LetStep {
		return before
	}
	if step.Decl.Kind == syntax.RunStep {
		if node := frame.Node(step.Ref); !Skips(node) {
			return before.Routed(node)
		}
		return before
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return before.after(l.block(frame, step))
}

// Inside returns the state at the start of any pass of a foreach step, given the one before the step.
func (l *Loops) Inside(frame *Frame, step *check.Step, before *Lists) *Lists {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return before.after(l.loop(frame, step).carried)
}

// SeenBy returns a state with only the names that a called graph can use before it replaces them. Equal
// results are the same pointer, so loops whose lists a graph never reads do not make its calls differ.
// Without bySource, results count as equal whatever the Source of their Collectors.
func (l *Loops) SeenBy(callee *Frame, before *Lists, bySource bool) *Lists {
	if before == nil {
		return nil
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	var used []*check.Symbol
	for symbol, name := range l.graph(callee) {
		if name.inherits && len(before.Of(symbol)) > 0 {
			used = append(used, symbol)
		}
	}
	slices.SortFunc(used, func(a, b *check.Symbol) int { return cmp.Compare(a.Index, b.Index) })
	var seen *Lists
	var contents []byte
	for _, symbol := range used {
		seen = seen.with(symbol.Index, before.Of(symbol))
		for _, list := range before.Of(symbol) {
			contents = fmt.Appendf(contents, ";%d %d", symbol.Index, list.Node.Index)
			for _, loop := range list.Loops {
				if contents = fmt.Appendf(contents, " %p", loop.Step); bySource {
					contents = fmt.Appendf(contents, "/%d", loop.Source.Index)
				}
			}
		}
	}
	if l.seen[string(contents)] == nil {
		l.seen[string(contents)] = seen
	}
	return l.seen[string(contents)]
}
