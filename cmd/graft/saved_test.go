package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/graft-lang/graft-action/lint/git/gittest"
)

// A saving is one way in which an editor and its user put text on disk.
type saving struct {
	folder   string
	encoding encoding.Encoding
	lineEnd  string
}

func TestFilesGiveTheSameResultsHoweverTheyAreSaved(t *testing.T) {
	want := saving{"plain", unicode.UTF8, "\n"}.results(t)
	for _, sign := range []string{"Checked 6 files", `"title":"Crème brûlée"`} {
		if !strings.Contains(want, sign) {
			t.Fatalf("no %q in:\n%s", sign, want)
		}
	}
	for name, saved := range map[string]saving{
		"byte order mark":    {"plain", unicode.UTF8BOM, "\n"},
		"CRLF":               {"plain", unicode.UTF8, "\r\n"},
		"UTF-16LE":           {"plain", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "\r\n"},
		"UTF-16BE":           {"plain", unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "\n"},
		"accents and spaces": {"mes données", unicode.UTF8, "\n"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := saved.results(t); got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

// results saves the examples, a configuration and an input, and returns what the commands print.
func (s saving) results(t *testing.T) string {
	repo := gittest.New(t)
	root := repo.Root
	if err := os.CopyFS(filepath.Join(root, s.folder), os.DirFS("../../testdata/examples")); err != nil {
		t.Fatal(err)
	}
	save := func(name, text string) {
		text, err := s.encoding.NewEncoder().String(strings.ReplaceAll(text, "\n", s.lineEnd))
		if err == nil {
			err = os.WriteFile(filepath.Join(root, name), []byte(text), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	examples, err := os.ReadDir(filepath.Join(root, s.folder))
	if err != nil {
		t.Fatal(err)
	}
	for _, example := range examples {
		name := s.folder + "/" + example.Name()
		text, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			t.Fatal(err)
		}
		save(name, string(text))
	}
	hello, input := s.folder+"/hello.gft", s.folder+"/input.json"
	save(input, "{\n  \"title\": \"Crème brûlée\",\n  \"audience\": \"cooks\"\n}\n")
	// Only the configuration keeps the broken file from failing the commands.
	save(s.folder+"/cassé.gft", "node {\n")
	save(".graft.yml", "exclude:\n  - "+s.folder+"/cassé.gft\n")
	repo.Git("add", ".")

	var results strings.Builder
	for _, command := range [][]string{
		{"check"},
		{"check", "--staged", "--format", "json"},
		{"fmt", "--check"},
		{"test"},
		{"visualize", hello},
		{"run", hello, "--dry-run", "--verbose", "--input", input},
		{"compile", hello},
		{"compile", "--check"},
	} {
		cmd := exec.Command("graft", command...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = root, &results, &results
		if err := cmd.Run(); err != nil {
			t.Fatalf("%q: %v\n%s", command, err, &results)
		}
	}
	// The folder's name also sets the width of a column.
	return regexp.MustCompile(` +`).ReplaceAllString(strings.ReplaceAll(results.String(), s.folder+"/", ""), " ")
}
