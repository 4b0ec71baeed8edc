package budget

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A Source is one value that a call is sent, with all of its reads. Its size follows from its exported
// fields, so a copy with some of them changed says what that edit would do.
type Source struct {
	Reads []check.Read
	Value        // the one that makes the best case largest
	Other *Value // the one that makes the worst case largest, if that is another
	// Item is set if a read names the list that an enclosing loop iterates. The worst case counts that list in
	// the loop's Items, and not here.
	Item bool

	best, worst Tokens
}

// A Value is a context, a memory or an output, with all that affects its size on the way to a reader.
type Value struct {
	Store      *check.Store
	Producer   *check.Node
	Largest    *check.Node // of Producer and its fallbacks, the one with the largest output budget
	Whole      Tokens      // the declared size of Store or Largest
	Edge       *check.Edge // from Producer to the reader, if there is one
	Transforms []syntax.Transform
	Saved      *Saved // of a memory
	Looped     Looped

	change *Change
}

// Looped is what loops do to a value.
type Looped struct {
	Values Tokens           // the most outputs in its list, if it is collected; else zero
	By     []flow.Collector // the loops that collect it
	Items  []string         // the fields that are sent as the items of loops, and not with it
}

// Ceiling returns the value that the worst case counts.
func (s *Source) Ceiling() *Value {
	if s.Other != nil {
		return s.Other
	}
	return &s.Value
}

// Size returns the tokens that a source adds to one try, in each case.
func (s *Source) Size() (best, worst Tokens) {
	if len(s.Reads) == 0 {
		return 0, 0
	}
	arriving := Transformed(s.Whole, s.Transforms)
	var names [2]Tokens // a value has two at most: its node's and its output's
	for _, read := range s.Reads {
		best = best.Plus(narrowedTo(arriving, read.Decl))
		if size := tokensIn(prompt.ReadBytes(read.Decl)); read.Symbol == s.Reads[0].Symbol {
			names[0] = size
		} else {
			names[1] = size
		}
	}
	if worst = s.Ceiling().all(s.Reads); !s.Item {
		worst = max(worst, best)
	}
	return best, worst.Plus(names[0] + names[1])
}

// Transformed returns the best case's size of an output after an edge's transforms. The factors are upstream's.
func Transformed(size Tokens, transforms []syntax.Transform) Tokens {
	for i := range transforms {
		switch transform := &transforms[i]; transform.Kind {
		case syntax.Select:
			size = narrowed(size, len(transform.Fields))
		case syntax.Filter:
			size = scaled(0.5, size)
		case syntax.Drop:
			size = scaled(0.85, size)
		case syntax.Compact:
			size = scaled(0.7, size)
		case syntax.Truncate:
			size = min(size, Tokens(transform.Limit.Value))
		}
	}
	return size
}

func narrowedTo(size Tokens, read *syntax.Read) Tokens {
	return narrowed(size, len(check.Distinct(read.Fields)))
}

// narrowed returns the best case's size of so many fields of a value; zero stands for all of it.
func narrowed(size Tokens, fields int) Tokens {
	if fields == 0 {
		return size
	}
	return scaled(min(0.3*float64(fields), 1), size)
}

// scaled rounds as upstream does: three fields of 1,000 tokens are 899.
func scaled(factor float64, size Tokens) Tokens { return Tokens(float64(size) * factor) }

// all returns the most that some reads can get of a value.
func (s *Value) all(reads []check.Read) Tokens {
	if s.Looped.Values == 0 {
		return s.Each(reads)
	}
	return s.Each(reads).Plus(1).Times(s.Looped.Values) // with a token for its comma and braces
}

// Each returns the most that some reads can get of one value. Only what a run enforces lowers that:
// a truncate, or a choice of fields that leaves none but bounded ones.
func (s *Value) Each(reads []check.Read) Tokens {
	limit := s.Whole
	if s.Saved != nil {
		limit = max(limit, s.Saved.Total)
	}
	for i := range s.Transforms {
		if transform := &s.Transforms[i]; transform.Kind == syntax.Truncate {
			limit = min(limit, Tokens(transform.Limit.Value))
		}
	}
	kept := s.kept(reads)
	switch {
	case !kept.chosen && len(kept.names) == 0:
		return limit
	case s.Store != nil:
		return min(limit, s.storeBound(kept.names))
	}
	var most Tokens
	for attempt := range flow.Attempts(s.Producer) {
		if most = max(most, s.outputBound(&attempt.Decl.Fields, kept)); most >= limit {
			return limit
		}
	}
	return most
}

// A selection is some fields of an object. If chosen is set it is those in names, and otherwise all the
// others.
type selection struct {
	chosen bool
	names  []string // sorted
}

func (s selection) has(name string) bool {
	_, named := slices.BinarySearch(s.names, name)
	return named == s.chosen
}

func appendNames(names []string, fields []syntax.Ident) []string {
	for _, field := range fields {
		names = append(names, field.Name)
	}
	return names
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// kept returns the fields that pass the edge and are read.
func (s *Value) kept(reads []check.Read) (kept selection) {
	choose := func(names []string) {
		kept = selection{true, slices.DeleteFunc(sortedSet(names), func(name string) bool { return !kept.has(name) })}
	}
	var dropped []string
	if !slices.ContainsFunc(reads, func(read check.Read) bool { return len(read.Decl.Fields) == 0 }) {
		var named []string
		for _, read := range reads {
			named = appendNames(named, read.Decl.Fields)
		}
		choose(named)
		dropped = append(dropped, s.Looped.Items...)
	}
	for i := range s.Transforms {
		if transform := &s.Transforms[i]; transform.Kind == syntax.Select {
			choose(appendNames(nil, transform.Fields))
		} else if transform.Kind == syntax.Drop {
			dropped = append(dropped, transform.Fields[0].Name)
		}
	}
	rest := selection{false, sortedSet(dropped)}
	if !kept.chosen {
		return rest
	}
	return selection{true, slices.DeleteFunc(kept.names, func(name string) bool { return !rest.has(name) })}
}

// outputBound returns the most tokens in some fields of an answer, which holds no undeclared ones.
func (s *Value) outputBound(fields *syntax.Fields, kept selection) Tokens {
	var bytes Tokens
	for i := 0; kept.chosen && i < len(kept.names) && bytes.Bounded(); i++ {
		if field := fields.Find(kept.names[i]); field != nil {
			bytes = bytes.Plus(fieldBytes(s.change.field(field)))
		}
	}
	for i := 0; !kept.chosen && i < len(fields.List) && bytes.Bounded(); i++ {
		if field := &fields.List[i]; kept.has(field.Name.Name) {
			bytes = bytes.Plus(fieldBytes(s.change.field(field)))
		}
	}
	return bytes.inTokens()
}

// storeBound returns the most tokens in some fields of a context or a memory, which may hold undeclared ones.
func (s *Value) storeBound(names []string) Tokens {
	var bytes Tokens
	for _, name := range names {
		field := s.Store.Decl.Fields.Find(name)
		if field == nil {
			return Unbounded
		}
		most := fieldBytes(s.change.field(field))
		if s.Saved != nil {
			most = max(most, s.Saved.bytes[name])
		}
		bytes = bytes.Plus(most)
	}
	return bytes.inTokens()
}

// fieldBytes returns the most JSON of a field with its name, or Unbounded.
func fieldBytes(field *syntax.Field) Tokens { return boundOf(prompt.FieldBytes(field)) }

func boundOf(bytes int64, bounded bool) Tokens {
	if !bounded {
		return Unbounded
	}
	return TokensOf(float64(bytes))
}

// inTokens converts a count of bytes.
func (t Tokens) inTokens() Tokens {
	if !t.Bounded() {
		return t
	}
	return tokensIn(int64(t))
}
