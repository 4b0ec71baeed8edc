package advice

import (
	"fmt"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// half returns a round limit of half a size. Below 100 tokens a limit leaves little but the JSON's keys.
func half(size budget.Tokens) (limit int64, useful bool) {
	limit = int64(size/2) / 10 * 10
	return limit, limit >= 100
}

// addReads proposes, for each value that a call is sent, a way to send less of it.
func (c *candidates) addReads(use budget.Use, graph *budget.Graph) {
	if use.Call == nil {
		return
	}
	reader := use.Call.Node
	for i := range use.Call.Sources {
		source := &use.Call.Sources[i]
		value := source.Ceiling()
		_, worst := source.Size()
		size, potential := value.Each(source.Reads), use.Times*use.Call.Tries.Float()*worst.Float()
		if _, useful := half(size); !useful {
			continue
		}
		if value.Producer != nil {
			c.addTruncate(use, source, graph, size, potential)
			continue
		}
		// Removing the read is no option for a memory that the node also writes, or for the graph's input if the
		// node reads no output instead.
		store := value.Store
		if slices.ContainsFunc(reader.Writes, func(w check.Write) bool { return w.Memory == store }) ||
			store == graph.Graph.Input && !slices.ContainsFunc(use.Call.Sources, func(s budget.Source) bool { return s.Producer != nil }) {
			c.addSmallerStore(store, graph.Worst.Float())
		} else {
			c.addRemoval(reader, source, potential+use.Times*use.Call.Tries.Float()*use.Call.Prompt.Instructions.Float())
		}
		if fields := source.Reads[0].Decl.Fields; len(source.Reads) == 1 && len(fields) == 1 && value.Saved == nil {
			c.addBound(&store.Origin, nil, store.Decl.Fields.Find(fields[0].Name), size, potential)
		}
	}
}

// addRemoval proposes that a node no longer reads a context or a memory.
func (c *candidates) addRemoval(reader *check.Node, source *budget.Source, potential float64) {
	first := source.Reads[0]
	c.add(first.Decl, candidate{reader.File.At(first.Decl.Span), potential, func() (string, budget.Change) {
		edited := *reader
		edited.Reads = slices.DeleteFunc(slices.Clone(reader.Reads), func(read check.Read) bool { return read.Symbol == first.Symbol })
		return fmt.Sprintf("take `%s` out of the reads of `%s`", first.Decl.Name.Name, reader.Name), budget.Change{Node: reader, NewNode: &edited}
	}})
}

// addSmallerStore proposes half the size for a context or a memory.
func (c *candidates) addSmallerStore(store *check.Store, potential float64) {
	declared := store.Decl.MaxTokens
	limit, useful := half(budget.Tokens(declared.Value))
	if !useful {
		return
	}
	c.add(store, candidate{store.File.At(declared.Span), potential, func() (string, budget.Change) {
		from, to := syntax.FormatCounts(declared.Value, limit)
		return fmt.Sprintf("lower `max_tokens` of `%s` from %s to %s", store.Name, from, to), budget.Change{Store: store, Count: budget.Tokens(limit)}
	}})
}

// addBound proposes TokenBounded for a field of a context, or of a producer's output.
func (c *candidates) addBound(in *check.Origin, producer *check.Node, field *syntax.Field, size budget.Tokens, potential float64) {
	limit, useful := half(size)
	if field == nil || !useful {
		return
	}
	if _, limited := prompt.TokenLimit(field.Type); limited {
		return
	}
	c.add(field, candidate{in.File.At(field.Span), potential, func() (string, budget.Change) {
		edited := *field
		edited.Type = &syntax.Type{Kind: syntax.BoundedType, Elem: field.Type, Limit: limit}
		return fmt.Sprintf("wrap the type of `%s` in `TokenBounded<…, %d>`", field.Name.Name, limit), budget.Change{Node: producer, Field: field, NewField: &edited}
	}})
}
