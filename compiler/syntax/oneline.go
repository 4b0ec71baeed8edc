package syntax

// Parts of a tree as one line of source, for messages and harnesses. Unlike Format, these know
// nothing of comments or of the original layout.

import (
	"strconv"
	"strings"
)

// FormatCount writes n as a Count: 4000 is 4k, and 1500 stays as it is.
func FormatCount(n int64) string {
	if n != 0 && n%1000 == 0 {
		return strconv.FormatInt(n/1000, 10) + "k"
	}
	return strconv.FormatInt(n, 10)
}

func formatNumber(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

func quoteString(text string) string { return `"` + strings.ReplaceAll(text, "${", `\${`) + `"` }

func joinIdents(idents []Ident) string {
	names := make([]string, len(idents))
	for i, id := range idents {
		names[i] = id.Name
	}
	return strings.Join(names, ", ")
}

// String returns v as source text.
func (v *Value) String() string {
	switch v.Kind {
	case NumberValue:
		return formatNumber(v.Number)
	case StringValue:
		return quoteString(v.Text)
	case BoolValue:
		return strconv.FormatBool(v.Bool)
	}
	return v.Text
}

// String returns c as source text.
func (c *Condition) String() string {
	return c.Name.Name + " " + c.Op.String() + " " + c.Value.String()
}

// String returns t as source text.
func (t *Transform) String() string {
	switch t.Kind {
	case Compact:
		return t.Kind.String()
	case Truncate:
		return t.Kind.String() + "(" + strconv.FormatInt(t.Limit.Value, 10) + ")"
	case Filter:
		return t.Kind.String() + "(" + joinIdents(t.Fields) + ", " + t.Where.String() + ")"
	}
	return t.Kind.String() + "(" + joinIdents(t.Fields) + ")"
}

// String returns p as source text.
func (p *Param) String() string {
	text := p.Name.Name + ": " + p.Type.String()
	if p.Default != nil {
		text += " = " + p.Default.String()
	}
	return text
}

// String returns f in its braces. Two spaces separate the fields, since a comma is not portable.
func (f *Fields) String() string { return written(f.write) }

// String returns t as source text.
func (t *Type) String() string { return written(t.write) }

// String returns e as source text.
func (e *Expr) String() string { return written(e.write) }

func written(write func(*strings.Builder)) string {
	var b strings.Builder
	write(&b)
	return b.String()
}

func (f *Fields) write(b *strings.Builder) {
	b.WriteByte('{')
	for i, field := range f.List {
		if i > 0 {
			b.WriteByte(' ')
		}
		b.WriteString(" " + field.Name.Name + ": ")
		field.Type.write(b)
	}
	b.WriteString(" }")
}

func (t *Type) write(b *strings.Builder) {
	switch {
	case t.Kind == StructType:
		b.WriteString(t.Name.Name + " ")
		t.Fields.write(b)
		return
	case t.Kind == ListType && t.Elem == nil:
		b.WriteString("list")
		return
	}
	b.WriteString(t.Kind.String())
	switch {
	case t.Kind == EnumType:
		b.WriteString("(" + joinIdents(t.Values) + ")")
	case t.Range != nil:
		b.WriteString("(" + formatNumber(t.Range.Min) + ".." + formatNumber(t.Range.Max) + ")")
	case t.Elem != nil:
		b.WriteByte('<')
		if t.Key != nil {
			t.Key.write(b)
			b.WriteString(", ")
		}
		t.Elem.write(b)
		if t.Kind == BoundedType {
			b.WriteString(", " + strconv.FormatInt(t.Limit, 10))
		}
		b.WriteByte('>')
	}
}

func (e *Expr) write(b *strings.Builder) {
	operand := func(before string, i int) {
		b.WriteString(before)
		e.Operands[i].write(b)
	}
	switch e.Kind {
	case LiteralExpr:
		b.WriteString(e.Value.String())
	case TemplateExpr:
		b.WriteByte('"')
		for i, part := range e.Operands {
			if part.Kind == LiteralExpr && part.Value.Kind == StringValue {
				b.WriteString(strings.Trim(part.Value.String(), `"`))
			} else {
				operand("${", i)
				b.WriteByte('}')
			}
		}
		b.WriteByte('"')
	case RefExpr:
		b.WriteString(e.Path[0].Name)
		for _, field := range e.Path[1:] {
			b.WriteString("." + field.Name)
		}
	case ParenExpr:
		operand("(", 0)
		b.WriteByte(')')
	case UnaryExpr:
		operand(e.Ops[0].Op.String(), 0)
	case BinaryExpr:
		operand("", 0)
		for i, operator := range e.Ops {
			operand(" "+operator.Op.String()+" ", i+1)
		}
	case IfExpr:
		operand("if ", 0)
		operand(" then ", 1)
		operand(" else ", 2)
	case CallExpr:
		b.WriteString(e.Path[0].Name + "(")
		separator := ""
		for i := range e.Operands {
			operand(separator, i)
			separator = ", "
		}
		b.WriteByte(')')
	}
}
