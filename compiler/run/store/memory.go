package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/jsonobject"
	"github.com/graft-lang/graft-action/compiler/load"
)

// WithMemoryKey returns the same working folder with the memories of one user or thread. The empty
// key stands for the memories of runs that have none.
//
// A key can be any text, so its folder is named by a hash. The key's first letters and digits are
// there only to help people find it.
func (d *Dir) WithMemoryKey(key string) *Dir {
	if key == "" {
		return &Dir{root: d.root}
	}
	words := strings.FieldsFunc(strings.ToLower(key), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	hash := sha256.Sum256([]byte(key))
	return &Dir{root: d.root, key: fmt.Sprintf("key-%.24s-%x", strings.Join(words, "-"), hash[:16])}
}

func (d *Dir) memoryFile(name string) string {
	return path.Join(memoryDir, d.key, strings.ToLower(name)+".json")
}

// StoredMemories returns the files that hold a memory, under every key, in a folder where runs start.
func StoredMemories(folder fs.FS, name string) []string {
	base := strings.ToLower(name) + ".json"
	plain, _ := fs.Glob(folder, path.Join(memoryDir, base)) // a name holds no character of a pattern
	keyed, _ := fs.Glob(folder, path.Join(memoryDir, "*", base))
	return append(plain, keyed...)
}

func (d *Dir) memoryLock(name string) string {
	return path.Join(d.key, "memory-"+strings.ToLower(name))
}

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
		return d.Probe(path.Join(memoryDir, d.key))
	}
	return nil
}

func (d *Dir) readMemory(name string) (*jsonobject.Object, error) {
	file := d.memoryFile(name)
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

// A MemoryLock keeps all other writers away from some memories.
type MemoryLock struct {
	dir   *Dir
	locks []*flock.Flock
}

// LockMemories waits until no other run holds any of the memories, and calls waiting, if set, for
// each that it has to wait for. Locks are taken in order of name, so callers cannot deadlock as
// long as each holds one MemoryLock at a time.
func (d *Dir) LockMemories(ctx context.Context, names []string, waiting func(name string)) (*MemoryLock, error) {
	held := &MemoryLock{dir: d}
	byFile := func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) }
	for _, name := range slices.CompactFunc(slices.SortedFunc(slices.Values(names), byFile), strings.EqualFold) {
		lock, err := d.lock(ctx, d.memoryLock(name), func() {
			if waiting != nil {
				waiting(name)
			}
		})
		if err != nil {
			return nil, errors.Join(fmt.Errorf("cannot lock memory %s: %w", name, err), held.Unlock())
		}
		held.locks = append(held.locks, lock)
	}
	return held, nil
}

// Merge replaces some fields of a memory that l holds. All the others keep their place and their text.
func (l *MemoryLock) Merge(name string, fields map[string]any) error {
	stored, err := l.dir.readMemory(name)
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
	if err := l.dir.Write(l.dir.memoryFile(name), append(layout.Object(stored), '\n')); err != nil {
		return fmt.Errorf("cannot save memory %s: %w", name, err)
	}
	return nil
}

// Unlock releases the memories.
func (l *MemoryLock) Unlock() (err error) {
	for _, lock := range l.locks {
		err = errors.Join(err, lock.Unlock())
	}
	return err
}
