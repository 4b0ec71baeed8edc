package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/jsonobject"
	"github.com/graft-lang/graft-action/compiler/load"
)

func memoryFile(name string) string { return memoryDir + "/" + strings.ToLower(name) + ".json" }

// ReadMemory returns what a memory holds, with numbers as json.Number. One that was never written
// is empty. Writes are atomic, so reading needs no lock and creates nothing.
func (d *Dir) ReadMemory(name string) (map[string]any, error) {
	stored, err := d.readMemory(name)
	if err != nil {
		return nil, err
	}
	var fields map[string]any
	err = jsonobject.Unmarshal(layout.Object(stored), &fields)
	return fields, err
}

// CheckMemories reports a damaged or unwritable memory, so that a run can fail before its first call.
func (d *Dir) CheckMemories(p *check.Program) error {
	for _, memory := range p.Memories {
		if _, err := d.readMemory(memory.Name); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(p.Nodes, func(n *check.Node) bool { return len(n.Writes) > 0 }) {
		return d.Probe(memoryDir)
	}
	return nil
}

func (d *Dir) readMemory(name string) (*jsonobject.Object, error) {
	file := memoryFile(name)
	data, err := d.read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return new(jsonobject.Object), nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read memory %s: %w", name, err)
	}
	text, err := load.Decode(data)
	var stored *jsonobject.Object
	if err == nil {
		stored, err = jsonobject.Parse([]byte(text))
	}
	if err != nil {
		return nil, fmt.Errorf("memory file %s is damaged (%w); it was left as it is, so mend or remove it", d.Path(file), err)
	}
	return stored, nil
}

// MergeMemory replaces some fields of a memory. All the others keep their place and their text.
func (d *Dir) MergeMemory(ctx context.Context, name string, fields map[string]any) error {
	return d.WithLock(ctx, "memory-"+strings.ToLower(name), func() error {
		stored, err := d.readMemory(name)
		if err != nil {
			return err
		}
		for _, field := range slices.Sorted(maps.Keys(fields)) {
			value, err := layout.Inner().Value(fields[field])
			if err != nil {
				return err
			}
			stored.Set(field, value)
		}
		return d.Write(memoryFile(name), append(layout.Object(stored), '\n'))
	})
}
