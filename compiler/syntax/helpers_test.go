package syntax_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

func parse(text string) *syntax.File { return syntax.Parse(&diag.File{Name: "main.gft", Text: text}) }

func mustParse(t gfttest.TB, text string) *syntax.File {
	t.Helper()
	file := parse(text)
	if file.Diagnostics.HasErrors() {
		t.Fatalf("%s\n%s", gfttest.Describe(file.Diagnostics), text)
	}
	return file
}

// tree writes the declarations of f on one line, without positions or zero values.
func tree(f *syntax.File) string {
	declarations := *f
	declarations.Source, declarations.Comments, declarations.Diagnostics = nil, nil, nil
	return dump(reflect.ValueOf(declarations))
}

func dump(v reflect.Value) string {
	switch x := v.Interface().(type) {
	case diag.Span:
		return ""
	case syntax.Ident:
		return x.Name
	case syntax.Count:
		return dump(reflect.ValueOf(x.Value))
	case syntax.Field:
		return strings.TrimPrefix(x.Doc+"/", "/") + x.Name.Name + ":" + x.Type.String() + docsIn(x.Type)
	case syntax.Fields:
		return dump(reflect.ValueOf(x.List))
	case syntax.Expr:
		return dumpExpr(&x)
	case syntax.Value:
		return x.String()
	case syntax.Condition:
		return x.String()
	case syntax.Transform:
		return x.String()
	}
	var parts []string
	switch {
	case v.IsZero():
		return ""
	case v.Kind() == reflect.Pointer:
		return dump(v.Elem())
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, dump(v.Index(i)))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			if part := dump(v.Field(i)); part != "" && part != "{}" {
				parts = append(parts, v.Type().Field(i).Name+"="+part)
			}
		}
		return "{" + strings.Join(parts, " ") + "}"
	}
	return fmt.Sprint(v.Interface())
}

func docsIn(t *syntax.Type) string {
	if t == nil {
		return ""
	}
	docs := docsIn(t.Key) + docsIn(t.Elem)
	for _, field := range t.Fields.List {
		if field.Doc != "" {
			docs += "/" + field.Name.Name + ":" + field.Doc
		}
		docs += docsIn(field.Type)
	}
	return docs
}

func dumpExpr(e *syntax.Expr) string {
	var parts, path []string
	for i := range e.Operands {
		if i > 0 && e.Kind == syntax.BinaryExpr {
			parts = append(parts, e.Ops[i-1].Op.String())
		}
		parts = append(parts, dumpExpr(&e.Operands[i]))
	}
	for _, id := range e.Path {
		path = append(path, id.Name)
	}
	head := strings.Join(path, ".")
	switch e.Kind {
	case syntax.LiteralExpr:
		return e.Value.String()
	case syntax.RefExpr:
		return head
	case syntax.UnaryExpr:
		head = e.Ops[0].Op.String()
	case syntax.TemplateExpr:
		head = "template"
	case syntax.ParenExpr:
		head = "paren"
	case syntax.IfExpr:
		head = "if"
	}
	return head + "(" + strings.Join(parts, " ") + ")"
}

func glob(t testing.TB, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s (%v)", pattern, err)
	}
	return paths
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func examples(t testing.TB) []string {
	var texts []string
	for _, path := range glob(t, "../../testdata/examples/*.gft") {
		texts = append(texts, readFile(t, path))
	}
	return texts
}

// samples returns the examples and the files of all fixtures.
func samples(t testing.TB) []string {
	texts := examples(t)
	for _, path := range glob(t, "testdata/*/*.txtar") {
		for _, file := range txtar.Parse([]byte(readFile(t, path))).Files {
			texts = append(texts, string(file.Data))
		}
	}
	return texts
}
