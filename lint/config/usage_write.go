package config

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/lint/internal/yamlfile"
	"github.com/graft-lang/graft-action/lint/parallel"
)

const usageHeading = "# How often each pipeline runs, and how its runs go. Fill in runs-per-month to get dollars a month.\n" +
	"# `graft usage --write` replaces the other values, and keeps comments.\n"

// UpdateUsage returns the text of a usage file with new measurements of some pipelines. It keeps
// their run counts, all other entries and every comment. text is empty if there is no file yet.
func UpdateUsage(text string, measured Usage) (string, error) {
	// The library takes the second half of a Windows line end for an empty line after a comment.
	crlf, text := strings.Contains(text, "\r\n"), strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	parts := splitUsage(text)
	updated := make([]usagePart, len(parts))
	entries, err := readParts(text, parts, func(i int, part usagePart, document *yaml.Node, entries Usage) (err error) {
		if part.whole { // it replaces any smaller parts
			updated = updated[:1]
		}
		names := slices.DeleteFunc(slices.Collect(maps.Keys(entries)), func(name string) bool { return measured[name] == nil })
		updated[i], err = part.update(document, measured, names)
		return err
	})
	if err != nil {
		return "", err
	}
	// The first new entries join the last part, and the others make new parts.
	const entriesPerPart = 50
	added := slices.DeleteFunc(slices.Sorted(maps.Keys(measured)), func(name string) bool { return entries[name] != nil })
	groups, last := slices.Collect(slices.Chunk(added, entriesPerPart)), len(updated)-1
	updated = append(updated, slices.Repeat([]usagePart{{above: 1}}, max(len(groups)-1, 0))...)
	err = parallel.For(context.Background(), len(groups), func(i int) (err error) {
		part := &updated[last+i]
		*part, err = part.update(usageReader(true).Root(part.header()+part.text), measured, groups[i])
		return err
	})
	var joined strings.Builder
	for _, part := range updated {
		joined.WriteString(part.text)
	}
	if text = joined.String(); crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if tooLarge := usageReader(true).CheckSize(text); tooLarge != nil {
		err = fmt.Errorf("%s: with these measurements, %w", UsageFileName, tooLarge)
	}
	return text, err
}

// update returns the part with the measurements of some pipelines, which it adds if they are new.
// document is the part as it was parsed.
func (p usagePart) update(document *yaml.Node, measured Usage, names []string) (usagePart, error) {
	if len(names) == 0 {
		return p, nil
	}
	heading := ""
	if document == nil {
		document = &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{mapping(0)}}
		heading = cmp.Or(lostComments(p.text, document, ""), usageHeading)
	}
	edited, x := *document, expander{room: 100_000 + 10*len(p.text)}
	if edited.Content = []*yaml.Node{x.expand(document.Content[0])}; x.room < 0 {
		return p, &Error{File: UsageFileName, Line: 1, Message: "its aliases are too many to write out"}
	}
	pipelines := blockAt(edited.Content[0], pipelinesKey)
	written := map[string][]*yaml.Node{} // each name and its entry
	for pair := range slices.Chunk(pipelines.Content, 2) {
		name, _ := cleanPipelineName(pair[0].Value)
		written[name] = pair
	}
	for _, name := range names {
		if written[name] == nil {
			written[name] = []*yaml.Node{{Kind: yaml.ScalarNode, Value: name, Style: yaml.DoubleQuotedStyle}, mapping(0)}
			pipelines.Content = append(pipelines.Content, written[name]...)
		}
		entry := asBlock(written[name])
		runs := pairOf(entry, runsKey)
		if runs == nil {
			runs = []*yaml.Node{plain(runsKey), plain("")}
		}
		fresh := mapping(0, append(slices.Clone(runs), measurements(measured[name])...)...)
		copyComments(entry, fresh)
		entry.Content = fresh.Content
	}
	text, err := yamlfile.Encode(&edited)
	text = heading + strings.Replace(text, p.header(), "", 1)
	p.text = text + lostComments(p.text, document, text)
	return p, err
}

// lostComments returns the comments of a text and its document that another text lacks, such as those
// of a node that is gone.
func lostComments(text string, document *yaml.Node, other string) string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	var visit func(*yaml.Node)
	visit = func(node *yaml.Node) {
		lines = append(lines, strings.Split(node.LineComment, "\n")...)
		for _, child := range node.Content {
			visit(child)
		}
	}
	visit(document)
	var lacking strings.Builder
	for _, line := range lines {
		if line != "" && !strings.Contains(other, line) {
			lacking.WriteString(line + "\n")
		}
	}
	return lacking.String()
}

// An expander writes out aliases and merges, so that a change to one entry changes no other.
type expander struct {
	room   int  // the nodes that it may yet make
	inFlow bool // it is between braces or brackets
}

func (x *expander) expand(node *yaml.Node) *yaml.Node {
	if x.room--; x.room < 0 {
		return mapping(0)
	}
	own := *node
	if node.Kind == yaml.AliasNode {
		own = *x.expand(node.Alias)
		own.HeadComment, own.LineComment, own.FootComment = node.HeadComment, node.LineComment, node.FootComment
		return &own
	}
	own.Anchor, own.Content = "", nil
	if node.ShortTag() == "!!null" && node.Value == "" && x.inFlow { // which the library would write as ''
		own.Value = "null"
	}
	defer func(before bool) { x.inFlow = before }(x.inFlow)
	x.inFlow = x.inFlow || node.Style&yaml.FlowStyle != 0
	var merged []*yaml.Node
	for i := 0; i < len(node.Content); i++ {
		child := x.expand(node.Content[i])
		if node.Kind != yaml.MappingNode || i%2 == 1 || child.ShortTag() != "!!merge" {
			own.Content = append(own.Content, child)
			continue
		}
		i++
		if merged = []*yaml.Node{x.expand(node.Content[i])}; merged[0].Kind == yaml.SequenceNode {
			merged = merged[0].Content
		}
	}
	for _, other := range merged {
		for pair := range slices.Chunk(other.Content, 2) {
			if pairOf(&own, pair[0].Value) == nil {
				own.Content = append(own.Content, pair...)
			}
		}
	}
	return &own
}

// pairOf returns a key of a mapping with its value, or nil.
func pairOf(parent *yaml.Node, key string) []*yaml.Node {
	for pair := range slices.Chunk(parent.Content, 2) {
		if pair[0].Value == key {
			return pair
		}
	}
	return nil
}

// blockAt returns the mapping under a key, which it adds if needed, and gives it a line for each entry.
func blockAt(parent *yaml.Node, key string) *yaml.Node {
	if parent.Style = 0; pairOf(parent, key) == nil {
		parent.Content = append(parent.Content, plain(key), mapping(0))
	}
	return asBlock(pairOf(parent, key))
}

func asBlock(pair []*yaml.Node) *yaml.Node {
	name, value := pair[0], pair[1]
	name.LineComment += value.LineComment
	*value = yaml.Node{Kind: yaml.MappingNode, Content: value.Content, HeadComment: value.HeadComment, FootComment: value.FootComment}
	return value
}

// copyComments gives the keys of a new mapping the comments of the same keys in an old one.
func copyComments(old, fresh *yaml.Node) {
	if old.Kind != yaml.MappingNode || fresh.Kind != yaml.MappingNode {
		return
	}
	for pair := range slices.Chunk(fresh.Content, 2) {
		was := pairOf(old, pair[0].Value)
		if was == nil || was[0] == pair[0] {
			continue
		}
		copyComments(was[1], pair[1])
		pair[0].HeadComment, pair[0].FootComment = was[0].HeadComment, was[0].FootComment
		lineEnd := pair[1]
		if pair[1].Kind == yaml.MappingNode && pair[1].Style == 0 {
			lineEnd = pair[0]
		}
		lineEnd.LineComment = was[0].LineComment + was[1].LineComment
		if pair[0].HeadComment+pair[0].FootComment+lineEnd.LineComment != "" {
			fresh.Style = 0
		}
	}
}

func plain(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }

func mapping(style yaml.Style, content ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Style: style, Content: content}
}

// mappingOf lists a map in the order of its keys.
func mappingOf[T any](style yaml.Style, all map[string]T, value func(T) *yaml.Node) *yaml.Node {
	node := mapping(style)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: key}, value(all[key]))
	}
	return node
}

// decimal rounds to three digits, or to a whole number if that has more.
func decimal(number float64) string {
	if math.Abs(number) < 100 {
		number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', 3, 64), 64)
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return strconv.FormatFloat(number, 'f', 0, 64)
}

func percent(share float64) *yaml.Node { return plain(decimal(100*share) + "%") }

func whole[N int64 | float64](number N) *yaml.Node {
	return plain(strconv.FormatInt(int64(math.Round(float64(number))), 10))
}

// pairs collects the entries of a mapping.
type pairs []*yaml.Node

// add leaves out a mapping that is empty.
func (p *pairs) add(key string, value *yaml.Node) {
	if value.Kind != yaml.MappingNode || len(value.Content) > 0 {
		*p = append(*p, plain(key), value)
	}
}

func measurements(entry *Pipeline) (p pairs) {
	p.add("measured-runs", whole(entry.MeasuredRuns))
	p.add("nodes", mappingOf(0, entry.Nodes, nodeMeasurements))
	p.add("items", mappingOf(0, entry.Items, func(lengths []float64) *yaml.Node {
		list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for _, length := range lengths {
			list.Content = append(list.Content, plain(decimal(length)))
		}
		return list
	}))
	p.add("needed", mappingOf(0, entry.Needed, func(needs Needs) *yaml.Node {
		node := mapping(yaml.FlowStyle)
		for _, need := range needs {
			node.Content = append(node.Content, whole(need.Tokens), whole(need.Runs))
		}
		return node
	}))
	return p
}

func nodeMeasurements(node budget.NodeUsage) *yaml.Node {
	var p pairs
	if node.Overhead != 0 {
		p.add("overhead", whole(node.Overhead))
	}
	p.add("reads", mappingOf(yaml.FlowStyle, node.Reads, percent))
	if node.Output != nil {
		p.add("output", percent(*node.Output))
	}
	if node.ToolInput+node.ToolOutput > 0 {
		p.add("tool-input", whole(node.ToolInput))
		p.add("tool-output", whole(node.ToolOutput))
	}
	if node.CacheWrites > 0 {
		p.add("cache-writes", percent(node.CacheWrites))
	}
	if node.Failures > 0 {
		p.add("failures", percent(node.Failures))
	}
	if node.RetryFailures != nil {
		p.add("retry-failures", percent(*node.RetryFailures))
	}
	p.add("routes", mappingOf(0, node.Routes, percent))
	return mapping(0, p...)
}
