package gfttest

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/graft-lang/graft-action/compiler/diag"
)

// Fixtures runs every .gft file in the txtar archives that match pattern, each as a subtest.
// findings is given all the files of the archive, and what it returns must be as Expect says.
func Fixtures(t *testing.T, pattern string, findings func(t *testing.T, files map[string]string, name string) diag.List) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no fixtures match %s (%v)", pattern, err)
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files := map[string]string{}
		for _, file := range archive.Files {
			files[file.Name] = string(file.Data)
		}
		for _, file := range archive.Files {
			if strings.HasSuffix(file.Name, ".gft") {
				t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar")+"/"+file.Name, func(t *testing.T) {
					Expect(t, files[file.Name], findings(t, files, file.Name))
				})
			}
		}
	}
}

var wantPattern = regexp.MustCompile(`([A-Z][A-Z_]+)(?: «(.*?)»)?(?: "(.*?)")?(?: |$)`)

// Expect compares findings with the comments of their source text. A comment
//
//	// want CODE «token» "words" CODE …
//
// lists all the findings that start on its line. The token is the finding's exact text, and the
// words are part of its message or help; both are optional. Missing and surplus findings fail.
func Expect(t *testing.T, source string, got diag.List) {
	t.Helper()
	surplus := slices.Clone(got)
	for i, line := range strings.Split(source, "\n") {
		_, wants, _ := strings.Cut(line, "// want ")
		for _, want := range wantPattern.FindAllStringSubmatch(wants, -1) {
			code, token, words := diag.Code(want[1]), want[2], want[3]
			found := slices.IndexFunc(surplus, func(d *diag.Diagnostic) bool {
				return d.Code == code && d.File.Line(d.Start) == i+1 &&
					(token == "" || d.File.Slice(d.Span) == token) && strings.Contains(d.Message+"\n"+d.Help, words)
			})
			if found < 0 {
				t.Errorf("line %d: missing %s", i+1, want[0])
				continue
			}
			surplus = slices.Delete(surplus, found, found+1)
		}
	}
	if len(surplus) > 0 {
		t.Errorf("unexpected findings:\n%s", Describe(surplus))
	}
}

// Describe lists findings for a test's failure message.
func Describe(findings diag.List) string {
	var text strings.Builder
	for _, d := range findings {
		fmt.Fprintf(&text, "%s:%d: %s «%s» %s; %s\n", d.File.Name, d.File.Line(d.Start), d.Code, d.File.Slice(d.Span), d.Message, d.Help)
	}
	return text.String()
}
