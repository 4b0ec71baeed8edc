package syntax

import (
	"iter"
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
)

// Fields is the body of a context, a memory, an output or a struct.
type Fields struct {
	diag.Span  // with the braces
	List       []Field
	Documented bool             // some field, at any depth, has a Doc
	index      map[string]int32 // only for long lists
}

// A Field is `Name: Type`.
type Field struct {
	diag.Span
	Name Ident
	Doc  string // the text of the `///` comments above it
	Type *Type
}

// longFields is the length from which a map beats a scan.
const longFields = 24

func newFields(span diag.Span, list []Field) Fields {
	fields := Fields{Span: span, List: list}
	if len(list) >= longFields {
		fields.index = make(map[string]int32, len(list))
		for i := len(list) - 1; i >= 0; i-- {
			fields.index[list[i].Name.Name] = int32(i)
		}
	}
	return fields
}

// Find returns the first field with that name, or nil.
func (f *Fields) Find(name string) *Field {
	if f.index != nil {
		if i, ok := f.index[name]; ok {
			return &f.List[i]
		}
		return nil
	}
	for i := range f.List {
		if f.List[i].Name.Name == name {
			return &f.List[i]
		}
	}
	return nil
}

// TypeOf returns the type of a field, or nil if there is no such field.
func (f *Fields) TypeOf(name string) *Type {
	if field := f.Find(name); field != nil {
		return field.Type
	}
	return nil
}

// Names yields the fields' names in order.
func (f *Fields) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range f.List {
			if !yield(f.List[i].Name.Name) {
				return
			}
		}
	}
}

// TypeKind tells types apart.
type TypeKind uint8

// The kinds of type. FilePath, FileDiff, TestFile and IssueRef are strings at run time.
const (
	StringType TypeKind = iota
	IntType
	FloatType
	BoolType
	FilePathType
	FileDiffType
	TestFileType
	IssueRefType
	ListType
	OptionalType
	MapType
	BoundedType
	EnumType
	StructType
)

// String returns the keyword of any kind but StructType.
func (k TypeKind) String() string { return (tStringType + token(k)).String() }

// A Type describes a field's values. Types have no position of their own, so that all uses of a
// plain type such as String share one value.
type Type struct {
	Kind   TypeKind
	Elem   *Type   // ListType (nil for `list`), OptionalType, BoundedType; the value of a MapType
	Key    *Type   // MapType
	Limit  int64   // BoundedType
	Range  *Range  // FloatType, if it has one
	Values []Ident // EnumType
	Name   Ident   // StructType
	Fields Fields  // StructType
}

// A Range is the `Min..Max` of a Float.
type Range struct {
	diag.Span
	Min, Max float64
}

// Base returns t without its Optional and TokenBounded wrappers.
func (t *Type) Base() *Type {
	for t.Kind == OptionalType || t.Kind == BoundedType {
		t = t.Elem
	}
	return t
}

// Nullable reports whether a value of type t may be null or missing.
func (t *Type) Nullable() bool {
	for t.Kind == BoundedType {
		t = t.Elem
	}
	return t.Kind == OptionalType
}

// Rank returns the position of a value in an enum, or -1.
func (t *Type) Rank(value string) int {
	return slices.IndexFunc(t.Values, func(v Ident) bool { return v.Name == value })
}

// IsString reports whether t is String, or one of the types that are strings at run time.
func (t *Type) IsString() bool {
	return t.Kind == StringType || FilePathType <= t.Kind && t.Kind <= IssueRefType
}

// IsNumber reports whether t is Int or Float.
func (t *Type) IsNumber() bool { return t.Kind == IntType || t.Kind == FloatType }
