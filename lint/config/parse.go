package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/tools"
	"github.com/graft-lang/graft-action/lint/internal/yamlfile"
)

// An Error is a mistake in a configuration file.
type Error = yamlfile.Error

// Errors holds several mistakes in one file.
type Errors = yamlfile.Errors

// Parse reads the decoded text of the configuration file called name. Its error is an *Error, or Errors.
func Parse(name, text string, codes Codes) (*Config, error) {
	c := Default()
	c.codes = codes
	p := parser{yamlfile.Reader{File: name, GoesOn: true}, codes}
	p.Written = func(path, text string) { c.written = append(c.written, setting{path, text}) }
	p.Fields(p.Document(text),
		yamlfile.Key("include", func(v yamlfile.Value) { c.include = p.globs(v) }),
		yamlfile.Key("exclude", func(v yamlfile.Value) { c.exclude = p.globs(v) }),
		yamlfile.Key("fail-on", func(v yamlfile.Value) { p.Scalar(v, c.FailOn.Set) }),
		yamlfile.Key("rules", func(v yamlfile.Value) { c.everywhere.rules = p.rules(v) }),
		yamlfile.Key("budget", func(v yamlfile.Value) { c.everywhere.budget = p.budget(v) }),
		yamlfile.Key("limits", func(v yamlfile.Value) { c.everywhere.limits = p.limits(v) }),
		yamlfile.Key("approvers", func(v yamlfile.Value) { c.Approvers = p.approvers(v) }),
		yamlfile.Key("overrides", func(v yamlfile.Value) { c.overrides = p.overrides(v) }),
		yamlfile.Key("models", func(v yamlfile.Value) { p.models(v, c.Prices) }),
		yamlfile.Key("tools", func(v yamlfile.Value) { c.Tools = p.commands(v) }),
	)
	if err := p.Err(); err != nil {
		return nil, err
	}
	return c, nil
}

type parser struct {
	yamlfile.Reader
	codes Codes
}

func (p *parser) globs(v yamlfile.Value) globs {
	list := globs{}
	p.Scalars(v, func(text string) error {
		g, err := parseGlob(text)
		list = append(list, g)
		return err
	})
	return list
}

func (p *parser) rules(v yamlfile.Value) map[diag.Code]diag.Severity {
	names := []string{diag.Off.String(), diag.Note.String(), diag.Warning.String(), diag.Error.String()}
	levels := map[diag.Code]diag.Severity{}
	p.Mapping(v, func(key *yaml.Node, entry yamlfile.Value) {
		code := diag.Code(key.Value)
		levelRange, known := p.codes[code]
		if !known {
			p.Check(yamlfile.Value{Node: key, Path: v.Path}, fmt.Errorf("%w (`graft explain` lists the codes)", yamlfile.Unknown("code", key.Value, p.codeNames())))
		}
		p.Scalar(entry, func(text string) error {
			level := slices.Index(names, text)
			if level < 0 {
				return yamlfile.Unknown("level", text, names)
			}
			levels[code] = diag.Severity(level)
			if levelRange == AlwaysError && levels[code] != diag.Error {
				return errors.New("an error of the compiler cannot be lowered")
			}
			return nil
		})
	})
	return levels
}

func (p *parser) codeNames() []string {
	var names []string
	for code := range p.codes {
		names = append(names, string(code))
	}
	slices.Sort(names)
	return names
}

func (p *parser) budget(v yamlfile.Value) Budget {
	var b Budget
	p.Fields(v,
		yamlfile.Key("max-increase", func(v yamlfile.Value) { p.Scalar(v, b.MaxIncrease.Set) }),
		yamlfile.Key("max-cost-increase", func(v yamlfile.Value) { p.Scalar(v, b.MaxCostIncrease.Set) }),
		yamlfile.Key("max-monthly-increase", func(v yamlfile.Value) { p.Scalar(v, b.MaxMonthlyIncrease.Set) }),
		yamlfile.Key("allowance", func(v yamlfile.Value) { b.allowance = p.amount(v, "tokens such as 2k or 2000", parseTokens) }),
	)
	return b
}

// amount reads tokens or dollars, where a percentage makes no sense.
func (p *parser) amount(v yamlfile.Value, want string, parseAmount func(string) (float64, bool)) (t threshold) {
	p.Scalar(v, func(text string) (err error) {
		if t, err = parseThreshold(text, want, parseAmount); t.percent || text == "" {
			return fmt.Errorf("%s is not %s", yamlfile.Quote(text), want)
		}
		return err
	})
	return t
}

func (p *parser) overrides(v yamlfile.Value) []section {
	var sections []section
	for i, item := range p.List(v) {
		item.Path = fmt.Sprintf("%s[%d]", v.Path, i)
		p.Part(func() { sections = append(sections, p.override(item)) })
	}
	return sections
}

func (p *parser) override(item yamlfile.Value) (s section) {
	p.Fields(item,
		yamlfile.Key("paths", func(v yamlfile.Value) { s.paths = p.globs(v) }),
		yamlfile.Key("rules", func(v yamlfile.Value) { s.rules = p.rules(v) }),
		yamlfile.Key("budget", func(v yamlfile.Value) { s.budget = p.budget(v) }),
		yamlfile.Key("limits", func(v yamlfile.Value) { s.limits = p.limits(v) }),
	)
	if len(s.paths) == 0 {
		p.Check(item, errors.New("`paths` must list the files that the override is for"))
	}
	return s
}

func (p *parser) models(v yamlfile.Value, prices budget.Prices) {
	p.Mapping(v, func(key *yaml.Node, entry yamlfile.Value) {
		price := budget.Price{Input: -1, Output: -1}
		p.Fields(entry,
			yamlfile.Key("input", func(v yamlfile.Value) { price.Input = p.price(v) }),
			yamlfile.Key("output", func(v yamlfile.Value) { price.Output = p.price(v) }),
		)
		if price.Input < 0 || price.Output < 0 {
			p.Check(yamlfile.Value{Node: key, Path: entry.Path}, errors.New("a model needs both `input` and `output`, in dollars per million tokens"))
		}
		prices[key.Value] = price
	})
}

func (p *parser) price(v yamlfile.Value) (dollars float64) {
	p.Scalar(v, func(text string) error {
		var ok bool
		if dollars, ok = parseDollars(text); !ok {
			return fmt.Errorf("%s is not a price in dollars per million tokens, such as 2.50", yamlfile.Quote(text))
		}
		return nil
	})
	return dollars
}

// approvers reads a list of GitHub logins. Each may start with @, as people write them.
func (p *parser) approvers(v yamlfile.Value) (logins []string) {
	p.Scalars(v, func(text string) error {
		login := strings.TrimPrefix(text, "@")
		logins = append(logins, login)
		name := strings.ToLower(strings.TrimSuffix(login, "[bot]"))
		switch {
		case strings.Contains(name, "/"):
			return fmt.Errorf("%s is a team, whose members a job cannot read; list their logins", yamlfile.Quote(text))
		case name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "":
			return fmt.Errorf("%s is not a GitHub login; write a list, such as [one, another]", yamlfile.Quote(text))
		}
		return nil
	})
	if len(logins) == 0 {
		p.Check(v, errors.New("name at least one login, or leave the key out to let anyone approve"))
	}
	return logins
}

// commands reads the `tools` key: the command lines that `lint` and `test_run` may run.
func (p *parser) commands(v yamlfile.Value) tools.Commands {
	commands := tools.Commands{}
	var fields []yamlfile.Field
	for name := range tools.Known {
		if tools.IsLimited(name) {
			fields = append(fields, yamlfile.Key(name, func(v yamlfile.Value) { commands[name] = p.commandLines(v) }))
		}
	}
	p.Fields(v, fields...)
	return commands
}

func (p *parser) commandLines(v yamlfile.Value) (lines []string) {
	for _, item := range p.List(v) {
		p.Scalar(item, func(text string) error {
			line := strings.TrimSpace(text)
			if line == "" || item.Absent() || strings.Contains(line, "\n") {
				return errors.New("expected a command on one line; give each command an item of its own")
			}
			lines = append(lines, line)
			return nil
		})
	}
	return lines
}
