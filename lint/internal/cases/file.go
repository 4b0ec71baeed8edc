// Package cases runs and records the cases in NAME.test.yml. A case gives a graph its input and the
// answers of its nodes, and says what path, result and memory must follow.
package cases

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/internal/yamlfile"
)

// scale raises the limit of a YAML file to 4 MiB, since recorded answers are long.
const scale = 16

// A reader reads one file of cases.
type reader struct{ yamlfile.Reader }

func newReader(name string) *reader { return &reader{yamlfile.Reader{File: name, Scale: scale}} }

// An entry is a case as it is written, before it is checked against a program. A part that is left out has
// no Node.
type entry struct {
	at                                                          yamlfile.Value
	name                                                        string
	graph, input, params, contexts, memory, answers, held, want yamlfile.Value
	expect                                                      struct{ path, result, memory, failure yamlfile.Value }
}

// list returns the value of a file's `cases` key.
func (r *reader) list(text string) (list yamlfile.Value) {
	top := r.Document(text)
	if !top.Absent() && top.Kind != yaml.MappingNode {
		r.Fail(top.Node, "the file must start with `cases:`, followed by the list of cases")
	}
	r.Fields(top, yamlfile.Into("cases", &list))
	if !list.Absent() && list.Kind != yaml.SequenceNode {
		r.Fail(list.Node, "`cases` must be a list; start each case with `- name:`")
	}
	return list
}

func (r *reader) items(list yamlfile.Value) []yamlfile.Value {
	if list.Absent() || r.Err() != nil {
		return nil
	}
	return r.List(list)
}

// entry reads the keys of a case.
func (r *reader) entry(v yamlfile.Value) *entry {
	v.Path = ""
	e := &entry{at: v}
	var name yamlfile.Value
	key := yamlfile.Into
	r.Fields(v, key("name", &name), key("graph", &e.graph), key("input", &e.input), key("params", &e.params), key("contexts", &e.contexts),
		key("memory", &e.memory), key("answers", &e.answers), key("held", &e.held), key("expect", &e.want))
	if name.Absent() {
		r.Fail(v.Node, "the case has no `name`")
	} else {
		e.at, e.name = name, strings.TrimSpace(name.Value)
		r.Scalar(name, func(string) error { return checkName(e.name) })
	}
	expect := &e.expect
	r.Fields(e.want, key("path", &expect.path), key("result", &expect.result), key("memory", &expect.memory), key("error", &expect.failure))
	expects := false
	for _, v := range []yamlfile.Value{expect.path, expect.result, expect.memory, expect.failure} {
		if v.Node == nil {
			continue
		}
		nullResult := v == expect.result && v.Value != "" // written out, as in `result: null`
		if expects = true; v.Absent() && !nullResult {
			r.Check(v, errors.New("say what is expected, or leave the key out"))
		}
	}
	if !expects {
		r.Fail(e.at.Node, "the case expects nothing; give it an `expect` with a `path`, a `result`, a `memory` or an `error`")
	}
	return e
}

func checkName(name string) error {
	if name == "" || strings.ContainsAny(name, "\r\n") {
		return errors.New("a case's name must be one line of text")
	}
	return nil
}

// HoldsCases reports whether a file has a case in this package's format. Other tools name their
// files NAME.test.yml too.
func HoldsCases(text string) bool {
	r := newReader("")
	for _, item := range r.items(r.list(text)) {
		if r.entry(item); r.Take() == nil {
			return true
		}
	}
	return false
}

// placeOf returns the rest of a line from a column. Both start at 1, and columns count code points.
func placeOf(file *diag.File, line, column int) diag.Place {
	span := file.LineSpan(min(max(line, 1), file.Line(int32(len(file.Text)))))
	for i := range file.Slice(span) {
		if column--; column <= 0 {
			span.Start += int32(i)
			break
		}
	}
	return file.At(span)
}
