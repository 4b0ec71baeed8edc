package prompt

import (
	"encoding/json"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/jsonobject"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A schema is the part of JSON Schema, draft 7, that Graft's types need.
type schema struct {
	Type        string          `json:"type,omitempty"`
	Description string          `json:"description,omitempty"`
	Enum        []string        `json:"enum,omitempty"`
	Minimum     *float64        `json:"minimum,omitempty"`
	Maximum     *float64        `json:"maximum,omitempty"`
	Items       *schema         `json:"items,omitempty"`
	AnyOf       []*schema       `json:"anyOf,omitempty"`
	Properties  json.RawMessage `json:"properties,omitempty"`
	Required    []string        `json:"required,omitempty"`
	Additional  any             `json:"additionalProperties,omitempty"` // false, or a schema
}

// Schema returns the JSON Schema of an object with these fields, on one line.
func Schema(fields *syntax.Fields) string { return string(objectSchema(fields).encode()) }

func (s *schema) encode() json.RawMessage {
	data, _ := json.Marshal(s) // its numbers are literals of the source, so they are finite
	return data
}

func objectSchema(fields *syntax.Fields) *schema {
	s := &schema{Type: "object", Additional: false}
	// A model writes fields in the schema's order, and authors put reasons before verdicts.
	var properties jsonobject.Object
	for _, field := range fields.List {
		properties.Set(field.Name.Name, typeSchema(field.Type).encode())
		if !field.Type.Nullable() {
			s.Required = append(s.Required, field.Name.Name)
		}
	}
	s.Properties = jsonobject.Layout{}.Object(&properties)
	return s
}

func typeSchema(t *syntax.Type) *schema {
	switch t.Kind {
	case syntax.StringType:
		return &schema{Type: "string"}
	case syntax.IntType:
		return &schema{Type: "integer"}
	case syntax.BoolType:
		return &schema{Type: "boolean"}
	case syntax.FloatType:
		if t.Range == nil {
			return &schema{Type: "number"}
		}
		return &schema{Type: "number", Minimum: &t.Range.Min, Maximum: &t.Range.Max}
	case syntax.EnumType:
		s := &schema{Type: "string"}
		for _, value := range t.Values {
			s.Enum = append(s.Enum, value.Name)
		}
		return s
	case syntax.ListType:
		if t.Elem == nil {
			return &schema{Type: "array"}
		}
		return &schema{Type: "array", Items: typeSchema(t.Elem)}
	case syntax.MapType:
		return &schema{Type: "object", Description: "keys are " + t.Key.String(), Additional: typeSchema(t.Elem)}
	case syntax.OptionalType:
		return &schema{AnyOf: []*schema{typeSchema(t.Elem), {Type: "null"}}}
	case syntax.BoundedType:
		s := typeSchema(t.Elem)
		if s.Description != "" {
			s.Description += "; "
		}
		s.Description += "at most " + diag.Plural(t.Limit, "token")
		return s
	case syntax.StructType:
		return objectSchema(&t.Fields)
	}
	return &schema{Type: "string", Description: t.String()}
}
