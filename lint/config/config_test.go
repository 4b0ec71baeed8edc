package config_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/config"
)

var codes = config.Codes{
	diag.ScopeUndefinedRef: config.AlwaysError,
	diag.TypeExprMismatch:  config.WarningsOnly,
	diag.BudgetExceeded:    config.Adjustable,
	"UNUSED_IMPORT":        config.Adjustable,
	"DRY_RUN_FAILED":       config.Adjustable,
}

func parse(t *testing.T, text string) *config.Config {
	t.Helper()
	c, err := config.Parse(config.FileName, text, codes)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestMistakes(t *testing.T) {
	tests := []struct {
		text string
		line int
		want string
	}{
		{"\nexlude: [a]", 2, "unknown key `exlude`; did you mean `exclude`?"},
		{"colour: red", 1, "expected one of include, exclude, fail-on"},
		{"budget:\n  max_increase: 5k", 2, "budget: unknown key `max_increase`; did you mean `max-increase`?"},
		{"fail-on: warnings", 1, "did you mean `warning`?"},
		{"rules:\n  UNUSED_IMPORTS: off", 2, "unknown code `UNUSED_IMPORTS`; did you mean `UNUSED_IMPORT`?"},
		{"rules:\n  unused-import: off", 2, "did you mean `UNUSED_IMPORT`?"},
		{"rules:\n  UNUSED_IMPORT: warn", 2, "did you mean `warning`?"},
		{"rules:\n  UNUSED_IMPORT: false", 2, "expected one of off, note, warning, error"},
		{"rules:\n  UNUSED_IMPORT:", 2, "unknown level"},
		{"rules:\n  SCOPE_UNDEFINED_REF: warning", 2, "cannot be lowered"},
		{"overrides:\n- paths: [a]\n  rules: {SCOPE_UNDEFINED_REF: off}", 3, "cannot be lowered"},
		{"overrides:\n- rules: {UNUSED_IMPORT: off}", 2, "`paths` must list"},
		{"overrides:\n- path: [a]", 2, "did you mean `paths`?"},
		{"rules: [UNUSED_IMPORT]", 1, "expected `key: value` pairs under `rules`"},
		{"approvers: [@one]", 1, "leave out the `@`"},
		{"approvers: []", 1, "name at least one login"},
		{"approvers:\n- one\n- acme/platform", 3, "is a team"},
		{"approvers: one, another", 1, "is not a GitHub login; write a list"},
		{"limits: {budget: 10%}", 1, "is not tokens"},
		{"limits: {budget: 1M}", 1, "did you mean `1000k`?"},
		{"limits:\n  budget: 1,000,000", 2, "did you mean `1000000`?"},
		{"limits: {cost: 1 USD}", 1, "did you mean `1`?"},
		{"limits: {model: [haiku]}", 1, "did you mean `models`?"},
		{"limits: {models: []}", 1, "name at least one model"},
		{"limits:\n  models: haiku, sonnet", 2, "write a list"},
		{"just text", 1, "expected `key: value` pairs"},
		{"exclude:\n- ok\n- 'a/[b'", 3, "the glob `a/[b` has a bracket"},
		{`exclude: ['vendor\**']`, 1, "did you mean `vendor/**`?"},
		{"exclude: ['!keep']", 1, "cannot be negated"},
		{"exclude: ['../x']", 1, "start at the repository's root"},
		{"exclude: ['']", 1, "is empty"},
		{"exclude: ['" + strings.Repeat("{,}", 40) + "']", 1, "too many alternatives"},
		{"\ninclude: [**/*.gft]", 2, "needs quotes"},
		{"budget: {max-increase: 5K}", 1, "did you mean `5k`?"},
		{"budget: {max-increase: 1.5k}", 1, "did you mean `1500`?"},
		{"budget: {max-increase: 10 %}", 1, "did you mean `10%`?"},
		{"budget: {max-increase: '5,000'}", 1, "did you mean `5000`?"},
		{"budget: {max-increase: -5%}", 1, "is not a percentage"},
		{"budget: {max-increase: $5}", 1, "is not a percentage"},
		{"budget: {max-increase: nan%}", 1, "is not a percentage"},
		{"budget: {max-cost-increase: 5k}", 1, "or dollars"},
		{"budget: {max-cost-increase: 0.50$}", 1, "did you mean `$0.50`?"},
		{"budget: {allowance: 5%}", 1, "is not tokens"},
		{"budget: {allowance: [1]}", 1, "expected a single value"},
		{"models:\n  mine: {input: 1}", 2, "needs both"},
		{"models:\n  mine: {input: -1, output: 1}", 2, "is not a price"},
		{"fail-on: error\n\nfail-on: never", 3, "`fail-on` is given twice, first on line 1"},
		{"fail-on: error\n---\nfail-on: never", 2, "second YAML document"},
		{"```yaml\nfail-on: never\n```", 1, "Markdown fence"},
		{"rules:\n\tUNUSED_IMPORT: off", 2, "spaces, not tabs"},
		{"# ours\nfail-on:\u00a0never\nrules: {}", 2, "no-break space"},
		{"budget:\n  max-increase:\u00a010%", 2, "no-break space"},
		{"\n\nrules:\n  UNUSED_IMPORT: off\n BUDGET_EXCEEDED: off\n\n", 5, "not valid YAML"},
		{"fail-on: error\n\nrules: *usual\n", 3, "unknown anchor"},
		{"fail-on: error\nexclude: [a, b\nrules: {}\n", 2, "not valid YAML"},
		{"\n# caf\xe9 noir\n\n", 2, "UTF-8"},
		{"budget: &loop {<<: *loop}", 1, "merges itself"},
		{"overrides: [&o {paths: [" + strings.Repeat("a, ", 2000) + "]}" + strings.Repeat(", *o", 2000) + "]", 1, "aliases are expanded"},
		{"include: " + strings.Repeat("[", 100_000), 1, "not valid YAML"},
		{strings.Repeat("# padding\n", 200_000), 1, "larger than 256 KiB"},
	}
	for _, test := range tests {
		_, err := config.Parse("c.yml", test.text, codes)
		var mistake *config.Error
		if !errors.As(err, &mistake) || !strings.HasPrefix(err.Error(), fmt.Sprintf("c.yml:%d:", test.line)) ||
			!strings.Contains(mistake.Message, test.want) {
			t.Errorf("%.60q: got %v, want line %d and %q", test.text, err, test.line, test.want)
		}
	}
}

func TestEveryMistakeIsNamedOnce(t *testing.T) {
	_, err := config.Parse("c.yml", `exlude: [a]
include:
- ../a
- fine
- '!b'
rules: &rules
  UNUSED_IMPORTS: of
  BUDGET_EXCEEDED: of
overrides:
- path: [a]
- rules: *rules
- budget: {max-increase: 5K, allowance: 5%}
models:
  mine: {inptu: 1, output: 1}
  yours: {input: 1}
fail-on: error
fail-on: never`, codes)
	var mistakes config.Errors
	var lines []int
	errors.As(err, &mistakes)
	for _, mistake := range mistakes {
		lines = append(lines, mistake.Line)
	}
	if fmt.Sprint(lines) != "[1 3 5 7 8 10 12 12 14 15 17]" || !strings.Contains(err.Error(), "`exclude`?\nc.yml:3: ") {
		t.Errorf("got lines %v in\n%v", lines, err)
	}
	_, err = config.Parse("c.yml", "exclude:"+strings.Repeat("\n- ../a", 1000), codes)
	if !errors.As(err, &mistakes) || len(mistakes) != 20 {
		t.Errorf("got %d mistakes", len(mistakes))
	}
}

func TestEmptyFilesAreTheDefault(t *testing.T) {
	for _, text := range []string{"", "\n", "# nothing yet\n", "---\n", "{}", "rules:\nbudget:\ninclude:\n"} {
		c := parse(t, text)
		if c.FailOn != config.FailOnError || !c.Includes("a/b.gft") || c.Policy("a.gft") != (config.Policy{Included: true}) {
			t.Errorf("%q is not the default: %+v", text, c)
		}
	}
}

func TestIncludes(t *testing.T) {
	c := parse(t, `
include: ["flows/**/*.gft", "./*.gft", "{a,b}/x.gft"]
exclude: ["flows/vendor/**", flows/old, flows/tmp/, "**/*_draft.gft"]`)
	for file, want := range map[string]bool{
		"top.gft": true, "flows/a.gft": true, "flows/é d/a.gft": true, "b/x.gft": true, "flows/older/a.gft": true,
		"other/a.gft": false, "flows/vendor/x/a.gft": false, "flows/old/a.gft": false, "flows/tmp/a.gft": false, "a_draft.gft": false,
	} {
		if got := c.Includes(file); got != want {
			t.Errorf("Includes(%q) = %v", file, got)
		}
	}
}

func TestSeverity(t *testing.T) {
	c := parse(t, `
rules: &usual {UNUSED_IMPORT: off, TYPE_EXPR_MISMATCH: note, DRY_RUN_FAILED: warning, SCOPE_UNDEFINED_REF: error}
overrides:
  - {paths: ["prod/**"], rules: {<<: *usual, UNUSED_IMPORT: error, BUDGET_EXCEEDED: error}}
  - {paths: ["prod/beta/**"], rules: {BUDGET_EXCEEDED: note}}`)
	tests := []struct {
		file        string
		code        diag.Code
		found, want diag.Severity
	}{
		{"a.gft", "UNUSED_IMPORT", diag.Warning, diag.Off},
		{"a.gft", diag.BudgetExceeded, diag.Warning, diag.Warning},
		{"a.gft", diag.TypeExprMismatch, diag.Warning, diag.Note},
		{"a.gft", diag.TypeExprMismatch, diag.Error, diag.Error},
		{"a.gft", "DRY_RUN_FAILED", diag.Error, diag.Warning},
		{"prod/a.gft", diag.BudgetExceeded, diag.Warning, diag.Error},
		{"prod/beta/a.gft", diag.BudgetExceeded, diag.Warning, diag.Note},
		{"prod/beta/a.gft", "UNUSED_IMPORT", diag.Warning, diag.Error},
	}
	for _, test := range tests {
		if got := c.Severity(test.file, test.code, test.found); got != test.want {
			t.Errorf("%s in %s, found as %v: got %v, want %v", test.code, test.file, test.found, got, test.want)
		}
	}
}

func TestOverridesReplaceOneThresholdAtATime(t *testing.T) {
	c := parse(t, `
budget: {max-increase: 10%, max-cost-increase: $0.50}
overrides: [{paths: ["lab/**"], budget: {max-increase: 50%}}]`)
	for file, want := range map[string]string{"a.gft": "10% $0.50", "lab/a.gft": "50% $0.50"} {
		if b := c.Policy(file); fmt.Sprint(b.MaxIncrease, b.MaxCostIncrease) != want {
			t.Errorf("%s: got %v, want %s", file, b, want)
		}
	}
}

func TestTokenThresholds(t *testing.T) {
	for settings, limit := range map[string]budget.Tokens{
		"max-increase: 10%":                1100,
		"max-increase: 8.2%":               1082,
		"max-increase: 0":                  1000,
		"max-increase: 5k":                 6000,
		"max-increase: 5000":               6000,
		"max-increase: 10%, allowance: 2k": 3000,
		"max-increase: 5k, allowance: 2k":  6000,
	} {
		b := parse(t, "budget: {"+settings+"}").Policy("a.gft")
		if b.ExceedsTokens(1000, limit) || !b.ExceedsTokens(1000, limit+1) {
			t.Errorf("%s: the limit from 1,000 is not %v", settings, limit)
		}
	}
	if parse(t, "budget: {allowance: 1}").Policy("a.gft").ExceedsTokens(1, 1e9) {
		t.Error("an allowance alone set a threshold")
	}
}

func TestCostThresholds(t *testing.T) {
	const price = 0.00002 // so 1k tokens cost 2 cents
	tests := []struct {
		settings      string
		before, after budget.Dollars
		want          bool
	}{
		{"max-cost-increase: $0.10", 0.30, 0.40, false},
		{"max-cost-increase: $0.10", 0.30, 0.4001, true},
		{"max-cost-increase: 0.10", 0.30, 0.41, true},
		{"max-cost-increase: 25%", 0.04, 0.05, false},
		{"max-cost-increase: 25%", 0.04, 0.0501, true},
		{"max-cost-increase: 25%, allowance: 1k", 0.04, 0.06, false},
		{"max-cost-increase: 25%, allowance: 1k", 0.04, 0.0601, true},
		{"allowance: 1k", 0.04, 9, false},
	}
	for _, test := range tests {
		if parse(t, "budget: {"+test.settings+"}").Policy("a.gft").ExceedsCost(test.before, test.after, price) != test.want {
			t.Errorf("%+v: wrong verdict", test)
		}
	}
}

func TestModels(t *testing.T) {
	prices := parse(t, "models: {haiku: {input: 1, output: 0}, mine: {input: 0.5, output: $3}}").Prices
	for model, want := range map[string]budget.Dollars{"haiku": 1, "mine": 3.5, "opus": budget.DefaultPrices().Cost("opus", 1e6, 1e6)} {
		if got := prices.Cost(model, 1e6, 1e6); got != want {
			t.Errorf("%s costs %v, want %v", model, got, want)
		}
	}
}

func TestChanges(t *testing.T) {
	before := parse(t, "fail-on: warning\nexclude: [a]\nbudget: {max-increase: 10%, allowance: 2k}")
	after := parse(t, "# note\nbudget:\n  allowance: '2k'\n  max-increase: 50%\nexclude: [a, b]\nrules: {UNUSED_IMPORT: off}")
	want := []string{
		"`budget.max-increase` `10%` → `50%` in `c.yml`",
		"`exclude` `a` → `a`, `b` in `c.yml`",
		"`rules.UNUSED_IMPORT` set to `off` in `c.yml`",
		"`fail-on` removed (was `warning`) in `c.yml`",
	}
	if diff := cmp.Diff(want, config.Changes("c.yml", before, after)); diff != "" {
		t.Error(diff)
	}
}
