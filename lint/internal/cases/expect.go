package cases

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/internal/yamlfile"
)

// A mismatch is a way in which a run differs from its case.
type mismatch struct {
	at      *yaml.Node
	problem string // follows the case's name
	details string // whole lines
}

// expectedPath reads a list of nodes, or nodes with arrows between them. It is nil if any path will do.
func (t *trial) expectedPath() []string {
	if t.expect.path.Absent() {
		return nil
	}
	path, items := []string{}, t.items(t.expect.path)
	for i, item := range items {
		t.Scalar(item, func(text string) error {
			steps := strings.Split(text, "->")
			for j, step := range steps {
				name := strings.TrimSpace(step)
				if isEnd := name == "done" && i == len(items)-1 && j == len(steps)-1; !isEnd && t.node(item, item.Node, name) != nil {
					path = append(path, name)
				}
			}
			return nil
		})
	}
	return path
}

// judge returns the first way in which a run differs from the case, or nil. Causes come before
// their effects: another path explains another result.
func (t *trial) judge(ran *run.Result, path []string) *mismatch {
	first := t.judgeEnd(ran.Err)
	if first == nil && path != nil && !slices.Equal(path, t.path) {
		first = &mismatch{at: t.expect.path.Node, problem: "takes another path"}
	}
	return cmp.Or(first, t.unusedAnswer(), t.judgeResult(ran), t.judgeMemory())
}

// judgeEnd compares a run's error with `error`, which is true, false or a part of the message.
func (t *trial) judgeEnd(err *run.Error) *mismatch {
	v, wanted, text := t.expect.failure, false, ""
	if v.Node != nil {
		t.Scalar(v, func(string) error {
			if v.ShortTag() == "!!bool" {
				return v.Decode(&wanted)
			}
			wanted, text = true, v.Value
			return nil
		})
	}
	plain := strings.NewReplacer("`", "").Replace
	m := &mismatch{at: orElse(v, t.at)}
	switch {
	case err == nil && !wanted:
		return nil
	case err == nil:
		m.problem = "expects an error, but the run succeeds"
		return m
	case err.Cause == run.OverLimit || err.Cause == run.Stopped: // a real run would go on
		m.problem = "cannot be run to its end"
	case !wanted:
		m.problem = "ends in an error"
	case !strings.Contains(plain(err.Error()), plain(text)):
		m.problem = "ends in another error"
	default:
		return nil
	}
	m.details = "error: " + err.Error() + "\n"
	return m
}

func (t *trial) unusedAnswer() *mismatch {
	for _, s := range t.written {
		if s.calls < len(s.answers) {
			details := fmt.Sprintf("`%s` has %s, but gets %s\n", s.node.Name, diag.Plural(len(s.answers), "answer"), diag.Plural(s.calls, "call"))
			return &mismatch{s.answers[s.calls].at, "has an answer that is never used", details}
		}
	}
	return nil
}

// judgeResult reads the expected result by the types of the nodes that gave the actual one.
func (t *trial) judgeResult(ran *run.Result) (first *mismatch) {
	v := t.expect.result
	if v.Node == nil {
		return nil
	}
	one := func(v yamlfile.Value, path string, actual any, producer *check.Node) *mismatch {
		if v.Kind != yaml.MappingNode {
			return differs(v.Node, "result", path, t.value(v, nil, 0), actual)
		}
		return t.judgeFields(v, "result", path, actual, &producer.Decl.Fields)
	}
	switch actual := ran.Output.(type) {
	case run.Object:
		return one(v, "result", actual, ran.Producers[0])
	case []any:
		if v.Kind == yaml.SequenceNode && len(v.Content) == len(actual) {
			for i, item := range t.List(v) {
				first = cmp.Or(first, one(item, fmt.Sprintf("result[%d]", i), actual[i], ran.Producers[i]))
			}
			return first
		}
	default:
		if v.Absent() {
			return nil
		}
	}
	return differs(v.Node, "result", "result", t.value(v, nil, 0), ran.Output)
}

func (t *trial) judgeMemory() (first *mismatch) {
	if v := t.expect.memory; v.Node != nil && v.Kind == yaml.MappingNode && len(v.Content) == 0 {
		t.Check(v, errors.New("name a memory, or leave the key out"))
	}
	t.eachStore(t.expect.memory, "memory", t.program.Memories, func(memory *check.Store, v yamlfile.Value) {
		actual, _ := t.options.Memory.ReadMemory(memory.Name) // a Scratch cannot fail
		first = cmp.Or(first, t.judgeFields(v, "memory", memory.Name, actual, &memory.Decl.Fields))
	})
	return first
}

// judgeFields compares the fields that v names. Null stands for a field that is not there.
func (t *trial) judgeFields(v yamlfile.Value, what, path string, actual any, fields *syntax.Fields) (first *mismatch) {
	object, _ := actual.(run.Object)
	named := 0
	t.Mapping(v, func(key *yaml.Node, value yamlfile.Value) {
		field := fields.Find(key.Value)
		if named++; field == nil {
			t.FailUnknown(v, key, "field", slices.Collect(fields.Names()))
			return
		}
		var wanted any
		got := object[key.Value]
		declared := typeFor(got, field.Type)
		if !value.Absent() {
			wanted = t.value(value, declared, 0)
		}
		if d := firstDifference(path+"."+key.Value, wanted, got, declared); d != nil && first == nil {
			first = differs(key, what, d.path, d.wanted, d.got)
		}
	})
	if named == 0 && len(fields.List) > 0 {
		t.Check(v, errors.New("name a field that is expected"))
	}
	return first
}

// A difference is a place at which two values are not the same.
type difference struct {
	path        string
	wanted, got any
}

// firstDifference compares the values at a path, and returns nil if they match. A struct may have more
// fields than are wanted; a list or a map may not have more items.
func firstDifference(path string, wanted, got any, t *syntax.Type) (first *difference) {
	switch wanted := wanted.(type) {
	case []any:
		if got, isList := got.([]any); isList && len(got) == len(wanted) {
			for i := range wanted {
				first = cmp.Or(first, firstDifference(fmt.Sprintf("%s[%d]", path, i), wanted[i], got[i], elemOf(t)))
			}
			return first
		}
	case run.Object:
		isStruct, keys := t != nil && t.Base().Kind == syntax.StructType, slices.Sorted(maps.Keys(wanted))
		if got, isObject := got.(run.Object); isObject && (isStruct || slices.Equal(keys, slices.Sorted(maps.Keys(got)))) {
			for _, key := range keys {
				inner := elemOf(t)
				if isStruct {
					inner = t.Base().Fields.TypeOf(key)
				}
				first = cmp.Or(first, firstDifference(path+"."+key, wanted[key], got[key], inner))
			}
			return first
		}
	default:
		if flow.Compare(syntax.Eq, wanted, got) && !differInDigits(wanted, got) {
			return nil
		}
	}
	return &difference{path, wanted, got}
}

// differInDigits tells apart whole numbers that are too long for a float64 to tell apart.
func differInDigits(a, b any) bool {
	x, _ := a.(json.Number)
	y, _ := b.(json.Number)
	n, _ := flow.Number(a)
	return math.Abs(n) >= 1<<53 && x != "" && y != "" && x != y && !strings.ContainsAny(string(x+y), ".eE")
}

func differs(at *yaml.Node, what, path string, wanted, got any) *mismatch {
	// Long values are shown from just before the place where they part.
	a, b := []rune(run.JSON(wanted)), []rune(run.JSON(got))
	from := sharedPrefix(a, b)
	show := func(value any, text []rune) string {
		shown := "`" + strings.ReplaceAll(window(text, from, 60, func(part []rune) string { return string(part) }, "…", "…"), "`", `\u0060`) + "`"
		if list, isList := value.([]any); isList {
			shown += " (" + diag.Plural(len(list), "item") + ")"
		}
		return shown
	}
	name := yamlfile.Quote(path)
	return &mismatch{at, "ends with another " + what, fmt.Sprintf("expected %s: %s\nactual %s:   %s\n", name, show(wanted, a), name, show(got, b))}
}

// showPaths sets the two paths one above the other, with the values that made them part.
func (t *trial) showPaths(wanted []string) string {
	from := len(t.path)
	show := func(path []string) string {
		if len(path) == 0 {
			return "no node"
		}
		return "`" + window(path, from, 12, func(part []string) string { return strings.Join(part, " -> ") }, "… -> ", " -> …") + "`"
	}
	if wanted == nil || slices.Equal(wanted, t.path) {
		return "path: " + show(t.path)
	}
	from = sharedPrefix(wanted, t.path)
	text := "expected path: " + show(wanted) + "\nactual path:   " + show(t.path)
	if reasons := t.reasons[from]; len(reasons) > 0 {
		text += "\nrouted on `" + strings.Join(reasons, "`, `") + "`"
	}
	return text
}

func sharedPrefix[T comparable](a, b []T) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

// window writes the items that are within reach of an index, and marks where it leaves some out.
func window[T any](items []T, index, reach int, write func([]T) string, before, after string) string {
	if index <= reach {
		before = ""
	}
	if index+reach >= len(items) {
		after = ""
	}
	return before + write(items[max(index-reach, 0):min(index+reach, len(items))]) + after
}
