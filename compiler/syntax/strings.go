package syntax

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

// String returns t on one line, with commas between the fields of a struct.
func (t *Type) String() string {
	var b strings.Builder
	t.write(&b)
	return b.String()
}

func (t *Type) write(b *strings.Builder) {
	switch {
	case t.Kind == StructType:
		b.WriteString(t.Name.Name + " {")
		for i, field := range t.Fields.List {
			if i > 0 {
				b.WriteByte(',')
			}
			b.WriteString(" " + field.Name.Name + ": ")
			field.Type.write(b)
		}
		b.WriteString(" }")
		return
	case t.Kind == ListType && t.Elem == nil:
		b.WriteString("list")
		return
	}
	b.WriteString((tStringType + token(t.Kind)).String())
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
