package codes

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/lint/config"
)

func TestCatalogueHasEachOfTheCompilersCodesOnce(t *testing.T) {
	source, err := os.ReadFile("../../compiler/diag/codes.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile(`Code = "(\w+)"`).FindAllStringSubmatch(string(source), -1) {
		if Lookup(diag.Code(match[1])) == nil {
			t.Errorf("%s has no entry", match[1])
		}
	}
	if names := Names(); len(slices.Compact(slices.Sorted(slices.Values(names)))) != len(names) {
		t.Errorf("a code has two entries: %v", names)
	}
}

func TestOnlyTheCompilersErrorsAreFixed(t *testing.T) {
	for code, want := range map[diag.Code]config.LevelRange{
		diag.ScopeUndefinedRef: config.AlwaysError,
		diag.TypeExprMismatch:  config.WarningsOnly,
		diag.BudgetExceeded:    config.Adjustable,
		DryRunFailed:           config.Adjustable,
		RunsTwice:              config.Adjustable,
	} {
		if got := LevelRanges()[code]; got != want {
			t.Errorf("%s has levelRange %d, want %d", code, got, want)
		}
	}
}

// The page is written by hand down to this line, and generated from there on.
const generatedFrom = "<!-- The rest is generated from the catalogue: go test ./lint/codes -run TestDocs -update -->\n"

func TestDocsAreCurrent(t *testing.T) {
	const path = "../../docs/rules.md"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	introduction, _, _ := strings.Cut(string(page), generatedFrom)
	gfttest.Golden(t, path, introduction+generatedFrom+reference())
}

func reference() string {
	var page strings.Builder
	page.WriteString("\n## All codes\n\n| Code | Level | Meaning |\n|---|---|---|\n")
	for _, e := range Catalogue() {
		fmt.Fprintf(&page, "| [`%s`](#%s) | %s | %s |\n", e.Code, strings.ToLower(string(e.Code)), e.Severity, e.Summary)
	}
	fmt.Fprintf(&page, "\n### Shared declarations\n\n```%s\n```\n", strings.Join(shared, ""))
	for _, e := range Catalogue() {
		level := e.Handling()
		if e.Command == "" && !e.alsoWarns { // the page's introduction says which levels can be changed
			level = "Level: " + e.Severity.String() + "."
		}
		fmt.Fprintf(&page, "\n### %s\n\n%s %s\n\n%s\n", e.Code, e.Summary, e.Why, level)
		if e.Config != "" {
			fmt.Fprintf(&page, "\nWith `%s`:\n", e.Config)
		}
		if e.Cases != "" {
			fmt.Fprintf(&page, "\n`%s`:\n\n%s\n`main.gft`:\n", CasesName, asDiff(e.Cases))
		}
		if e.Library != "" {
			fmt.Fprintf(&page, "\n`%s`:\n\n%s\n`main.gft`:\n", LibraryName, asDiff(e.Library))
		}
		page.WriteString("\n" + asDiff(abridged(e.Example)))
	}
	return page.String()
}

// shared are the declarations that the page shows once, and not in each example.
var shared = []string{task, writer, editor, planner, worker}

// abridged puts the names of an example's shared declarations in place of their text.
func abridged(example Example) Example {
	text := string(example) + "\n"
	var names []string
	for _, declaration := range shared {
		if before, after, found := strings.Cut(text, declaration+"\n"); found {
			name, _, _ := strings.Cut(strings.Fields(declaration)[1], "(")
			text, names = before+"\n"+after, append(names, name)
		}
	}
	if len(names) < 2 { // too little to send the reader elsewhere for
		return example
	}
	return Example("\n// with " + strings.Join(names, ", ") + strings.TrimSuffix(text, "\n"))
}

func asDiff(example Example) string {
	lines := strings.Split(strings.TrimPrefix(string(example), "\n"), "\n")
	for i, line := range lines {
		if line[0] != '-' && line[0] != '+' {
			lines[i] = " " + line
		}
	}
	return "```diff\n" + strings.Join(lines, "\n") + "\n```\n"
}
