package config_test

import (
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/config"
)

func TestLooser(t *testing.T) {
	const tight, lab = "budget: {max-increase: 10%}\n", "- {paths: [lab], budget: {max-increase: 90%}}\n"
	const drafts = "- {paths: ['**/draft_*.gft'], budget: {max-increase: 5%}}\n"
	for _, test := range []struct{ before, after, want string }{
		{tight, "budget: {max-increase: 5%}", ""},
		{tight, "budget: {max-increase: 10.0%}", ""},
		{tight, "budget: {max-increase: 11%}", "`budget.max-increase` is 11%"},
		{tight, "budget: {max-increase: 5}", "`budget.max-increase` is 5"},
		{tight, "budget: {max-increase: 0}", ""},
		{tight, "", "`budget.max-increase` is gone"},
		{tight, "budget: {max-increase: 10%, allowance: 1k}", "`budget.allowance` is 1k"},
		{"", "budget: {max-increase: 900%, allowance: 9k}\nlimits: {cost: 9}", ""},
		{"limits: {budget: 9k, cost: $1}", "limits: {budget: 9001}", "`limits.budget` is 9001; `limits.cost` is gone"},
		{"limits: {models: [a, b], tools: []}", "limits: {models: [b, c]}", "`limits.models` gains `c`; `limits.tools` is gone"},
		{tight, tight + "overrides:\n" + lab, "`budget.max-increase` is 90% for `lab`"},
		{tight + "overrides:\n" + lab, tight, ""},
		{"overrides:\n" + lab, "", "`budget.max-increase` is gone for `lab`"},
		{"overrides:\n" + lab + drafts, "overrides:\n" + drafts + lab, "`budget.max-increase` is 90% where globs overlap"},
		{"", "exclude: ['{x,y}/**', later]", "nothing is checked for `{x,y}/**`; nothing is checked for `later`"},
		{"exclude: [old]", "exclude: ['old/**', old/a.gft]", ""},
		{"exclude: [old/a]", "exclude: [old]", "nothing is checked for `old`"},
		{"exclude: [old]", "", ""},
		{"", "include: ['**/*.gft']", ""},
		{"", "include: [lab]", "`include` is only `lab`"},
		{"include: [lab, prod]", "include: [lab]", "`include` is only `lab`"},
		{"include: [lab]", "include: [lab, prod]", ""},
		{"fail-on: warning", "", "`fail-on` is error"},
		{"", "fail-on: never", "`fail-on` is never"},
		{"", "rules: {UNUSED_IMPORT: warning}", ""},
		{"rules: {UNUSED_IMPORT: error}", "", "`rules.UNUSED_IMPORT` is warning"},
		{"", "overrides: [{paths: [lab], rules: {UNUSED_IMPORT: off}}]", "`rules.UNUSED_IMPORT` is off for `lab`"},
		{"approvers: [one, two]", "approvers: [ONE]", ""},
		{"approvers: [one]", "approvers: [one, two]", "`approvers` gains `two`"},
		{"", "models: {sonnet: {input: 9, output: 90}}", ""},
		{"", "models: {sonnet: {input: 9, output: 0.5}}", "`models.sonnet` costs $9 in and $0.5 out"},
		{"", "models: {haiku: {input: 0.1, output: 0.5}}", "`models.haiku` costs $0.1 in and $0.5 out"},
		{"models: {mine: {input: 1, output: 1}}", "", "`models.mine` is gone"},
		{"tools: {lint: [make vet]}", "tools: {lint: [make vet, make]}", "`tools.lint` gains `make`"},
	} {
		got := config.Looser(parse(t, test.before), parse(t, test.after), []string{"a.gft", "lab/draft_1.gft"}, func(diag.Code) diag.Severity { return diag.Warning })
		if strings.Join(got, "; ") != test.want {
			t.Errorf("from %q to %q: got %q, want %q", test.before, test.after, got, test.want)
		}
	}
}
