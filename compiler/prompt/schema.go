package prompt

import "github.com/graft-lang/graft-action/compiler/syntax"

// Schema returns the JSON Schema (draft 7) of an object with these fields, on one line.
func Schema(fields *syntax.Fields) string {
	w := writer{keep: true}
	w.schema(fields)
	return string(w.text)
}

func (w *writer) schema(fields *syntax.Fields) {
	w.put("{")
	w.objectKeywords(fields)
	w.put("}")
}

// objectKeywords keeps the declared order: a model writes fields in the order of the schema, and
// authors put reasons before verdicts. Names are identifiers, so they need no escaping.
func (w *writer) objectKeywords(fields *syntax.Fields) {
	w.put(`"type":"object","properties":{`)
	for i := range fields.List {
		field := &fields.List[i]
		w.quoted(i == 0, field.Name.Name)
		w.put(":")
		w.typeSchema(field.Type, field.Doc)
	}
	w.put(`},"required":[`)
	start := w.Bytes
	for i := range fields.List {
		if field := &fields.List[i]; !field.Type.Nullable() {
			w.quoted(w.Bytes == start, field.Name.Name)
		}
	}
	w.put(`],"additionalProperties":false`)
}

func (w *writer) typeSchema(t *syntax.Type, doc string) {
	base := t.Base()
	limit, limited := TokenLimit(t)
	w.put("{")
	if t.Nullable() {
		w.put(`"anyOf":[{`)
	}
	w.keywords(base)
	if limited && base.IsString() {
		w.put(`,"maxLength":`)
		w.integer(max(limit*BytesPerToken-int64(len(`""`)), 0))
	}
	if t.Nullable() {
		w.put(`},{"type":"null"}]`)
	}

	// The description holds the author's text, and then what no keyword can say.
	const open, lineEnd = `,"description":"`, `\n`
	note, hasLimit := "", limited && !base.IsString()
	if base.Kind == syntax.MapType && base.Key.Kind != syntax.StringType {
		note = "keys are " + base.Key.String()
	} else if base.IsString() && base.Kind != syntax.StringType {
		note = base.Kind.String()
	}
	switch {
	case note != "" || hasLimit:
		if w.put(open); doc != "" {
			w.doc(escaped(doc), lineEnd)
		}
		if w.put(note); hasLimit {
			if note != "" {
				w.put(lineEnd)
			}
			w.put("at most ")
			w.tokens(limit)
		}
		w.put(`"`)
	case doc != "":
		w.doc(open, escaped(doc), `"`)
	}
	w.put("}")
}

func (w *writer) keywords(t *syntax.Type) {
	switch t.Kind {
	case syntax.IntType:
		w.put(`"type":"integer"`)
	case syntax.BoolType:
		w.put(`"type":"boolean"`)
	case syntax.FloatType:
		if w.put(`"type":"number"`); t.Range != nil {
			w.put(`,"minimum":`)
			w.float(t.Range.Min)
			w.put(`,"maximum":`)
			w.float(t.Range.Max)
		}
	case syntax.EnumType:
		w.put(`"type":"string","enum":[`)
		for i, value := range t.Values {
			w.quoted(i == 0, value.Name)
		}
		w.put("]")
	case syntax.ListType:
		if w.put(`"type":"array"`); t.Elem != nil {
			w.put(`,"items":`)
			w.typeSchema(t.Elem, "")
		}
	case syntax.MapType:
		w.put(`"type":"object","additionalProperties":`)
		w.typeSchema(t.Elem, "")
	case syntax.StructType:
		w.objectKeywords(&t.Fields)
	default:
		w.put(`"type":"string"`)
	}
}
