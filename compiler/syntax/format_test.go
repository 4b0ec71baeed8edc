package syntax_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

func TestFormat(t *testing.T) {
	for _, path := range glob(t, "testdata/format/*.txtar") {
		files := txtar.Parse([]byte(readFile(t, path))).Files
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			in, want := strings.ReplaceAll(string(files[0].Data), "\n", lineEnd), strings.ReplaceAll(string(files[1].Data), "\n", lineEnd)
			if diff := cmp.Diff(want, roundTrip(t, in)); diff != "" {
				t.Fatalf("%s with %q (-want +got):\n%s", path, lineEnd, diff)
			}
		}
	}
}

func TestFormatLeavesAlone(t *testing.T) {
	for _, text := range append(examples(t), "", "// only this\n", "node   (broken") {
		if diff := cmp.Diff(text, syntax.Format(parse(text))); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

// roundTrip formats text, and checks all that formatting promises to keep.
func roundTrip(t gfttest.TB, text string) string {
	t.Helper()
	before := mustParse(t, text)
	formatted := syntax.Format(before)
	after := mustParse(t, formatted)
	if diff := cmp.Diff(formatted, syntax.Format(after)); diff != "" {
		t.Fatalf("formatting again changes the text:\n%s\n%s", diff, text)
	}
	if tree(before) != tree(after) {
		t.Fatalf("the tree changed:\n%s\n%s", cmp.Diff(tree(before), tree(after)), text)
	}
	if diff := cmp.Diff(comments(before), comments(after)); diff != "" {
		t.Fatalf("the comments changed:\n%s\n%s", diff, formatted)
	}
	if portability(after) > portability(before) {
		t.Fatalf("less portable:\n%s", gfttest.Describe(after.Diagnostics))
	}
	return formatted
}

// comments returns f's comments, sorted because they move with a node's clauses.
func comments(f *syntax.File) []string {
	var texts []string
	for _, span := range f.Comments {
		texts = append(texts, strings.TrimRight(f.Source.Slice(span), " \t"))
	}
	slices.Sort(texts)
	return texts
}

var tokenPattern = regexp.MustCompile(`"(?:[^"$]|\$\{[^}]*\}|\$)*"|\d+\.\d+|\w+|->|\.\.|[=!<>]=|&&|\|\||\?\?|\S`)

// scatter puts random white space and comments between the tokens of text, which has no comments.
func scatter(t *rapid.T, text string) string {
	fillers := []string{"\n", "\n\n\n", "\t", " /* # */ ", " // #\n", "\n// #\n", "\n\n/* #\n */ ", "\n/* # */\n\n", " // graft:ignore X#\n", "\n// graft:ignore X#\n",
		"\n/// #\n", "\n/// #\n\n", " /// #\n"}
	tokens := tokenPattern.FindAllString(text, -1)
	for i := range rapid.IntRange(0, 60).Draw(t, "fillers") {
		filler := strings.ReplaceAll(rapid.SampledFrom(fillers).Draw(t, "filler"), "#", fmt.Sprint(i))
		tokens[rapid.IntRange(0, len(tokens)-1).Draw(t, "after")] += filler
	}
	return strings.Join(tokens, " ")
}

func figures(t gfttest.TB, text string) (lines []string) {
	for _, graph := range gfttest.Estimate(gfttest.Program(t, text), nil).Graphs {
		lines = append(lines, fmt.Sprint(graph.Best, graph.Worst))
	}
	return lines
}

func TestFormatKeepsRandomPrograms(t *testing.T) {
	gfttest.Property(t, func(t *rapid.T) {
		text := scatter(t, gfttest.Draw(t, gfttest.Shape{}).String())
		if diff := cmp.Diff(figures(t, text), figures(t, roundTrip(t, text))); diff != "" {
			t.Fatalf("the figures changed:\n%s", diff)
		}
	})
}

func TestFormatKeepsEverySpelling(t *testing.T) {
	var texts []string
	for _, name := range []string{"layout", "release_posts"} {
		texts = append(texts, string(txtar.Parse([]byte(readFile(t, "testdata/format/"+name+".txtar"))).Files[0].Data))
	}
	text := strings.ReplaceAll(strings.Join(texts, ""), ` \${`, "")
	gfttest.Property(t, func(t *rapid.T) { roundTrip(t, scatter(t, text)) })
}

func FuzzFormat(f *testing.F) {
	for _, text := range samples(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !parse(text).Diagnostics.HasErrors() {
			roundTrip(t, text)
		}
	})
}

func portability(f *syntax.File) int {
	return len(slices.DeleteFunc(slices.Clone(f.Diagnostics), func(d *diag.Diagnostic) bool { return d.Code != diag.SyntaxNonportable }))
}
