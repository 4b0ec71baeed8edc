package config

// Is one configuration looser than another?
//
// Settings differ from file to file, so the two are compared for some files: one that no glob singles
// out, a sample for each glob, and the files that exist, which show what overlapping globs do together.

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/internal/yamlfile"
)

// Looser returns a line for each way in which after is more permissive than before. A line names a setting
// and its new value, and never the old value. level gives the default level of a code.
func Looser(before, after *Config, files []string, level func(diag.Code) diag.Severity) []string {
	lines := looserAtTop(before, after)
	codes := slices.Concat(before.ruleCodes(), after.ruleCodes())
	slices.Sort(codes)
	codes = slices.Compact(codes)
	_, written := after.settings()
	narrowed := "`include` is only " + quoteAll(written["include"])
	looserFor := func(file string) []string {
		if !before.Includes(file) {
			return nil
		} else if after.include != nil && !after.include.match(file) {
			return []string{narrowed}
		}
		found := after.Policy(file).LooserThan(before.Policy(file))
		for _, code := range codes {
			if is := after.Severity(file, code, level(code)); is < before.Severity(file, code, level(code)) {
				found = append(found, yamlfile.Quote("rules."+string(code))+" is "+is.String())
			}
		}
		return found
	}

	everywhere, told := looserFor(anyFile), map[string]bool{}
	// told also holds each line without its scope, so that a file does not repeat what a glob has shown.
	add := func(line, scope string) {
		if !told[line+scope] {
			lines, told[line], told[line+scope] = append(lines, line+scope), true, true
		}
	}
	for _, line := range everywhere {
		add(line, "")
	}
	for _, g := range slices.Concat(before.globs(), after.globs()) {
		for _, line := range looserFor(g.sample) {
			if line == narrowed {
				add(line, "")
			} else if !slices.Contains(everywhere, line) {
				add(line, " for "+yamlfile.Quote(cmp.Or(g.pattern, g.prefix)))
			}
		}
	}
	for _, file := range files {
		for _, line := range looserFor(file) {
			if !told[line] {
				add(line, " where globs overlap")
			}
		}
	}
	return lines
}

func (c *Config) ruleCodes() []diag.Code {
	codes := slices.Collect(maps.Keys(c.everywhere.rules))
	for i := range c.overrides {
		codes = slices.AppendSeq(codes, maps.Keys(c.overrides[i].rules))
	}
	return codes
}

// looserAtTop compares the settings that are the same for all files.
func looserAtTop(before, after *Config) (lines []string) {
	if slices.ContainsFunc([]diag.Severity{diag.Warning, diag.Error}, func(s diag.Severity) bool { return before.FailOn.Fails(s) && !after.FailOn.Fails(s) }) {
		lines = append(lines, "`fail-on` is "+after.FailOn.String())
	}
	if len(before.Approvers) > 0 && len(after.Approvers) == 0 {
		lines = append(lines, "`approvers` is gone")
	}
	for _, login := range after.Approvers {
		if len(before.Approvers) > 0 && !slices.ContainsFunc(before.Approvers, func(had string) bool { return strings.EqualFold(had, login) }) {
			lines = append(lines, "`approvers` gains "+yamlfile.Quote(login))
		}
	}
	for _, model := range slices.Sorted(maps.Keys(after.Prices)) {
		// Whatever a model's first price is, it lets the model past the gates on cost.
		if was, priced := before.Prices[model]; !priced || after.Prices[model].Undercuts(was) {
			lines = append(lines, yamlfile.Quote("models."+model)+" costs "+after.Prices[model].String())
		}
	}
	for _, model := range slices.Sorted(maps.Keys(before.Prices)) {
		if _, priced := after.Prices[model]; !priced {
			lines = append(lines, yamlfile.Quote("models."+model)+" is gone")
		}
	}
	for _, tool := range slices.Sorted(maps.Keys(after.Tools)) {
		for _, command := range after.Tools[tool] {
			if !slices.Contains(before.Tools[tool], command) {
				lines = append(lines, yamlfile.Quote("tools."+tool)+" gains `"+command+"`") // in full, since an approval covers just this text
			}
		}
	}
	return lines
}

// LooserThan describes each way in which p lets through what other does not.
func (p Policy) LooserThan(other Policy) (lines []string) {
	switch {
	case !other.Included:
		return nil
	case !p.Included:
		return []string{"nothing is checked"}
	}
	compare := func(key string, was, is threshold) {
		switch {
		case !was.IsSet():
		case !is.IsSet():
			lines = append(lines, yamlfile.Quote(key)+" is gone")
		case is.amount > was.amount || is.percent != was.percent && is.amount > 0: // 10% and 5k each pass something that the other fails
			lines = append(lines, yamlfile.Quote(key)+" is "+is.text)
		}
	}
	compare("budget.max-increase", other.MaxIncrease.threshold, p.MaxIncrease.threshold)
	compare("budget.max-cost-increase", other.MaxCostIncrease.threshold, p.MaxCostIncrease.threshold)
	compare("budget.max-monthly-increase", other.MaxMonthlyIncrease.threshold, p.MaxMonthlyIncrease.threshold)
	if other.HasThreshold() && p.allowance.amount > other.allowance.amount {
		lines = append(lines, "`budget.allowance` is "+p.allowance.text)
	}
	compare("limits.budget", other.Limits.Budget.threshold, p.Limits.Budget.threshold)
	compare("limits.cost", other.Limits.Cost.threshold, p.Limits.Cost.threshold)
	return slices.Concat(lines, p.Limits.Models.gains("limits.models", other.Limits.Models), p.Limits.Tools.gains("limits.tools", other.Limits.Tools))
}

func (a *Allowed) gains(key string, before *Allowed) (lines []string) {
	switch {
	case before == nil:
		return nil
	case a == nil:
		return []string{yamlfile.Quote(key) + " is gone"}
	}
	for _, name := range a.names {
		if !before.Has(name) {
			lines = append(lines, yamlfile.Quote(key)+" gains "+yamlfile.Quote(name))
		}
	}
	return lines
}
