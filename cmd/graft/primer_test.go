package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func readProjectFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(projectRoot, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Agents copy these examples, so each must be clean, formatted and able to run.
func TestPrimerExamples(t *testing.T) {
	primer := readProjectFile(t, "cmd/claude-plugin/skills/graft/SKILL.md")
	examples := regexp.MustCompile("(?s)```graft\n(.*?)```").FindAllStringSubmatch(primer, -1)
	if len(examples) == 0 {
		t.Fatal("the primer has no example")
	}
	t.Chdir(t.TempDir())
	for _, example := range examples {
		if err := os.WriteFile("example.gft", []byte(example[1]), 0o666); err != nil {
			t.Fatal(err)
		}
		for command, want := range map[string]string{"check": "no findings", "test": "1 graph", "fmt": example[1]} {
			if got := outputOf(t, command); !strings.Contains(got, want) || strings.Contains(got, "DRY_RUN_FAILED") {
				t.Errorf("graft %s printed\n%s\nwant %s", command, got, want)
			}
		}
	}
}

func TestInitWritesWhatTheReadmeShows(t *testing.T) {
	readme := readProjectFile(t, "README.md")
	for _, name := range []string{"workflow.yml", "pre-commit.yml"} {
		if text := readProjectFile(t, "cmd/graft/internal/starter/"+name); !strings.Contains(readme, "```yaml\n"+text+"```") {
			t.Errorf("README.md does not show %s:\n%s", name, text)
		}
	}
}
