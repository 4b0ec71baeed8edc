package config

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
)

// Parse reads the decoded text of the configuration file called name. Its error is an *Error.
func Parse(name, text string, codes Codes) (*Config, error) {
	c := Default()
	c.codes = codes
	p := parser{reader{file: name}, codes}
	p.fields(p.document(text),
		field{"include", func(v value) { c.include = p.globs(v) }},
		field{"exclude", func(v value) { c.exclude = p.globs(v) }},
		field{"fail-on", func(v value) { p.scalar(v, c.FailOn.Set) }},
		field{"rules", func(v value) { c.everywhere.rules = p.rules(v) }},
		field{"budget", func(v value) { c.everywhere.budget = p.budget(v) }},
		field{"approvers", func(v value) { c.Approvers = p.approvers(v) }},
		field{"overrides", func(v value) { c.overrides = p.overrides(v) }},
		field{"models", func(v value) { p.models(v, c.Prices) }},
		field{"tools", func(v value) { c.Tools = p.commands(v) }},
	)
	if p.err != nil {
		return nil, p.err
	}
	c.written = p.written
	return c, nil
}

type parser struct {
	reader
	codes Codes
}

func (p *parser) globs(v value) globs {
	list := globs{}
	for _, item := range p.list(v) {
		p.scalar(item, func(text string) error {
			g, err := parseGlob(text)
			list = append(list, g)
			return err
		})
	}
	return list
}

func (p *parser) rules(v value) map[diag.Code]diag.Severity {
	names := []string{diag.Off.String(), diag.Note.String(), diag.Warning.String(), diag.Error.String()}
	levels := map[diag.Code]diag.Severity{}
	p.mapping(v, func(key *yaml.Node, entry value) {
		code := diag.Code(key.Value)
		levelRange, known := p.codes[code]
		if !known {
			p.check(value{key, v.path}, unknown("code", key.Value, p.codeNames()))
		}
		p.scalar(entry, func(text string) error {
			level := slices.Index(names, text)
			if level < 0 {
				return unknown("level", text, names)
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

func (p *parser) budget(v value) Budget {
	var b Budget
	setAllowance := func(text string) error {
		const want = "tokens such as 2k or 2000"
		allowance, err := parseThreshold(text, want, parseTokens)
		if allowance.percent {
			return fmt.Errorf("%s is not %s", quote(text), want)
		}
		b.allowance = TokenThreshold{allowance}
		return err
	}
	p.fields(v,
		field{"max-increase", func(v value) { p.scalar(v, b.MaxIncrease.Set) }},
		field{"max-cost-increase", func(v value) { p.scalar(v, b.MaxCostIncrease.Set) }},
		field{"allowance", func(v value) { p.scalar(v, setAllowance) }},
	)
	return b
}

func (p *parser) overrides(v value) []section {
	var sections []section
	for i, item := range p.list(v) {
		var s section
		item.path = fmt.Sprintf("%s[%d]", v.path, i)
		p.fields(item,
			field{"paths", func(v value) { s.paths = p.globs(v) }},
			field{"rules", func(v value) { s.rules = p.rules(v) }},
			field{"budget", func(v value) { s.budget = p.budget(v) }},
		)
		if len(s.paths) == 0 {
			p.check(item, errors.New("`paths` must list the files that the override is for"))
		}
		sections = append(sections, s)
	}
	return sections
}

func (p *parser) models(v value, prices budget.Prices) {
	p.mapping(v, func(key *yaml.Node, entry value) {
		price := budget.Price{Input: -1, Output: -1}
		p.fields(entry,
			field{"input", func(v value) { price.Input = p.price(v) }},
			field{"output", func(v value) { price.Output = p.price(v) }},
		)
		if price.Input < 0 || price.Output < 0 {
			p.check(value{key, entry.path}, errors.New("a model needs both `input` and `output`, in dollars per million tokens"))
		}
		prices[key.Value] = price
	})
}

func (p *parser) price(v value) (dollars float64) {
	p.scalar(v, func(text string) error {
		var ok bool
		if dollars, ok = parseDollars(text); !ok {
			return fmt.Errorf("%s is not a price in dollars per million tokens, such as 2.50", quote(text))
		}
		return nil
	})
	return dollars
}
