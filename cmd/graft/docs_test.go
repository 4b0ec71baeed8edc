package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/lint/git/gittest"
)

const projectRoot = "../.."

func docs(t *testing.T) map[string]string {
	t.Helper()
	pages := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		names, _ := filepath.Glob(filepath.Join(projectRoot, pattern))
		for _, name := range names {
			text, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			pages[name] = string(text)
		}
	}
	return pages
}

// What stands between <!-- generated: NAME --> and <!-- end --> is what the tool prints today.
func TestGeneratedPartsOfDocs(t *testing.T) {
	parts := map[string]string{"commands": commandTables(), "prices": priceTable()}
	t.Run("examples", func(t *testing.T) { parts["check"], parts["comment"] = shownOutput(t) })
	t.Run("figures", func(t *testing.T) { parts["figures"] = workedExample(t) })
	marked := regexp.MustCompile(`(?s)<!-- generated: (\w+) -->\n.*?<!-- end -->`)
	seen := 0
	for name, text := range docs(t) {
		current := marked.ReplaceAllStringFunc(text, func(old string) string {
			seen++
			part := marked.FindStringSubmatch(old)[1]
			return "<!-- generated: " + part + " -->\n" + parts[part] + "\n<!-- end -->"
		})
		gfttest.Golden(t, name, current)
	}
	if seen != len(parts) {
		t.Errorf("the docs show %d generated parts, want %d", seen, len(parts))
	}
}

// shownOutput checks the examples, and then raises a limit in their library.
func shownOutput(t *testing.T) (checked, comment string) {
	files := map[string]string{}
	names, _ := filepath.Glob(filepath.Join(projectRoot, "testdata/examples/*.gft"))
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files[filepath.Base(name)] = string(text)
	}
	repo := gittest.New(t)
	repo.Commit(files)
	t.Chdir(repo.Root)
	checked = "```\n$ graft check\n" + outputOf(t, "check") + "```\n"

	repo.Write(map[string]string{"shared.gft": strings.Replace(files["shared.gft"], "HouseStyle(max_tokens: 300)", "HouseStyle(max_tokens: 900)", 1)})
	unfolded, _, _ := strings.Cut(outputOf(t, "diff --format markdown"), "\n<details")
	for line := range strings.Lines(unfolded) {
		comment += strings.TrimSpace("> "+line) + "\n"
	}
	return checked, comment
}

// workedExample checks the program on the page about figures.
func workedExample(t *testing.T) string {
	_, source, _ := strings.Cut(docs(t)[filepath.Join(projectRoot, "docs/figures.md")], "```graft\n")
	source, _, _ = strings.Cut(source, "```")
	repo := gittest.New(t)
	repo.Write(map[string]string{"facts.gft": source})
	t.Chdir(repo.Root)
	tables, _, _ := strings.Cut(outputOf(t, "check facts.gft"), "\nFigures are")
	return "```\n$ graft check facts.gft\n" + tables + "```\n"
}

func commandTables() string {
	var text strings.Builder
	cell := strings.NewReplacer("|", `\|`)
	for _, command := range newRootCommand().Commands() {
		if command.Hidden {
			continue
		}
		fmt.Fprintf(&text, "\n## `graft %s`\n\n%s.\n", command.Use, command.Short)
		if command.HasFlags() {
			text.WriteString("\n| Flag | Meaning |\n|---|---|\n")
		}
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			value, usage := pflag.UnquoteUsage(flag)
			name := strings.TrimSpace("--" + flag.Name + " " + value)
			if flag.Shorthand != "" {
				name = "-" + flag.Shorthand + ", " + name
			}
			if flag.DefValue != "" && flag.DefValue != "false" && flag.DefValue != "[]" {
				usage += " (default: `" + flag.DefValue + "`)"
			}
			if !flag.Hidden {
				fmt.Fprintf(&text, "| `%s` | %s |\n", cell.Replace(name), cell.Replace(usage))
			}
		})
	}
	return text.String()
}

func priceTable() string {
	prices := budget.DefaultPrices()
	table := "| Model | Input | Output |\n|---|--:|--:|\n"
	for _, model := range slices.Sorted(maps.Keys(prices)) {
		price := prices[model]
		table += fmt.Sprintf("| `%s` | %.2f | %.2f |\n", model, price.Input, price.Output)
		if long := price.Long; long != nil {
			table += fmt.Sprintf("| `%s`, in a call with over %s input tokens | %.2f | %.2f |\n", model, price.LongFrom, long.Input, long.Output)
		}
	}
	return table
}
