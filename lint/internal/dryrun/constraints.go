package dryrun

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A length, as a wanted value, stands for any string, list or map of that length.
type length int

// The longest values that are made to have a length.
const (
	maxItems      = 2_000
	maxCharacters = 1 << 20
)

// near returns a value and some that compare differently with it.
func near(value any) []any {
	if n, isNumber := flow.Number(value); isNumber {
		const little = 1.0 / 1024
		return []any{n, n + 1, n - 1, n + little, n - little}
	}
	switch value := value.(type) {
	case bool:
		return []any{value, !value}
	case string:
		return []any{value, "not " + value}
	}
	return []any{nil, true}
}

// constrainVariable adds candidates that would give a variable, or a field of it, the wanted value.
func (s *solver) constrainVariable(v *run.Variable, fields []string, wanted any) {
	switch {
	case v.Param != nil && len(fields) == 0:
		s.addCandidates(unknown{param: v.Param}, wanted)
	case v.Producer != nil && v.ItemOf != "":
		s.addCandidates(unknown{node: v.Producer, path: append([]string{v.ItemOf, eachItem}, fields...)}, wanted)
	case v.Producer != nil && len(fields) > 0:
		s.addCandidates(unknown{node: v.Producer, path: fields}, wanted)
	case v.Expr != nil:
		s.constrain(v.Expr, v.Uses, fields, wanted)
	}
}

// constrain adds candidates that would give an expression, or a field of it, the wanted value.
func (s *solver) constrain(e *syntax.Expr, uses run.Variables, fields []string, wanted any) {
	if e.Kind == syntax.LiteralExpr || s.constraints > maxConstraints || s.searchWork > s.until {
		return
	}
	s.searchWork++
	// Passing a variable on is free, so that long chains of them are followed to their end.
	if e.Kind != syntax.RefExpr {
		s.constraints++
	}
	operand := func(i int, wanted any) { s.constrain(&e.Operands[i], uses, fields, wanted) }
	switch n, isNumber := flow.Number(wanted); e.Kind {
	case syntax.RefExpr:
		var path []string
		for _, field := range e.Path[1:] {
			path = append(path, field.Name)
		}
		s.constrainVariable(uses[e.Path[0].Name], append(path, fields...), wanted)
	case syntax.ParenExpr:
		operand(0, wanted)
	case syntax.UnaryExpr:
		if e.Ops[0].Op == syntax.Not {
			operand(0, wanted != true)
		} else if isNumber {
			operand(0, -n)
		}
	case syntax.IfExpr:
		first := !flow.Compare(syntax.Eq, s.before.evaluate(&e.Operands[2], uses), wanted)
		s.constrain(&e.Operands[0], uses, nil, first)
		operand(1, wanted)
		operand(2, wanted)
		s.constrain(&e.Operands[0], uses, nil, !first)
	case syntax.BinaryExpr:
		s.constrainBinary(e, uses, fields, wanted)
	case syntax.TemplateExpr:
		s.constrainText(e.Operands, uses, wanted)
	case syntax.CallExpr:
		switch name := e.Path[0].Name; {
		case name == "str":
			s.constrainText(e.Operands, uses, wanted)
		case name == "len" && isNumber:
			operand(0, length(min(max(math.Ceil(n), 0), maxCharacters)))
		default:
			for i := range e.Operands {
				operand(i, wanted)
			}
			if name == "abs" && isNumber {
				operand(0, -n)
			}
		}
	}
}

// constrainText solves a concatenation for each part in turn, with the others at their present values.
// For "id-${n}" and the wanted "id-42", it asks that n be "42" or 42.
func (s *solver) constrainText(parts []syntax.Expr, uses run.Variables, wanted any) {
	whole, isText := wanted.(string)
	for i := range parts[:min(len(parts), fewBranches)] {
		if !isText {
			s.constrain(&parts[i], uses, nil, wanted)
			continue
		}
		rest := whole
		for j := range i {
			rest = strings.TrimPrefix(rest, run.Text(s.before.evaluate(&parts[j], uses)))
		}
		for j := len(parts) - 1; j > i; j-- {
			rest = strings.TrimSuffix(rest, run.Text(s.before.evaluate(&parts[j], uses)))
		}
		s.constrain(&parts[i], uses, nil, rest)
		var spelt any
		if json.Unmarshal([]byte(rest), &spelt) == nil {
			s.constrain(&parts[i], uses, nil, spelt)
		}
	}
}

func (s *solver) constrainBinary(e *syntax.Expr, uses run.Variables, fields []string, wanted any) {
	switch op := e.Ops[0].Op; {
	case op <= syntax.And:
		for i := range e.Operands {
			s.constrain(&e.Operands[i], uses, fields, wanted)
			if op == syntax.Coalesce {
				s.constrain(&e.Operands[i], uses, nil, nil)
			}
		}
	case op < syntax.Add:
		left, right := s.before.evaluate(&e.Operands[0], uses), s.before.evaluate(&e.Operands[1], uses)
		for _, value := range near(right) {
			if flow.Compare(op, value, right) == (wanted == true) || len(e.Ops) > 1 {
				s.constrain(&e.Operands[0], uses, nil, value)
			}
		}
		for _, value := range near(left) {
			if flow.Compare(op, left, value) == (wanted == true) || len(e.Ops) > 1 {
				s.constrain(&e.Operands[1], uses, nil, value)
			}
		}
	default:
		if n, isNumber := flow.Number(wanted); isNumber {
			s.constrainArithmetic(e, uses, n)
		} else {
			s.constrainText(e.Operands, uses, wanted)
		}
	}
}

// constrainArithmetic undoes operations from the right, solving for each operand with the others fixed.
func (s *solver) constrainArithmetic(e *syntax.Expr, uses run.Variables, wanted float64) {
	for i := len(e.Ops); i > 0 && s.constraints <= maxConstraints && s.searchWork <= s.until; i-- {
		before := syntax.Expr{Span: e.Span, Kind: syntax.BinaryExpr, Ops: e.Ops[:i-1], Operands: e.Operands[:i]}
		left, _ := flow.Number(s.before.evaluate(&before, uses))
		right, _ := flow.Number(s.before.evaluate(&e.Operands[i], uses))
		wantedRight := wanted + 1 // a remainder is below its divisor
		switch e.Ops[i-1].Op {
		case syntax.Add:
			wanted, wantedRight = wanted-right, wanted-left
		case syntax.Sub:
			wanted, wantedRight = wanted+right, left-wanted
		case syntax.Mul:
			wanted, wantedRight = wanted/cmp.Or(right, 1), wanted/cmp.Or(left, 1)
		case syntax.Div:
			wanted, wantedRight = wanted*right, left/cmp.Or(wanted, 1)
		}
		s.constrain(&e.Operands[i], uses, nil, wantedRight)
	}
	s.constrain(&e.Operands[0], uses, nil, wanted)
}

// addCandidates extends an unknown's domain with the values of its type that are closest to wanted.
func (s *solver) addCandidates(k unknown, wanted any) {
	t := k.declared()
	if t == nil {
		return
	}
	at := slices.IndexFunc(s.domains, func(c domain) bool {
		return c.node == k.node && c.param == k.param && slices.Equal(c.path, k.path)
	})
	for _, value := range closest(wanted, t) {
		switch {
		case !run.Fits(value, t), k.node != nil && run.Size(value) > k.node.Decl.Out.Value:
		case at < 0:
			at, s.domains = len(s.domains), append(s.domains, domain{k, []any{value}})
		case !slices.ContainsFunc(s.domains[at].values, func(old any) bool { return flow.Compare(syntax.Eq, old, value) }):
			s.domains[at].values = append(s.domains[at].values, value)
		}
	}
}

// declared returns the type of an unknown, or nil if its path leads nowhere.
func (k unknown) declared() *syntax.Type {
	if k.param != nil {
		return run.ParamType(k.param)
	}
	t := k.node.Decl.Fields.TypeOf(k.path[0])
	for _, field := range k.path[1:] {
		switch {
		case t == nil:
			return nil
		case t.Base().Kind == syntax.ListType && field == eachItem, t.Base().Kind == syntax.MapType:
			t = t.Base().Elem
		default:
			t = t.Base().Fields.TypeOf(field)
		}
	}
	return t
}

// closest returns candidates for a wanted value, of which only some need fit the type.
func closest(wanted any, t *syntax.Type) []any {
	base := t.Base()
	values := []any{wanted}
	switch wanted := wanted.(type) {
	case length:
		return []any{ofLength(int(wanted), base)}
	case float64:
		if math.IsInf(wanted, 0) || math.IsNaN(wanted) {
			return nil
		}
		if values = append(values, math.Ceil(wanted), math.Floor(wanted)); base.Range != nil {
			values = append(values, min(max(wanted, base.Range.Min), base.Range.Max))
		}
	case bool:
		if wanted {
			values = append(values, run.MockValue("value", t))
		} else {
			values = append(values, nil, 0.0, "")
		}
	}
	for _, value := range base.Values[:min(len(base.Values), fewBranches)] {
		values = append(values, value.Name)
	}
	return values
}

func ofLength(n int, t *syntax.Type) any {
	switch t.Kind {
	case syntax.ListType:
		return slices.Repeat([]any{run.MockValue("item", t.Elem)}, min(n, maxItems))
	case syntax.MapType:
		entries, value := run.Object{}, run.MockValue("value", t.Elem)
		for i := range min(n, maxItems) {
			if keys := t.Key.Base().Values; i < len(keys) {
				entries[keys[i].Name] = value
			} else {
				entries[strconv.Itoa(i)] = value
			}
		}
		return entries
	}
	return strings.Repeat("x", n)
}
