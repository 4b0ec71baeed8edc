package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/internal/yamlfile"
)

// A setting is one value as the file gives it. A list is several with one path.
type setting struct{ path, text string }

// Changes describes how two versions of the configuration file called name differ, a line for each
// setting. Comments, layout and the order of keys make no difference.
func Changes(name string, before, after *Config) []string {
	oldPaths, oldValues := before.settings()
	newPaths, newValues := after.settings()
	var lines []string
	add := func(path, format string, args ...any) {
		lines = append(lines, yamlfile.Quote(path)+" "+fmt.Sprintf(format, args...)+" in "+yamlfile.Quote(name))
	}
	for _, path := range newPaths {
		if was, is := oldValues[path], newValues[path]; was == nil {
			add(path, "set to %s", quoteAll(is))
		} else if !slices.Equal(was, is) {
			add(path, "%s → %s", quoteAll(was), quoteAll(is))
		}
	}
	for _, path := range oldPaths {
		if newValues[path] == nil {
			add(path, "removed (was %s)", quoteAll(oldValues[path]))
		}
	}
	return lines
}

// settings returns the paths that are set, in the file's order, and the values of each.
func (c *Config) settings() (paths []string, values map[string][]string) {
	values = map[string][]string{}
	for _, s := range c.written {
		if values[s.path] == nil {
			paths = append(paths, s.path)
		}
		values[s.path] = append(values[s.path], s.text)
	}
	return paths, values
}

func quoteAll(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = yamlfile.Quote(text)
	}
	return strings.Join(quoted, ", ")
}

// UsageChanges describes how two versions of the usage file differ, a line for each entry. effects says,
// for any entries, what the edit does to the pipeline's figures.
func UsageChanges(before, after Usage, effects map[string]string) (lines []string) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		var change string
		switch was, is := before[name], after[name]; {
		case was.Same(is):
			continue
		case was == nil:
			change = "added, with " + is.runs()
		case is == nil:
			change = "removed (had " + was.runs() + ")"
		case was.runs() != is.runs():
			change = "went from " + was.runs() + " to " + is.runs()
		default:
			change = "has new measurements"
		}
		lines = append(lines, strings.TrimSuffix("`"+name+"` "+change+" in `"+UsageFileName+"`: "+effects[name], ": "))
	}
	return lines
}

// Same reports whether two entries, which may be nil, say the same.
func (p *Pipeline) Same(other *Pipeline) bool {
	if p == nil || other == nil {
		return p == other
	}
	moved := *other
	moved.Line = p.Line
	return reflect.DeepEqual(*p, moved)
}

func (p *Pipeline) runs() string {
	if p.RunsPerMonth == nil {
		return "no run count"
	} else if whole := int64(*p.RunsPerMonth); float64(whole) == *p.RunsPerMonth {
		return diag.Plural(whole, "run") + " a month"
	}
	return strconv.FormatFloat(*p.RunsPerMonth, 'f', -1, 64) + " runs a month"
}
