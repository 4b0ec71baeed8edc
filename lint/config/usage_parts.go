package config

// A usage file can hold thousands of entries, and the YAML library needs about forty times a
// document's size in memory. So a large file is cut, at lines that begin an entry, into parts that are
// small usage files themselves. Those are parsed in parallel, or only where they are needed.
//
// The cuts are guesses. If any part has a mistake, as when it uses an anchor from another part, the
// file is parsed again in one piece, and that result counts.

import (
	"context"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/graft-lang/graft-action/lint/internal/yamlfile"
	"github.com/graft-lang/graft-action/lint/parallel"
)

const (
	// usageScale lets a usage file, which is mostly generated, be larger than a configuration: 8 MiB.
	usageScale = 32
	// A file of more than wholeSize bytes is cut into parts of at least partSize.
	wholeSize, partSize = 32 << 10, 2 << 10

	partHeader = pipelinesKey + ":\n"
)

// A usagePart is some whole lines of a usage file.
type usagePart struct {
	text  string
	above int  // the number of lines before it
	whole bool // it is the whole file
}

// header returns what must come before the part to make it a usage file.
func (p usagePart) header() string {
	if p.above == 0 {
		return ""
	}
	return partHeader
}

// mayName reports whether the part can have an entry for one of some files, however its path is spelt.
func (p usagePart) mayName(files []string) bool {
	has := func(text string) bool { return strings.Contains(p.text, text) }
	return slices.ContainsFunc(files, has) || slices.ContainsFunc([]string{`\`, "//", "./", "''"}, has)
}

func usageReader(whole bool) *usageParser {
	p := &usageParser{yamlfile.Reader{File: UsageFileName, GoesOn: true}}
	if whole {
		p.Scale = usageScale
	}
	return p
}

// splitUsage cuts a large file that is laid out as UpdateUsage lays it out. Any other is one part.
func splitUsage(text string) (parts []usagePart) {
	if len(text) <= wholeSize || usageReader(true).CheckSize(text) != nil || !startsAsWritten(text) {
		return []usagePart{{text: text, whole: true}}
	}
	for rest, above := text, 0; rest != ""; {
		end := min(partSize, len(rest))
		end += nextEntry(rest[end:])
		part := usagePart{text: rest[:end], above: above}
		// Each part could be valid even though the file has several documents.
		if strings.Contains(part.text, "\n---") || strings.Contains(part.text, "\n...") {
			return []usagePart{{text: text, whole: true}}
		}
		parts, rest, above = append(parts, part), rest[end:], above+strings.Count(part.text, "\n")
	}
	return parts
}

// startsAsWritten reports whether a file starts with `pipelines:` and then an entry.
func startsAsWritten(text string) bool {
	afterKey := false
	for line := range strings.Lines(text[:partSize]) {
		switch {
		case isComment(line):
		case !afterKey && strings.TrimRight(line, " \r\n") == pipelinesKey+":":
			afterKey = true
		default:
			return afterKey && beginsEntry(line)
		}
	}
	return false
}

// nextEntry returns the offset of the first entry, with the comments above it, in a text that starts
// in mid-line. If there is none, it returns the text's length.
func nextEntry(text string) int {
	at, afterValue := 0, 0
	for line := range strings.Lines(text) {
		if afterValue > 0 && beginsEntry(line) {
			return afterValue
		}
		if at > 0 && !isComment(line) {
			afterValue = at + len(line)
		}
		at += len(line)
	}
	return len(text)
}

func beginsEntry(line string) bool {
	return strings.Contains(line, ".gft#") && strings.HasPrefix(line, "  ") && !strings.ContainsAny(line[2:3], " \t#:")
}

// isComment is true of an empty line too.
func isComment(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

// readParts returns the entries in some parts of a text. If use is set, it is given each valid part's
// index, document and entries, on several goroutines. With a mistake, it starts again with the whole text.
func readParts(text string, parts []usagePart, use func(i int, part usagePart, document *yaml.Node, entries Usage) error) (Usage, error) {
	found := make([]Usage, len(parts))
	err := parallel.For(context.Background(), len(parts), func(i int) error {
		part, p := parts[i], usageReader(parts[i].whole)
		document := p.Root(part.header() + part.text)
		if found[i] = p.entries(yamlfile.Top(document)); p.Err() != nil || use == nil {
			return p.Err()
		}
		return use(i, part, document, found[i])
	})
	usage, count := Usage{}, 0
	for i, entries := range found {
		for name, entry := range entries {
			entry.Line += parts[i].above - strings.Count(parts[i].header(), "\n")
			usage[name], count = entry, count+1
		}
	}
	switch {
	case err == nil && count == len(usage): // else a name is in two parts
		return usage, nil
	case parts[0].whole:
		return nil, err
	}
	return readParts(text, []usagePart{{text: text, whole: true}}, use)
}
