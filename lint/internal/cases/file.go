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
	r.parts(top, part{"cases", &list})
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

// A part is a key that a mapping may have, and the place for its value.
type part struct {
	key string
	to  *yamlfile.Value
}

// parts is like Fields, but keeps a null, which a case may expect.
func (r *reader) parts(v yamlfile.Value, parts ...part) {
	keys := make([]string, len(parts))
	for i, part := range parts {
		keys[i] = part.key
	}
	r.Mapping(v, func(key *yaml.Node, value yamlfile.Value) {
		for _, part := range parts {
			if part.key == key.Value {
				*part.to = value
				return
			}
		}
		r.unknown(v, key, "key", keys)
	})
}

// entry reads the keys of a case.
func (r *reader) entry(v yamlfile.Value) *entry {
	v.Path = ""
	e := &entry{at: v}
	var name yamlfile.Value
	r.parts(v, part{"name", &name}, part{"graph", &e.graph}, part{"input", &e.input}, part{"params", &e.params}, part{"contexts", &e.contexts},
		part{"memory", &e.memory}, part{"answers", &e.answers}, part{"held", &e.held}, part{"expect", &e.want})
	if name.Absent() {
		r.Fail(v.Node, "the case has no `name`")
	} else {
		e.at, e.name = name, strings.TrimSpace(name.Value)
		r.Scalar(name, func(string) error { return checkName(e.name) })
	}
	expect := &e.expect
	parts := []part{{"path", &expect.path}, {"result", &expect.result}, {"memory", &expect.memory}, {"error", &expect.failure}}
	r.parts(e.want, parts...)
	expects := false
	for _, part := range parts {
		if v := *part.to; v.Node != nil {
			if expects = true; v.Absent() && (v.Value == "" || part.to != &expect.result) {
				r.Check(v, errors.New("say what is expected, or leave the key out"))
			}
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

// unknown records that a name under parent is none of the choices.
func (r *reader) unknown(parent yamlfile.Value, name *yaml.Node, kind string, choices []string) {
	if err := yamlfile.Unknown(kind, name.Value, choices); parent.Path == "" {
		r.Fail(name, "%v", err)
	} else {
		r.Check(yamlfile.Value{Node: name, Path: parent.Path}, err)
	}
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
