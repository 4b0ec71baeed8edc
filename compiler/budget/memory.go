package budget

import (
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
)

// Saved is the most that a program's nodes can put in a memory, which is never cut to its max_tokens.
type Saved struct {
	Total Tokens

	bytes map[string]Tokens // by field
	// sets holds the tokens of each set of fields that one answer writes together, by their joined names. One
	// set is at most an output budget. Different sets can come from different answers, so they add up.
	sets map[string]Tokens
}

// saved returns nil for a context, and for a memory that no node writes.
func (e *estimator) saved(store *check.Store) *Saved {
	if store.Memory && e.memories == nil {
		e.memories = map[*check.Store]*Saved{}
		for _, node := range e.program.Nodes {
			e.addWrites(node)
		}
	}
	return e.memories[store]
}

func (e *estimator) addWrites(node *check.Node) {
	written := map[*check.Store][]string{}
	for _, write := range node.Writes {
		if write.Memory == nil {
			continue
		}
		if named := write.Decl.Field.Name; named != "" {
			written[write.Memory] = append(written[write.Memory], named)
			continue
		}
		e.work += len(node.Decl.Fields.List)
		for name := range node.Decl.Fields.Names() {
			if write.Saves(name) {
				written[write.Memory] = append(written[write.Memory], name)
			}
		}
	}
	for memory, names := range written {
		if e.memories[memory] == nil {
			e.memories[memory] = &Saved{bytes: map[string]Tokens{}, sets: map[string]Tokens{}}
		}
		s := e.memories[memory]
		var together Tokens
		required := slices.DeleteFunc(sortedSet(names), func(name string) bool {
			field := node.Decl.Fields.Find(name)
			if field == nil {
				return true
			}
			bytes := fieldBytes(e.change.field(field))
			if s.bytes[name] = max(s.bytes[name], bytes); field.Type.Nullable() {
				s.add(name, min(outputBudget(node), bytes.inTokens())) // an answer without it leaves the stored one
				return true
			}
			together = together.Plus(bytes)
			return false
		})
		s.add(strings.Join(required, " "), min(outputBudget(node), together.inTokens()))
	}
}

func (s *Saved) add(fields string, size Tokens) {
	if before := s.sets[fields]; size > before {
		s.sets[fields], s.Total = size, s.Total.Plus(size-before)
	}
}
