package action

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github"
	"github.com/graft-lang/graft-action/lint/config"
)

// The values of the input `comment`.
const (
	commentOnChanges = "changes"
	commentAlways    = "always"
	commentNever     = "never"
)

// inputs are those of action.yml, which has the same defaults.
type inputs struct {
	token, paths, dir, config, baseName string
	failOn                              config.FailOn
	limits                              config.Budget
	label                               string
	dryRun, review                      bool
	comment, key                        string
	sarifFile, jsonFile, markdownFile   string
}

// readInputs returns the inputs that it could read, even with an error.
func readInputs(runner github.Runner) (inputs, error) {
	in := inputs{
		token:        runner.Input("github-token", runner.Env("GITHUB_TOKEN")),
		paths:        runner.Input("paths", ""),
		dir:          runner.Input("working-directory", ""),
		config:       runner.Input("config", ""),
		baseName:     runner.Input("base", ""),
		label:        runner.Input("approval-label", "budget-approved"),
		key:          runner.Input("comment-key", ""),
		sarifFile:    runner.Input("sarif-file", ""),
		jsonFile:     runner.Input("json-file", ""),
		markdownFile: runner.Input("markdown-file", ""),
	}
	var problem error
	parse := func(name string, set func(string) error) {
		if err := set(runner.Input(name, "")); err != nil && problem == nil {
			problem = fmt.Errorf("the input `%s`: %w", name, err)
		}
	}
	choose := func(name string, choices ...string) (chosen string) { // the first is the default
		parse(name, func(text string) error {
			if chosen = cmp.Or(strings.ToLower(text), choices[0]); !slices.Contains(choices, chosen) {
				return fmt.Errorf("%q is none of %s", text, strings.Join(choices, ", "))
			}
			return nil
		})
		return chosen
	}
	parse("fail-on", in.failOn.Set)
	parse("max-increase", in.limits.MaxIncrease.Set)
	parse("max-cost-increase", in.limits.MaxCostIncrease.Set)
	parse("max-monthly-increase", in.limits.MaxMonthlyIncrease.Set)
	in.dryRun = choose("dry-run", "true", "false") == "true"
	in.review = choose("review", "true", "false") == "true"
	in.comment = choose("comment", commentOnChanges, commentAlways, commentNever)
	return in, problem
}

// splitPaths returns the paths in an input, one a line. A line that names nothing as it stands may
// hold several, separated by spaces.
func splitPaths(text string, exists func(path string) bool) (paths []string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		words := strings.Fields(line)
		if len(words) > 1 && exists(line) {
			words = []string{line}
		}
		for _, word := range words {
			paths = append(paths, strings.TrimSuffix(word, ","))
		}
	}
	return paths
}
