package cases

import (
	"context"
	"errors"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/lint/internal/yamlfile"
)

// A Recording is a real run that is to become a case.
type Recording struct {
	Name     string
	Options  run.Options // what the run was given
	Estimate *budget.Estimate
	Stored   map[string]run.Object // what the memories that the graph uses held before, by name
	Result   *run.Result
}

// Case returns the text of the case, as an item of a list at the left margin. It has been run, and passes.
func (r *Recording) Case(ctx context.Context) (string, error) {
	if err := r.Result.Err; err != nil && (err.Cause == run.Stopped || err.Cause == run.OverLimit) {
		return "", errors.New("the run was stopped before its end")
	}
	// A case takes parallel branches in turn, so the run is made again in that order.
	options, stored := r.Options, r.declaredMemory()
	options.Agent = replay{answersByKey(r.Result.Calls), &run.Mock{Estimate: r.Estimate}}
	options.Memory = &run.Scratch{Stored: func(name string) (run.Object, error) { return stored[name], nil }}
	options.Observe, options.Figure, options.Parallel, options.MaxSteps = nil, nil, run.Sequential, run.MaxDrySteps
	ran := run.Run(ctx, options)
	if ran.Err != nil && (r.Result.Err == nil || r.Result.Err.Cause != ran.Err.Cause) {
		return "", errors.New("as a case, it would end otherwise: " + ran.Err.Error())
	}

	top := mapping()
	add(top, "name", text(r.Name))
	if len(options.Program.Graphs) > 1 {
		add(top, "graph", text(options.Graph.Name))
	}
	r.addGiven(top, stored)
	addAnswers(top, ran.Calls)
	add(top, "expect", r.expectation(ran, options.Memory))
	item, err := yamlfile.Encode(sequence(top))
	if err != nil {
		return "", err
	}
	outcomes, mistake := Run(ctx, &diag.File{Text: "cases:\n" + item}, options.Program, r.Estimate)
	if mistake == nil {
		mistake = outcomes[0].Finding
	}
	if mistake != nil {
		return "", errors.New("it would not pass: " + mistake.Message)
	}
	return item, nil
}

// A replay answers each call as the real run's was answered. It mocks those that were cut short or
// never made because another branch failed first.
type replay struct {
	calls map[string]*run.Record
	mock  *run.Mock
}

func answersByKey(calls []*run.Record) map[string]*run.Record {
	byKey := map[string]*run.Record{}
	for _, call := range calls {
		if !call.Interrupted {
			byKey[call.Key] = call
		}
	}
	return byKey
}

func (r replay) Call(ctx context.Context, call *run.Call) (run.Reply, error) {
	switch made := r.calls[call.Key]; {
	case made == nil || made.Node != call.Node:
		return r.mock.Call(ctx, call)
	case made.Err != nil:
		return run.Reply{}, errFails
	default:
		return run.Reply{Output: made.Output, Held: true}, nil
	}
}

// declaredMemory returns the stored fields that a case can hold: those that fit their declarations.
func (r *Recording) declaredMemory() map[string]run.Object {
	declared := map[string]run.Object{}
	for _, memory := range r.Options.Program.Memories {
		fields := maps.Clone(r.Stored[memory.Name])
		maps.DeleteFunc(fields, func(name string, value any) bool {
			field := memory.Decl.Fields.Find(name)
			return field == nil || !run.Fits(value, field.Type)
		})
		declared[memory.Name] = fields
	}
	return declared
}

func (r *Recording) addGiven(top *yaml.Node, stored map[string]run.Object) {
	options, contexts, memories := &r.Options, mapping(), mapping()
	if input := options.Graph.Input; input != nil {
		add(top, "input", fieldsNode(options.Contexts[input.Name], &input.Decl.Fields, false))
	} else if options.Input != nil {
		add(top, "input", valueNode(options.Input, nil, false))
	}
	addUnlessEmpty(top, "params", fieldsNode(options.Params, paramFields(options.Graph), false))
	for _, context := range options.Program.Contexts {
		if value := options.Contexts[context.Name]; value != nil && context != options.Graph.Input {
			add(contexts, context.Name, fieldsNode(value, &context.Decl.Fields, false))
		}
	}
	addUnlessEmpty(top, "contexts", contexts)
	for _, memory := range options.Program.Memories {
		addUnlessEmpty(memories, memory.Name, fieldsNode(stored[memory.Name], &memory.Decl.Fields, false))
	}
	addUnlessEmpty(top, "memory", memories)
}

func addAnswers(top *yaml.Node, calls []*run.Record) {
	var nodes []*check.Node
	var held []string
	lists := map[*check.Node][]*yaml.Node{}
	for _, call := range calls {
		node, answer := call.Node, text(failWord)
		if lists[node] == nil {
			nodes = append(nodes, node)
		}
		if call.Err == nil {
			answer = fieldsNode(call.Output, &node.Decl.Fields, false)
			if run.Size(call.Output) > node.Decl.Out.Value && !slices.Contains(held, node.Name) {
				held = append(held, node.Name)
			}
		}
		lists[node] = append(lists[node], answer)
	}
	answers := mapping()
	for _, node := range nodes {
		if list := lists[node]; len(list) == 1 {
			add(answers, node.Name, list[0])
		} else {
			add(answers, node.Name, sequence(list...))
		}
	}
	addUnlessEmpty(top, "answers", answers)
	addUnlessEmpty(top, "held", nameList(held))
}

func (r *Recording) expectation(ran *run.Result, memory run.Memory) *yaml.Node {
	var path []string
	for _, call := range ran.Calls {
		if call.Attempt == 1 {
			path = append(path, call.Node.Name)
		}
	}
	expect := mapping()
	add(expect, "path", nameList(path))
	if ran.Err != nil { // its wording may change between releases
		add(expect, "error", valueNode(true, nil, false))
	} else {
		add(expect, "result", resultNode(ran))
	}
	memories := mapping()
	for _, store := range r.Options.Program.Memories {
		if _, used := r.Stored[store.Name]; used {
			fields, _ := memory.ReadMemory(store.Name) // a Scratch cannot fail
			addUnlessEmpty(memories, store.Name, fieldsNode(fields, &store.Decl.Fields, true))
		}
	}
	addUnlessEmpty(expect, "memory", memories)
	return expect
}

func resultNode(ran *run.Result) *yaml.Node {
	switch output := ran.Output.(type) {
	case run.Object:
		return fieldsNode(output, &ran.Producers[0].Decl.Fields, true)
	case []any:
		list := sequence()
		for i, item := range output {
			list.Content = append(list.Content, fieldsNode(item.(run.Object), &ran.Producers[i].Decl.Fields, true))
		}
		return list
	}
	return valueNode(nil, nil, false)
}
