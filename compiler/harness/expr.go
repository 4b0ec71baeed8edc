package harness

import (
	"strings"

	"github.com/graft-lang/graft-action/compiler/syntax"
)

// exprText returns e on one line. It is printed from the tree, so that a comment or a new layout
// in the source leaves a harness fresh.
func exprText(e *syntax.Expr) string {
	var b strings.Builder
	writeExpr(&b, e)
	return b.String()
}

func writeExpr(b *strings.Builder, e *syntax.Expr) {
	operand := func(before string, i int) {
		b.WriteString(before)
		writeExpr(b, &e.Operands[i])
	}
	switch e.Kind {
	case syntax.LiteralExpr:
		b.WriteString(e.Value.String())
	case syntax.TemplateExpr:
		b.WriteByte('"')
		for i, part := range e.Operands {
			if part.Kind == syntax.LiteralExpr && part.Value.Kind == syntax.StringValue {
				b.WriteString(strings.Trim(part.Value.String(), `"`))
			} else {
				operand("${", i)
				b.WriteByte('}')
			}
		}
		b.WriteByte('"')
	case syntax.RefExpr:
		b.WriteString(e.Path[0].Name)
		for _, field := range e.Path[1:] {
			b.WriteString("." + field.Name)
		}
	case syntax.ParenExpr:
		operand("(", 0)
		b.WriteByte(')')
	case syntax.UnaryExpr:
		operand(e.Ops[0].Op.String(), 0)
	case syntax.BinaryExpr:
		operand("", 0)
		for i, operator := range e.Ops {
			operand(" "+operator.Op.String()+" ", i+1)
		}
	case syntax.IfExpr:
		operand("if ", 0)
		operand(" then ", 1)
		operand(" else ", 2)
	case syntax.CallExpr:
		b.WriteString(e.Path[0].Name + "(")
		separator := ""
		for i := range e.Operands {
			operand(separator, i)
			separator = ", "
		}
		b.WriteByte(')')
	}
}
