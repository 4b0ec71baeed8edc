package rules

import (
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/codes"
)

var memoryFieldNeverWritten = rule{codes.MemoryFieldNeverWritten, func(p *pass) {
	for _, memory := range p.Memories {
		writers := p.writersOf(memory)
		if len(writers) == 0 {
			continue
		}
		for i := range memory.Decl.Fields.List {
			field := memory.Decl.Fields.List[i].Name
			if !p.spend(len(writers)) || slices.ContainsFunc(writers, func(n *check.Node) bool { return p.mayHave(n, field.Name) }) {
				continue
			}
			d := p.report(field.Span, "no node that writes `%s` produces `%s`, so it is never saved", memory.Name, field.Name).
				WithHelp("a write saves the output's fields that the memory also has; let `%s` produce `%s`, or remove the field", writers[0].Name, field.Name)
			p.suggestRename(d, memory, field.Name, writers)
		}
	}
}}

// writersOf returns the nodes that write a memory. It returns none if one of them saves nothing,
// which is the compiler's TYPE_SCHEMA_MISMATCH.
func (p *pass) writersOf(memory *check.Store) []*check.Node {
	if !p.used(memory.Symbol, isWritten) {
		return nil
	}
	var writers []*check.Node
	for _, node := range p.Nodes {
		if !p.spend(1 + len(node.Writes)) {
			return nil
		}
		for _, write := range node.Writes {
			if write.Memory != memory {
				continue
			}
			if !p.spend(len(node.Decl.Fields.List)) || !write.SavesFrom(node) {
				return nil
			}
			writers = append(writers, node)
		}
	}
	return writers
}

// suggestRename points to an unsaved output field that looks meant for the memory's field.
func (p *pass) suggestRename(d *diag.Diagnostic, memory *check.Store, wanted string, writers []*check.Node) {
	for _, writer := range writers {
		for _, field := range writer.Decl.Fields.List {
			name := field.Name.Name
			if !p.spend(1) {
				return
			}
			if memory.Decl.Fields.Find(name) == nil && (strings.Contains(name, wanted) || p.speller.Nearest(wanted, slices.Values([]string{name})) != "") {
				d.WithRelated(writer.File.At(field.Name.Span), "`%s` produces this instead", writer.Name).
					WithHelp("a write saves fields by name; if `%s` is meant for it, rename that to `%s`", name, wanted)
				return
			}
		}
	}
}

var memoryTypeMismatch = rule{codes.MemoryTypeMismatch, func(p *pass) {
	for _, node := range p.Nodes {
		for _, write := range node.Writes {
			if write.Memory != nil && p.spend(len(node.Decl.Fields.List)) {
				p.checkWrittenTypes(node, write)
			}
		}
	}
}}

// savedField returns the field of the memory in which a write saves a field of the output, or nil.
func savedField(write check.Write, name string) *syntax.Field {
	if write.Memory == nil || !write.Saves(name) {
		return nil
	}
	return write.Memory.Decl.Fields.Find(name)
}

func (p *pass) checkWrittenTypes(node *check.Node, write check.Write) {
	for i := range node.Decl.Fields.List {
		field := &node.Decl.Fields.List[i]
		name := field.Name.Name
		if saved := savedField(write, name); saved != nil && !p.fits(field.Type, saved.Type) {
			p.reportIn(node, field.Name.Span, "`%s` writes `%s` as `%s`, but memory `%s` declares it as `%s`, so its readers get the wrong shape", node.Name, name, field.Type, write.Memory.Name, saved.Type).
				WithRelated(p.At(saved.Name.Span), "the memory's field")
		}
	}
}
