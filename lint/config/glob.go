package config

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/internal/yamlfile"
)

const (
	wildcards = `*?[{\`
	// maxAlternatives bounds what a glob's braces expand to, since matching tries each in turn.
	maxAlternatives = 1000
)

// A glob is a doublestar pattern. One with no wildcard names a file, or a folder with all below it.
type glob struct {
	prefix  string // the text before the first wildcard, which settles most files at once
	pattern string // empty without a wildcard
	sample  string // a typical name that it matches; see sampleOf
}

type globs []glob

func parseGlob(text string) (glob, error) {
	pattern := strings.TrimPrefix(strings.TrimPrefix(text, "./"), "/")
	if text != "" && (pattern == "" || pattern == ".") {
		pattern = "**"
	} else if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	if problem := globProblem(pattern); problem != "" {
		return glob{}, fmt.Errorf("the glob %s %s", yamlfile.Quote(text), problem)
	}
	if first := strings.IndexAny(pattern, wildcards); first >= 0 {
		return glob{prefix: strings.TrimSuffix(pattern[:first], "/"), pattern: pattern, sample: sampleOf(pattern)}, nil
	}
	return glob{prefix: pattern, sample: sampleOf(pattern)}, nil
}

// anyFile is the sample of `**`.
const anyFile = "**/*" + load.Extension

// sampleOf returns a file name that stands for all that a pattern matches. It keeps the wildcards as
// literal characters, so only a glob that is at least as wide matches the sample too.
func sampleOf(pattern string) string {
	switch {
	case strings.HasSuffix(pattern, load.Extension):
		return pattern
	case strings.HasSuffix(pattern, "*") && !strings.HasSuffix(pattern, "**"):
		return pattern + load.Extension
	}
	return path.Join(strings.TrimSuffix(pattern, "**"), anyFile)
}

func globProblem(pattern string) string {
	alternatives := 1.0
	for group := range strings.SplitSeq(pattern, "{") {
		alternatives *= float64(strings.Count(group, ",") + 1)
	}
	switch {
	case pattern == "":
		return "is empty"
	case pattern[0] == '!':
		return "starts with `!`, but globs cannot be negated; list what to leave out under `exclude`"
	case strings.Contains(strings.NewReplacer(`\[`, "", `\]`, "", `\{`, "", `\}`, "").Replace(pattern), `\`):
		return "has a backslash; did you mean " + yamlfile.Quote(strings.ReplaceAll(pattern, `\`, "/")) + "?"
	case slices.Contains(strings.Split(pattern, "/"), ".."):
		return "has `..`, but globs start at the repository's root"
	case !doublestar.ValidatePattern(pattern):
		return "has a bracket or brace that is empty or not closed"
	case alternatives > maxAlternatives:
		return "has too many alternatives; split it up"
	}
	return ""
}

func (g glob) match(file string) bool {
	rest, ok := strings.CutPrefix(file, g.prefix)
	if g.pattern == "" {
		return ok && (rest == "" || rest[0] == '/')
	}
	return ok && (file == g.sample || doublestar.MatchUnvalidated(g.pattern, file))
}

func (gs globs) match(file string) bool {
	return slices.ContainsFunc(gs, func(g glob) bool { return g.match(file) })
}

func (c *Config) globs() globs {
	all := slices.Concat(c.include, c.exclude)
	for i := range c.overrides {
		all = append(all, c.overrides[i].paths...)
	}
	return all
}

// GlobsMeantFor returns the globs that match none of some files, but would if they started at a folder.
func (c *Config) GlobsMeantFor(folder string, files []string) (texts []string) {
	for _, g := range c.globs() {
		matchesBelow := func(file string) bool {
			rest, below := strings.CutPrefix(file, folder+"/")
			return below && g.match(rest)
		}
		if text := cmp.Or(g.pattern, g.prefix); !slices.ContainsFunc(files, g.match) && slices.ContainsFunc(files, matchesBelow) && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}
