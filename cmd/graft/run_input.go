package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/jsonobject"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/compiler/run"
)

// readInputs fills in a run's contexts and parameters from the flags, which by now hold JSON. A value
// that is too large is refused. So is one of the wrong type, except that a dry run mocks it and returns a warning.
func (c *runCommand) readInputs(options *run.Options) (warnings []string, err error) {
	input := run.Object{}
	if c.input != "" {
		if input, err = parseObject(c.input); err != nil {
			return nil, fmt.Errorf("--input: %w", err)
		}
	}
	contexts := options.Program.Contexts
	options.Contexts = map[string]run.Object{}
	switch declared := options.Graph.Input; {
	case c.input == "":
	case declared != nil:
		options.Contexts[declared.Name] = input
	case len(flow.InputNodes(options.Graph)) > 0:
		options.Input = input
	default:
		warnings = append(warnings, fmt.Sprintf("graph `%s` does not begin with a node, so --input is ignored; use --context", options.Graph.Name))
	}
	for _, arg := range c.contexts {
		name, value, found := strings.Cut(arg, "=")
		switch {
		case !found:
			return nil, fmt.Errorf("--context %s: want NAME=JSON or NAME=FILE", arg)
		case !slices.ContainsFunc(contexts, func(s *check.Store) bool { return s.Name == name }):
			return nil, unknownContext(name, contexts)
		case options.Contexts[name] != nil:
			return nil, fmt.Errorf("--context: `%s` is given twice", name)
		}
		if options.Contexts[name], err = parseObject(value); err != nil {
			return nil, fmt.Errorf("--context %s: %w", name, err)
		}
	}
	if declared := options.Graph.Input; declared != nil && options.Contexts[declared.Name] == nil {
		options.Contexts[declared.Name] = input
	}
	warnings = append(warnings, misspeltKeys(options)...)
	parameters := options.TakeParams(input)
	for _, given := range append([]run.Given{parameters}, options.Given()...) {
		if c.dryRun {
			mocked, tooLarge := given.Mock()
			warnings, err = append(warnings, mocked...), errors.Join(err, tooLarge)
		} else {
			err = errors.Join(err, given.Check())
		}
	}
	if err != nil && c.input == "" && len(c.contexts) == 0 {
		err = fmt.Errorf("%w\ngive the run its input with --input, as JSON, as the name of a JSON file, or as - for standard input", err)
	}
	return warnings, err
}

// misspeltKeys warns of each undeclared key that is close to the name of a field or a parameter that was
// not given. Undeclared keys are allowed, so an optional field or a default would otherwise hide the slip.
func misspeltKeys(options *run.Options) (warnings []string) {
	for _, context := range options.Program.Contexts {
		object := options.Contexts[context.Name]
		var names []string
		for _, field := range context.Decl.Fields.List {
			names = append(names, field.Name.Name)
		}
		if context == options.Graph.Input {
			for _, param := range options.Graph.Params {
				names = append(names, param.Name.Name)
			}
		}
		undeclared := maps.Clone(object)
		absent := slices.DeleteFunc(names, func(name string) bool {
			_, given := object[name]
			delete(undeclared, name)
			return given
		})
		var speller diag.Speller
		for _, key := range slices.Sorted(maps.Keys(undeclared)) {
			if near := speller.Nearest(key, slices.Values(absent)); near != "" {
				warnings = append(warnings, fmt.Sprintf("`%s` is given `%s`, which is not declared; did you mean `%s`?", context.Name, key, near))
			}
		}
	}
	return warnings
}

func unknownContext(name string, contexts []*check.Store) error {
	var names []string
	for _, context := range contexts {
		names = append(names, context.Name)
	}
	if near := diag.Nearest(name, names); near != "" {
		return fmt.Errorf("--context: there is no context `%s`; did you mean `%s`?", name, near)
	}
	return fmt.Errorf("--context: there is no context `%s`", name)
}

// readObject parses a JSON object that is given inline, as the name of a file, or as "-" for standard input.
func (c *runCommand) readObject(arg string) (run.Object, error) {
	if strings.IndexAny(strings.TrimSpace(arg), `{["`) == 0 {
		return parseObject(arg)
	}
	data, err := c.readFile(arg)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf(`%s: no such file; give a JSON file's name, or a JSON object such as '{"text": "Hello"}'`, arg)
	} else if err != nil {
		return nil, err
	}
	var object run.Object
	text, err := load.Decode(data)
	if err == nil {
		object, err = parseObject(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", arg, err)
	}
	return object, nil
}

func (c *runCommand) readFile(name string) ([]byte, error) {
	switch {
	case name != "-":
		return os.ReadFile(name)
	case c.stdinRead:
		return nil, errors.New("only one flag can read standard input")
	}
	c.stdinRead = true
	return io.ReadAll(os.Stdin)
}

func parseObject(text string) (object run.Object, err error) {
	if err := jsonobject.Unmarshal([]byte(text), &object); err != nil {
		return nil, fmt.Errorf("bad JSON: %w\nwant one object, with names and strings in double quotes, no comments and no comma after its last field", err)
	}
	return object, nil
}
