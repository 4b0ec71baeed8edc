package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/lint/internal/yamlfile"
)

// Limits bound what a graph may be, where a Budget bounds its growth. In the zero value none is set.
type Limits struct {
	Budget        Ceiling // in tokens
	Cost          Ceiling // in dollars
	Models, Tools *Allowed
}

// with returns l, with the limits that other sets in place of its own.
func (l Limits) with(other Limits) Limits {
	return Limits{cmp.Or(other.Budget, l.Budget), cmp.Or(other.Cost, l.Cost), cmp.Or(other.Models, l.Models), cmp.Or(other.Tools, l.Tools)}
}

// A Ceiling is the most that a figure may be.
type Ceiling struct{ threshold }

// Excess returns how far a figure is above c. It is zero if c is not set.
func (c Ceiling) Excess(figure float64) float64 {
	if !c.IsSet() || figure <= c.amount*(1+budget.RoundingError) {
		return 0
	}
	return figure - c.amount
}

// Allowed lists the models or the tools that nodes may use. A nil one allows all.
type Allowed struct{ names []string }

// Has reports whether a name is allowed.
func (a *Allowed) Has(name string) bool { return a == nil || slices.Contains(a.names, name) }

// String gives the names as a YAML list.
func (a *Allowed) String() string { return "[" + strings.Join(a.names, ", ") + "]" }

func (p *parser) limits(v yamlfile.Value) (l Limits) {
	p.Fields(v,
		yamlfile.Key("budget", func(v yamlfile.Value) { l.Budget.threshold = p.amount(v, "tokens such as 100k or 100000", parseTokens) }),
		yamlfile.Key("cost", func(v yamlfile.Value) { l.Cost.threshold = p.amount(v, "dollars such as $1 or 0.50", parseDollars) }),
		yamlfile.Key("models", func(v yamlfile.Value) {
			if l.Models = p.allowed(v); len(l.Models.names) == 0 {
				p.Check(v, errors.New("name at least one model, or leave the key out to allow all"))
			}
		}),
		yamlfile.Key("tools", func(v yamlfile.Value) { l.Tools = p.allowed(v) }),
	)
	return l
}

func (p *parser) allowed(v yamlfile.Value) *Allowed {
	a := new(Allowed)
	p.Scalars(v, func(text string) error {
		a.names = append(a.names, text)
		if text == "" || strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
			return fmt.Errorf("%s is not a name that a node can use; write a list, such as [one, another]", yamlfile.Quote(text))
		}
		return nil
	})
	return a
}
