package rules

// A write replaces a field of a memory. So a list in a memory grows only if its writer reads it, and
// answers with the whole of it and what is new. These rules find the two ways in which that goes wrong.

import (
	"iter"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/codes"
)

var memoryListOverwritten = rule{codes.MemoryListOverwritten, func(p *pass) {
	reported := map[*syntax.Write]bool{}
	for _, body := range p.flow.Bodies {
		if !p.spend(len(body.Nodes)) {
			return
		}
		for _, writer := range body.Nodes {
			for write, field := range p.writtenLists(writer) {
				// A reader anywhere in the body excuses the write: it may pass the old items on, or be their only intended
				// consumer.
				if reported[write.Decl] || slices.ContainsFunc(body.Nodes, func(n *check.Node) bool { return p.readsField(n, write.Memory, field) }) {
					continue
				}
				reported[write.Decl] = true
				p.reportIn(writer, write.Decl.Span, "each pass of the loop replaces `%s.%s`, so it keeps only what `%s` wrote last", write.Memory.Name, field.Name.Name, writer.Name).
					WithRelated(p.At(body.Loop.Decl.Loop.Header), "the loop").
					WithHelp("a node that reads `%s` after the loop gets every pass's result, with no memory; to keep them for later runs, let that node write `%s`", writer.OutputName(), write.Memory.Name)
			}
		}
	}
}}

var memoryOutgrowsWriter = rule{codes.MemoryOutgrowsWriter, func(p *pass) {
	rooms := map[*syntax.Field]int64{} // each takes a pass over all of its memory's writers
	for _, writer := range p.Nodes {
		for write, field := range p.writtenLists(writer) {
			memory, name, answer := write.Memory, field.Name.Name, writer.Decl.Out.Value
			if !p.readsField(writer, memory, field) || isBounded(writer.Decl.Fields.TypeOf(name), answer) || isBounded(field.Type, answer) {
				continue
			}
			if _, known := rooms[field]; !known {
				rooms[field] = p.roomFor(memory, field)
			}
			if room := rooms[field]; room > answer {
				p.reportIn(writer, write.Decl.Span, "`%s.%s` can grow to %s tokens, but `%s` must repeat all of it in an answer of %s, so its calls will fail or lose items", memory.Name, name, budget.Tokens(room), writer.Name, budget.Tokens(answer)).
					WithRelated(p.At(memory.Decl.MaxTokens.Span), "the memory's size").
					WithHelp("a write replaces the field; raise the output budget of `%s`, or lower `max_tokens` and instruct the node to drop or sum up old items", writer.Name)
				break
			}
		}
	}
}}

// writtenLists yields each write of a node with each field of the memory that it replaces and that can gain items.
func (p *pass) writtenLists(node *check.Node) iter.Seq2[check.Write, *syntax.Field] {
	return func(yield func(check.Write, *syntax.Field) bool) {
		for _, write := range node.Writes {
			if write.Memory == nil || !p.spend(len(node.Decl.Fields.List)) {
				continue
			}
			for name := range node.Decl.Fields.Names() {
				if field := savedField(write, name); field != nil && holdsItems(field.Type) && !yield(write, field) {
					return
				}
			}
		}
	}
}

// holdsItems reports whether a type is a list or a map, or a struct that has one.
func holdsItems(t *syntax.Type) bool {
	t = t.Base()
	return t.Kind == syntax.ListType || t.Kind == syntax.MapType ||
		slices.ContainsFunc(t.Fields.List, func(field syntax.Field) bool { return holdsItems(field.Type) })
}

// isBounded reports whether a type is a TokenBounded of at most so many tokens, or an optional one.
func isBounded(t *syntax.Type, tokens int64) bool {
	limit, limited := prompt.TokenLimit(t)
	return limited && limit <= tokens
}

func (p *pass) readsField(node *check.Node, memory *check.Store, field *syntax.Field) bool {
	return !p.spend(1+len(node.Reads)) || slices.ContainsFunc(node.Reads, func(read check.Read) bool {
		return read.Symbol == memory.Symbol && read.Decl.Takes(field.Name.Name)
	})
}

// roomFor returns how much of a memory is left for a field, once the nodes that write only other
// fields have filled those.
func (p *pass) roomFor(memory *check.Store, field *syntax.Field) int64 {
	room, name := memory.Decl.MaxTokens.Value, field.Name.Name
	for _, writer := range p.writersOf(memory) {
		writesField := func(write check.Write) bool { return savedField(write, name) == field }
		if writer.Decl.Fields.Find(name) == nil || !slices.ContainsFunc(writer.Writes, writesField) {
			room = max(0, room-writer.Decl.Out.Value)
		}
	}
	if !p.spend(0) {
		return 0
	}
	return room
}
