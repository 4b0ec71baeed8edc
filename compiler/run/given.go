package run

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A Given is an object that is given to a run, with what it must fit.
type Given struct {
	What   string // for messages, such as "context `Style`"
	Value  Object
	Fields *syntax.Fields
	Tokens int64
}

// Unlimited is the Tokens of a Given that may have any size.
const Unlimited = math.MaxInt64

// Given returns the contexts that have a value, and the input of a graph with no header.
func (o *Options) Given() (given []Given) {
	for _, context := range o.Program.Contexts {
		what := "context `" + context.Name + "`"
		if context == o.Graph.Input {
			what = "input `" + context.Name + "`"
		}
		if value := o.Contexts[context.Name]; value != nil {
			given = append(given, Given{what, value, &context.Decl.Fields, context.Decl.MaxTokens.Value})
		}
	}
	if o.Input != nil {
		for _, node := range flow.InputNodes(o.Graph) {
			given = append(given, Given{"the input of `" + node.Name + "`", o.Input, new(syntax.Fields), node.Decl.In.Value})
		}
	}
	return given
}

// TakeParams moves the values of a graph's parameters out of its input, and returns them with the fields
// that they must fit. If the input context declares a field of that name too, the value stays in the
// input, and does not override the parameter's default.
func TakeParams(graph *check.Graph, input Object) (values Object, fields syntax.Fields) {
	values = Object{}
	for _, param := range graph.Params {
		name := param.Name.Name
		value, given := input[name]
		isField := graph.Input.Decl.Fields.Find(name) != nil
		if param.IsNode() || param.Param.Default != nil && (!given || isField) {
			continue
		}
		fields.List = append(fields.List, syntax.Field{Name: param.Name, Type: ParamType(param)})
		if given {
			values[name] = value
		}
		if !isField {
			delete(input, name)
		}
	}
	return values, fields
}

// TakeParams sets o.Params from the graph's input, and returns them to be checked.
func (o *Options) TakeParams(input Object) Given {
	values, fields := TakeParams(o.Graph, input)
	o.Params = values
	return Given{"the parameters of `" + o.Graph.Name + "`", values, &fields, Unlimited}
}

// CheckInputs reports each Given that does not fit. The worst case holds only for a run that has
// passed this check.
func (o *Options) CheckInputs() (err error) {
	for _, given := range o.Given() {
		err = errors.Join(err, given.Check())
	}
	return err
}

// Check reports a value that is too large, or else each field that is missing or has the wrong type.
func (g Given) Check() error {
	if problem := excess(g.What, g.Value, g.Tokens); problem != "" {
		return errors.New(problem)
	}
	var problems []error
	for i := range g.Fields.List {
		if err := Validate(g.Value, &syntax.Fields{List: g.Fields.List[i : i+1]}); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", g.What, err))
		}
	}
	return errors.Join(problems...)
}

// Complete is Check for a value that may lack fields, at any depth. It returns a copy in which the required
// ones are mocked. Mock values are shortened to fit the limit, but only the given ones can fail it.
func (g Given) Complete() (Object, error) {
	if problem := excess(g.What, g.Value, g.Tokens); problem != "" && len(g.Value) > 0 {
		return nil, errors.New(problem)
	}
	whole := mocker{}.within(g.Tokens, func(m mocker) any { return m.completeObject(g.Value, g.Fields) }).(Object)
	if err := Validate(whole, g.Fields); err != nil {
		return nil, fmt.Errorf("%s: %w", g.What, err)
	}
	return whole, nil
}

// Mock is Check for a dry run. It puts mock values into the fields that are missing or have the
// wrong type, and warns of them. A value that is too large is still an error.
func (g Given) Mock() (warnings []string, err error) {
	if problem := excess(g.What, g.Value, g.Tokens); problem != "" {
		return nil, errors.New(problem)
	}
	var mocked syntax.Fields
	var missing []string
	for i, field := range g.Fields.List {
		_, wrong := conformObject(g.Value, &syntax.Fields{List: g.Fields.List[i : i+1]})
		switch _, present := g.Value[field.Name.Name]; {
		case wrong == nil:
			continue
		case wrong.tooLarge:
			return nil, fmt.Errorf("%s: %w", g.What, wrong)
		case present:
			warnings = append(warnings, fmt.Sprintf("%s: %s; using a mock value", g.What, wrong))
		default:
			missing = append(missing, field.Name.Name)
		}
		delete(g.Value, field.Name.Name)
		mocked.List = append(mocked.List, field)
	}
	if len(missing) > 0 {
		warnings = append(warnings, fmt.Sprintf("%s: using mock values for the missing `%s`", g.What, strings.Join(missing, "`, `")))
	}
	maps.Copy(g.Value, mockObject(&mocked, g.Tokens-Size(g.Value)))
	return warnings, nil
}
