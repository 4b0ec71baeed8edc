package main

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/lint/codes"
)

// Each bad example gives its code through the command that reports it, and each good one is clean.
func TestExamplesInTheCatalogue(t *testing.T) {
	pattern := regexp.MustCompile(`\b(` + strings.Join(codes.Names(), "|") + `)\b`)
	for _, entry := range codes.Catalogue() {
		t.Run(string(entry.Code), func(t *testing.T) {
			t.Chdir(t.TempDir())
			command, sign := cmp.Or(entry.Command, "check")+" main.gft", string(entry.Code)
			if entry.Code == codes.HarnessStale {
				sign = "stale:"
				saveExample(t, entry, codes.Example.Good)
				outputOf(t, "compile main.gft")
			}

			saveExample(t, entry, codes.Example.Bad)
			if output := outputOf(t, command); !strings.Contains(output, sign) {
				t.Errorf("the bad example does not give its code:\n%s", output)
			}
			saveExample(t, entry, codes.Example.Good)
			if output := outputOf(t, command) + outputOf(t, "check"); pattern.MatchString(output) || strings.Contains(output, sign) {
				t.Errorf("the good example is not clean:\n%s", output)
			}
		})
	}
}

func saveExample(t *testing.T, entry *codes.Entry, version func(codes.Example) string) {
	t.Helper()
	for name, example := range map[string]codes.Example{"main.gft": entry.Example, codes.LibraryName: entry.Library, codes.CasesName: entry.Cases, ".graft.yml": codes.Example(entry.Config)} {
		if example == "" {
			continue
		}
		if err := os.WriteFile(name, []byte(version(example)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func outputOf(t *testing.T, command string) string {
	t.Helper()
	var output bytes.Buffer
	root := newRootCommand()
	root.SetArgs(strings.Fields(command))
	root.SetOut(&output)
	root.SetErr(&output)
	if err := root.Execute(); err != nil && !errors.Is(err, errFindings) {
		t.Fatalf("graft %s: %v", command, err)
	}
	return output.String()
}
