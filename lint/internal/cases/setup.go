package cases

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/internal/yamlfile"
)

// failWord stands in place of an answer for a call that fails.
const failWord = "fail"

var errFails = errors.New("the case makes it fail")

// A trial is one case, bound to its program. It is the Agent of its own run.
type trial struct {
	*suite
	*entry
	options run.Options
	scripts map[*check.Node]*script
	written []*script // in the file's order

	path    []string
	reasons map[int][]string // by index in path, the values that routed the run there
}

// A script is the answers of one node.
type script struct {
	node    *check.Node
	answers []answer
	repeats bool // its one answer is for every call
	calls   int
}

type answer struct {
	at     *yaml.Node
	output run.Object // nil if the call fails
	tokens int64
}

// setUp reads all that a case gives to its run.
func (t *trial) setUp() {
	if t.options.Graph = t.findGraph(); t.options.Graph == nil {
		return
	}
	t.options.Contexts = map[string]run.Object{}
	t.readInput()
	t.eachStore(t.contexts, "context", t.program.Contexts, func(context *check.Store, v yamlfile.Value) {
		if context == t.options.Graph.Input && !t.input.Absent() {
			t.Check(v, errors.New("this is the graph's input, which `input` already gives"))
		}
		t.giveContext(context, v, t.object(v, &context.Decl.Fields, 0))
	})
	stored := map[string]run.Object{}
	t.eachStore(t.memory, "memory", t.program.Memories, func(memory *check.Store, v yamlfile.Value) {
		stored[memory.Name] = t.object(v, &memory.Decl.Fields, 0)
	})
	t.options.Memory = &run.Scratch{Stored: func(name string) (run.Object, error) { return stored[name], nil }}
	t.readAnswers()
}

func (t *trial) findGraph() *check.Graph {
	graph, at := t.program.Graphs[0], t.at
	if !t.graph.Absent() {
		if graph, at = t.program.Graph(t.graph.Value), t.graph; graph == nil {
			t.FailUnknown(yamlfile.Value{}, at.Node, "graph", names(t.program.Graphs, func(g *check.Graph) string { return g.Name }))
			return nil
		}
	}
	if !graph.Standalone() {
		t.Fail(at.Node, "graph `%s` has a Node parameter with no default; set `graph` to one that calls it", graph.Name)
		return nil
	}
	return graph
}

// readInput reads the input and the parameters. As with `graft run`, the input may hold both.
func (t *trial) readInput() {
	graph := t.options.Graph
	if graph.Input == nil {
		t.object(t.params, new(syntax.Fields), 0)
		t.readBareInput()
		return
	}
	params, fields := paramFields(graph), graph.Input.Decl.Fields
	if len(params.List) > 0 {
		fields = syntax.Fields{List: slices.Concat(fields.List, params.List)}
	}
	input := t.object(t.input, &fields, 0)
	values, needed := run.TakeParams(graph, input)
	maps.Copy(values, t.object(t.params, params, 0))
	maps.Copy(values, t.complete(t.input, run.Given{What: "the parameters", Value: values, Fields: &needed, Tokens: run.Unlimited}))
	t.options.Params = values
	t.giveContext(graph.Input, t.input, input)
}

// readBareInput reads the input of a graph with no header, which has no declared fields.
func (t *trial) readBareInput() {
	switch {
	case t.input.Absent():
	case t.input.Kind != yaml.MappingNode:
		t.Check(t.input, errors.New("expected `key: value` pairs"))
	case len(flow.InputNodes(t.options.Graph)) == 0:
		t.Check(t.input, fmt.Errorf("graph `%s` does not begin with a node, so it takes no input; use `contexts`", t.options.Graph.Name))
	default:
		t.options.Input, _ = t.value(t.input, nil, 0).(run.Object)
		t.Check(t.input, t.options.CheckInputs())
	}
}

// paramFields returns the parameters of a graph that take values.
func paramFields(graph *check.Graph) *syntax.Fields {
	fields := new(syntax.Fields)
	for _, param := range graph.Params {
		if !param.IsNode() {
			fields.List = append(fields.List, syntax.Field{Name: param.Name, Type: run.ParamType(param)})
		}
	}
	return fields
}

func (t *trial) giveContext(context *check.Store, v yamlfile.Value, given run.Object) {
	decl := context.Decl
	if v.Node == nil {
		t.options.Contexts[context.Name] = t.mock.Context(context)
		return
	}
	t.options.Contexts[context.Name] = t.complete(v, run.Given{What: "context `" + context.Name + "`", Value: given, Fields: &decl.Fields, Tokens: decl.MaxTokens.Value})
}

// complete mocks the fields that are left out, and records a mistake at v if the value does not fit.
func (t *trial) complete(v yamlfile.Value, given run.Given) run.Object {
	if t.Err() != nil {
		return nil
	}
	whole, err := given.Complete()
	if err != nil {
		t.Fail(orElse(v, t.at), "%v", err)
	}
	return whole
}

func orElse(v, other yamlfile.Value) *yaml.Node {
	if v.Node != nil {
		return v.Node
	}
	return other.Node
}

func (t *trial) eachStore(v yamlfile.Value, kind string, stores []*check.Store, each func(*check.Store, yamlfile.Value)) {
	t.Mapping(v, func(key *yaml.Node, value yamlfile.Value) {
		if i := slices.IndexFunc(stores, func(s *check.Store) bool { return s.Name == key.Value }); i >= 0 {
			each(stores[i], value)
		} else {
			t.FailUnknown(v, key, kind, names(stores, func(s *check.Store) string { return s.Name }))
		}
	})
}

// node returns the node with the name that stands at a place under parent. Any other name is a mistake.
func (t *trial) node(parent yamlfile.Value, at *yaml.Node, name string) *check.Node {
	node := t.program.Node(name)
	if node != nil || t.Err() != nil {
		return node
	}
	at = &yaml.Node{Line: at.Line, Column: at.Column, Value: name}
	if i := slices.IndexFunc(t.program.Nodes, func(n *check.Node) bool { return n.OutputName() == name }); i >= 0 {
		t.Fail(at, "%s: `%s` is an output; name the node that makes it, such as `%s`", parent.Path, name, t.program.Nodes[i].Name)
	}
	t.FailUnknown(parent, at, "node", names(t.program.Nodes, func(n *check.Node) string { return n.Name }))
	return nil
}

func names[T any](list []T, name func(T) string) (names []string) {
	for _, item := range list {
		names = append(names, name(item))
	}
	return names
}

func (t *trial) readAnswers() {
	held := map[*check.Node]bool{}
	for _, name := range t.items(t.held) {
		held[t.node(t.held, name.Node, name.Value)] = true
	}
	t.scripts = map[*check.Node]*script{}
	t.Mapping(t.answers, func(key *yaml.Node, v yamlfile.Value) {
		s := &script{node: t.node(t.answers, key, key.Value), repeats: v.Kind != yaml.SequenceNode}
		if s.node == nil {
			return
		}
		for _, item := range t.List(v) {
			s.answers = append(s.answers, t.readAnswer(s.node, item, held[s.node]))
		}
		if len(s.answers) == 0 {
			t.Check(v, errors.New("the list has no answer"))
		} else if s.repeats {
			s.answers[0].at = key
		}
		t.scripts[s.node], t.written = s, append(t.written, s)
	})
}

func (t *trial) readAnswer(node *check.Node, v yamlfile.Value, held bool) answer {
	if v.Kind != yaml.MappingNode {
		if v.Value != failWord {
			t.Check(v, errors.New("expected the fields of an answer, or the word `fail`"))
		}
		return answer{at: v.Node}
	}
	fields := &node.Decl.Fields
	for pair := range slices.Chunk(v.Content, 2) {
		if key := pair[0].Value; (key == failWord || key == "error") && fields.Find(key) == nil {
			t.Fail(pair[0], "%s: unknown field `%s`; to make a call fail, write the word `fail` in place of its answer", v.Path, key)
		}
	}
	given := run.Given{What: "the answer of `" + node.Name + "`", Value: t.object(v, fields, 0), Fields: fields, Tokens: node.Decl.Out.Value}
	if held {
		given.Tokens = run.Unlimited
	}
	output := t.complete(v, given)
	return answer{v.Node, output, run.Size(output)}
}

// tokensPerStep is how much of an answer is checked in the time of one step.
const tokensPerStep = 128

// Call implements run.Agent. Its replies are Held, since their sizes were checked as they were read.
func (t *trial) Call(ctx context.Context, call *run.Call) (run.Reply, error) {
	s := t.scripts[call.Node]
	if s == nil {
		return t.mock.Call(ctx, call)
	}
	next := s.calls
	if s.calls++; s.repeats {
		next = 0
	} else if next >= len(s.answers) {
		return t.mock.Call(ctx, call)
	}
	if t.work += int(s.answers[next].tokens / tokensPerStep); t.work > maxWork {
		return run.Reply{}, run.ErrFatal
	} else if s.answers[next].output == nil {
		return run.Reply{}, errFails
	}
	return run.Reply{Output: s.answers[next].output, Held: true}, nil
}

// observe follows the path: each node as it is first tried, so that retries do not repeat it.
func (t *trial) observe(event run.Event) {
	switch event := event.(type) {
	case *run.Call:
		if event.Attempt == 1 {
			t.path = append(t.path, event.Node.Name)
		}
	case run.Routed:
		t.reasons[len(t.path)] = event.Reasons()
	}
}
