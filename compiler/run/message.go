package run

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// Message returns the data part of the call's prompt. Each value and each item is in it once.
func (c *Call) Message() string {
	message := c.message()
	return message.String()
}

// Sizes returns the tokens of each value in the call's message, by the first name that it is read
// under. A loop's item counts for the read that names its list.
func (c *Call) Sizes() map[string]int64 {
	message, sizes := c.message(), map[string]int64{}
	for _, entry := range message.Reads {
		sizes[entry.Names[0]] = TokensOf(len(entry.JSON))
	}
	for _, s := range c.sources {
		for _, name := range s.names {
			sizes[name] += 0 // an absent value, or a second name, is listed too
		}
		for i, loop := range c.Iterations {
			if slices.Contains(s.iterated, loop.field()) && loop.Source == s.deliveries[s.currentAt].node {
				sizes[s.names[0]] += TokensOf(len(message.Items[i].JSON))
			}
		}
	}
	return sizes
}

func (c *Call) message() prompt.Message {
	message := prompt.Message{Refused: c.Refused}
	for i, item := range c.items {
		message.Items = append(message.Items, prompt.Entry{Names: []string{c.itemName(i)}, JSON: JSON(item)})
	}
	for _, s := range c.sources {
		var value any
		switch {
		case s.absent():
			message.Absent = append(message.Absent, s.names...)
			continue
		case slices.ContainsFunc(s.reads, isWhole):
			value = c.withoutItems(s, message.Items).value(func(_ int, object Object) Object { return object })
		default:
			all := slices.DeleteFunc(fieldsOf(s.reads), func(f syntax.Ident) bool { return slices.Contains(s.iterated, f.Name) })
			if len(all) == 0 { // only items are read
				continue
			}
			// A read that names an item gets only the element of a list that the item is from.
			ofEach := fieldsOf(slices.DeleteFunc(slices.Clone(s.reads), s.namesItem))
			value = s.value(func(i int, object Object) Object {
				if i == s.currentAt || !s.isList {
					return selected(object, all)
				}
				return selected(object, ofEach)
			})
		}
		message.Reads = append(message.Reads, prompt.Entry{Names: s.names, JSON: JSON(value)})
	}
	return message
}

// PromptTokens returns the size of the call's whole prompt, with the allowance for what Claude Code adds.
func (c *Call) PromptTokens() int64 {
	return prompt.Allowance + TokensOf(len(prompt.System(c.Node))+len(prompt.Schema(&c.Node.Decl.Fields))+len(c.Message()))
}

// itemName returns the name of a loop's item, with the loop's depth if an inner loop has that name too.
func (c *Call) itemName(depth int) string {
	name := c.Iterations[depth].Loop.Decl.Loop.Binding.Name
	if slices.ContainsFunc(c.Iterations[depth+1:], func(inner Iteration) bool { return inner.Loop.Decl.Loop.Binding.Name == name }) {
		return fmt.Sprint(name, "#", depth+1)
	}
	return name
}

// withoutItems is for a whole read of the output that a loop iterates. In its list, it replaces the
// current item with a reference such as "(see items.task)", unless the item is shorter than that.
func (c *Call) withoutItems(s *source, items []prompt.Entry) *source {
	changed := *s
	changed.objects = slices.Clone(s.objects)
	for i, loop := range c.Iterations {
		reference := "(see items." + items[i].Names[0] + ")"
		from := slices.IndexFunc(s.deliveries, func(d delivery) bool { return d.answer == loop.from.answer })
		if from < 0 || len(items[i].JSON) <= len(JSON(reference)) {
			continue
		}
		list, _ := changed.objects[from][loop.field()].([]any)
		if at := slices.IndexFunc(list, func(item any) bool { return reflect.DeepEqual(item, c.items[i]) }); at >= 0 {
			list = slices.Clone(list)
			list[at] = reference
			changed.objects[from] = With(changed.objects[from], loop.field(), list)
		}
	}
	return &changed
}
