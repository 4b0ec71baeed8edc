package config

import (
	"fmt"
	"strings"
)

// A setting is one value as the file gives it. A list is several with one path.
type setting struct{ path, text string }

// Changes describes how two configurations differ, a line for each setting. Comments, layout and
// the order of keys make no difference.
func Changes(before, after *Config) []string {
	oldPaths, oldValues := before.settings()
	newPaths, newValues := after.settings()
	var lines []string
	for _, path := range newPaths {
		was, is := strings.Join(oldValues[path], ", "), strings.Join(newValues[path], ", ")
		if was == "" {
			lines = append(lines, fmt.Sprintf("%s set to %s", quote(path), is))
		} else if was != is {
			lines = append(lines, fmt.Sprintf("%s %s → %s", quote(path), was, is))
		}
	}
	for _, path := range oldPaths {
		if newValues[path] == nil {
			lines = append(lines, fmt.Sprintf("%s removed (was %s)", quote(path), strings.Join(oldValues[path], ", ")))
		}
	}
	return lines
}

// settings returns the paths that are set, in the file's order, and the quoted values of each.
func (c *Config) settings() (paths []string, values map[string][]string) {
	values = map[string][]string{}
	for _, s := range c.written {
		if values[s.path] == nil {
			paths = append(paths, s.path)
		}
		values[s.path] = append(values[s.path], quote(s.text))
	}
	return paths, values
}
