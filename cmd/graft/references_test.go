package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/graft-lang/graft-action/lint/codes"
	"github.com/graft-lang/graft-action/lint/config"
)

func TestLinksInDocs(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	pages := docs(t)
	for name, text := range pages {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target := name
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(name), match[1])
			}
			if _, err := os.Stat(target); err != nil || match[2] != "" && !slices.Contains(anchors(pages[target]), match[2]) {
				t.Errorf("%s links to %s, which does not exist", name, match[0][1:])
			}
		}
	}
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(page string) (names []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for line := range strings.Lines(page) {
		if heading := strings.TrimLeft(line, "#"); heading != line {
			names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(strings.TrimSpace(heading)), ""), " ", "-"))
		}
	}
	return names
}

func TestWhatDocsNameExists(t *testing.T) {
	path := regexp.MustCompile("`((?:\\.ci|cmd|compiler|docs|lint|report|testdata)/[\\w./*-]*)[` ]")
	command := regexp.MustCompile("`graft ([a-z]+)([^`]*)`")
	flag := regexp.MustCompile(` --([a-z-]+)`)
	root := newRootCommand()
	root.InitDefaultCompletionCmd()
	for name, text := range docs(t) {
		if filepath.Base(name) == "CHANGELOG.md" { // it also names what is gone
			continue
		}
		for _, match := range path.FindAllStringSubmatch(text, -1) {
			if found, _ := filepath.Glob(filepath.Join(projectRoot, match[1])); found == nil {
				t.Errorf("%s names %s, which does not exist", name, match[1])
			}
		}
		for _, match := range command.FindAllStringSubmatch(text, -1) {
			found, _, err := root.Find([]string{match[1]})
			if err != nil {
				t.Errorf("%s: %s: %v", name, match[0], err)
				continue
			}
			for _, used := range flag.FindAllStringSubmatch(match[2], -1) {
				if found.Name() != "hook" && found.Flag(used[1]) == nil {
					t.Errorf("%s: %s has no such flag", name, match[0])
				}
			}
		}
	}
}

func TestProgramsAndSettingsInDocs(t *testing.T) {
	r := newReader(t)
	for name, text := range docs(t) {
		for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
			switch language, text := block[1], block[3]; language {
			case "graft":
				r.repo.Write(map[string]string{"example.gft": text})
				r.run("graft check --fail-on warning")
				r.mustHaveSucceeded()
			case "yaml":
				if err := checkYAML(text); err != nil {
					t.Errorf("%s: %v in:\n%s", name, err, text)
				}
			}
		}
	}
}

// checkYAML tells the kind of a file by its keys. The scripts in .ci try those of other tools.
func checkYAML(text string) error {
	var value any
	err := yaml.Unmarshal([]byte(text), &value)
	keys, isMap := value.(map[string]any)
	switch {
	case err != nil || !isMap:
	case keys["pipelines"] != nil:
		_, err = config.ParseUsage(text)
	case !slices.ContainsFunc([]string{"cases", "graft", "jobs", "repos", "steps"}, func(key string) bool { return keys[key] != nil }):
		_, err = config.Parse(config.FileName, text, codes.LevelRanges())
	}
	return err
}
