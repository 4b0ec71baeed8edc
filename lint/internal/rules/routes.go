package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/codes"
)

var routeUnknownField = rule{codes.RouteUnknownField, func(p *pass) {
	for _, node := range p.Nodes {
		if node.Route == nil {
			continue
		}
		reported := map[string]bool{}
		for _, branch := range node.Route.Branches {
			if !testsUnknownName(branch) {
				continue
			}
			name := branch.Decl.When.Name
			// Where no step leads to the edge, any variable of that name may be the one that is meant.
			if reported[name.Name] || p.mayHave(node, name.Name) || !p.flow.Starts(node) && p.isVariable(name.Name) {
				continue
			}
			reported[name.Name] = true
			p.report(name.Span, "`%s` is neither a field of `%s` nor a variable in scope, so this condition ignores what `%[2]s` answers", name.Name, node.Name).
				WithRelated(node.File.At(node.Decl.Fields.Span), "its fields are declared here").
				WithGuess(p.speller.Nearest(name.Name, node.Decl.Fields.Names()))
		}
	}
}}

func testsUnknownName(branch check.Branch) bool {
	return branch.Decl.When != nil && branch.Field == nil && len(branch.Vars) == 0
}

// hasCheckableRoute reports whether a node has a routing edge that tests no unknown name and no
// empty range. Those have rules of their own.
func hasCheckableRoute(node *check.Node) bool {
	return node.Route != nil && !slices.ContainsFunc(node.Route.Branches, func(branch check.Branch) bool {
		return testsUnknownName(branch) || branch.Field != nil && hasEmptyRange(branch.Field.Type.Base())
	})
}

var routeUnreachable = rule{codes.RouteUnreachable, func(p *pass) {
	for _, node := range p.Nodes {
		if !hasCheckableRoute(node) {
			continue
		}
		for i := range node.Route.Branches {
			// A closing `else -> done` is a harmless precaution.
			branch, outcome := &node.Route.Branches[i], p.flow.Routing(node).Outcomes[i]
			if outcome.Verdict.Never() && (branch.Decl.When != nil || branch.Target != nil) {
				p.reportUnreachable(node, branch, outcome)
			}
		}
	}
}}

func (p *pass) reportUnreachable(source *check.Node, branch *check.Branch, outcome flow.Outcome) {
	const never = "the branch to `%s` is never taken: "
	when, target, field := branch.Decl.When, branch.Decl.Target.Name, branch.Field
	switch {
	case outcome.Verdict == flow.Shadowed:
		at := branch.Decl.Span
		if when != nil {
			at = when.Span
		}
		p.report(at, never+"earlier branches take every case that it would", target).
			WithRelated(p.At(outcome.By.Decl.Span), "this one comes first").
			WithHelp("the first branch that matches wins; put the narrower condition first, or remove this one")
	case field == nil:
		p.report(when.Span, never+"no value meets `%s`", target, when)
	default:
		d := p.report(when.Span, never+"`%s.%s` has type `%s`, so `%s` cannot hold", target, source.Name, field.Name.Name, field.Type, when).
			WithRelated(source.File.At(field.Name.Span), "declared here")
		if field.Type.Base().Kind == syntax.BoolType && when.Value.Kind == syntax.WordValue {
			d.WithHelp("a Bool is `true` or `false`, in lower case")
		} else if outcome.Verdict == flow.OtherType {
			d.WithHelp("a comparison never converts: a quoted number or Bool is a string")
		} else if enum := field.Type.Base(); enum.Kind == syntax.EnumType {
			p.guessValue(d, &when.Value, enum)
		}
	}
}

// guessValue moves a finding onto a misspelt enum value, if there is a near one to offer.
func (p *pass) guessValue(d *diag.Diagnostic, value *syntax.Value, enum *syntax.Type) {
	guess := p.speller.Nearest(value.Text, func(yield func(string) bool) {
		for i := 0; i < len(enum.Values) && yield(enum.Values[i].Name); {
			i++
		}
	})
	if guess != "" {
		d.Span = value.Span
		d.WithGuess(guess)
	}
}

var routeNotExhaustive = rule{codes.RouteNotExhaustive, func(p *pass) {
	for _, node := range p.Nodes {
		if !hasCheckableRoute(node) {
			continue
		}
		// A branch with a wrong value was meant to cover something, and has its own finding.
		routing := p.flow.Routing(node)
		if routing.NoMatch().Verdict != flow.Feasible || slices.ContainsFunc(routing.Outcomes, hasWrongValue) {
			continue
		}
		p.report(node.Route.Decl.From.Span, "no branch from `%s` matches%s, so the chain then ends with no target run", node.Name, describe(routing.Settings(len(node.Route.Branches)))).
			WithHelp("add an `else` branch; `else -> done` says that this is meant")
	}
}}

func hasWrongValue(outcome flow.Outcome) bool {
	return outcome.Verdict == flow.OtherType || outcome.Verdict == flow.OutsideType
}

// describe writes the first few settings as a clause that starts with " when".
func describe(settings []flow.Setting) string {
	const most = 4
	var clause strings.Builder
	joint := " when"
	for i, setting := range settings {
		if i == most {
			return clause.String() + ", and so on"
		}
		value := "has any value"
		switch v := setting.Value.(type) {
		case nil:
			value = "is null"
		case float64:
			value = "is `" + strconv.FormatFloat(v, 'f', -1, 64) + "`"
		case bool, string:
			value = fmt.Sprintf("is `%#v`", v)
		}
		fmt.Fprintf(&clause, "%s `%s` %s", joint, setting.Name, value)
		joint = " and"
	}
	return clause.String()
}
