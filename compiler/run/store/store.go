// Package store reads and writes the .graft folder: memories and the sessions of runs. It never
// follows a symbolic link out of the working folder.
package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/graft-lang/graft-action/compiler/atomicfile"
	"github.com/graft-lang/graft-action/compiler/jsonobject"
	"github.com/graft-lang/graft-action/compiler/load"
)

// The folders, relative to the working folder.
const (
	memoryDir  = ".graft/memory"
	SessionDir = ".graft/session"
	lockDir    = ".graft/locks"
)

var layout = jsonobject.Layout{Indent: "  "}

// A Dir is an open working folder. Names in it have forward slashes. It is safe for concurrent use.
type Dir struct {
	root *os.Root
	key  string // the folder of a memory key, or ""
}

// Open opens a working folder. It creates nothing.
func Open(dir string) (*Dir, error) {
	root, err := os.OpenRoot(dir)
	return &Dir{root: root}, err
}

// Close releases the folder.
func (d *Dir) Close() error { return d.root.Close() }

// Prepare creates the .graft folders, and has git ignore all in them but the memories that have no key.
func (d *Dir) Prepare() error {
	for _, dir := range []string{memoryDir, SessionDir} {
		if err := d.mkdir(dir); err != nil {
			return err
		}
	}
	if d.key != "" { // these belong to the pipeline's users, and not in its repository
		if err := d.Ignore(memoryDir, "/key-*/\n"); err != nil {
			return err
		}
	}
	return d.Ignore(".graft", "/locks/\n/session/\n/token_log*.txt\n.graft-*.tmp\n")
}

// Ignore gives a folder a .gitignore, unless it has one. The file ignores itself, so that a run leaves nothing to commit.
func (d *Dir) Ignore(folder, patterns string) error {
	name := path.Join(folder, ".gitignore")
	if _, err := d.root.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return d.Write(name, []byte("/.gitignore\n"+patterns))
}

func (d *Dir) mkdir(folder string) error {
	err := d.root.MkdirAll(folder, 0o777)
	if err == nil {
		return nil
	}
	if link := d.linkOn(folder); link != "" {
		err = fmt.Errorf("%w (the symbolic link %s must be relative, and lead to a folder inside %s)", err, link, d.root.Name())
	}
	return fmt.Errorf("cannot create the folder %s: %w", d.Path(folder), err)
}

// linkOn returns the last symbolic link on the way to name, name included, or "".
func (d *Dir) linkOn(name string) string {
	for ; name != "."; name = path.Dir(name) {
		if _, err := d.root.Readlink(name); err == nil {
			return name
		}
	}
	return ""
}

// Probe creates a folder and checks that it is writable.
func (d *Dir) Probe(folder string) error {
	if err := d.mkdir(folder); err != nil {
		return err
	}
	name := path.Join(folder, atomicfile.TemporaryName())
	if err := d.Create(name, nil); err != nil {
		return fmt.Errorf("cannot write to the folder %s: %w", d.Path(folder), cmp.Or(errors.Unwrap(err), err))
	}
	return d.Remove(name) // another process may have cleared it away
}

// read reads a regular file. Anything else, such as a named pipe, could block.
func (d *Dir) read(name string) ([]byte, error) {
	info, err := d.root.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: %w", name, load.ErrIrregular)
	}
	return d.root.ReadFile(name)
}

// ReadJSON decodes a file that holds one JSON object, with numbers as json.Number.
func (d *Dir) ReadJSON(name string, value any) error {
	data, err := d.read(name)
	if err != nil {
		return err
	}
	text, err := load.Decode(data)
	if err == nil {
		err = jsonobject.Unmarshal([]byte(text), value)
	}
	if err != nil {
		return fmt.Errorf("%s does not parse: %w", name, err)
	}
	return nil
}

// Write replaces a file atomically, and creates its folder.
func (d *Dir) Write(name string, data []byte) error {
	if err := d.mkdir(path.Dir(name)); err != nil {
		return err
	}
	return atomicfile.Write(d.root, d.follow(name), data)
}

// Create writes a file that must not exist yet, and creates its folder. Unlike Write, it does
// not sync.
func (d *Dir) Create(name string, data []byte) error {
	if err := d.mkdir(path.Dir(name)); err != nil {
		return err
	}
	file, err := d.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, d.root.Remove(name)) // a partial file would make the next Create fail
	}
	return nil
}

// follow resolves a symbolic link, so that Write replaces its target and keeps the link.
func (d *Dir) follow(name string) string {
	if _, err := d.root.Readlink(name); err != nil {
		return name
	}
	base, baseErr := filepath.EvalSymlinks(d.root.Name())
	target, targetErr := filepath.EvalSymlinks(d.Path(name))
	if relative, err := filepath.Rel(base, target); errors.Join(baseErr, targetErr, err) == nil {
		return relative
	}
	return name
}

// WriteJSON replaces a file with value, indented.
func (d *Dir) WriteJSON(name string, value any) error {
	data, err := layout.Value(value)
	if err != nil {
		return err
	}
	return d.Write(name, append(data, '\n'))
}

// Remove deletes a file or a folder, if it exists. It removes symbolic links, not their targets.
func (d *Dir) Remove(name string) error { return d.root.RemoveAll(name) }

// Clear removes a folder below SessionDir. It refuses a path with a symbolic link in it, which
// could lead to memory or to the user's files.
func (d *Dir) Clear(folder string) error {
	if link := d.linkOn(path.Dir(folder)); strings.HasPrefix(link, SessionDir) {
		return fmt.Errorf("%s is a symbolic link, so it is not cleared; make it a folder", d.Path(link))
	}
	return d.Remove(folder)
}

// Path returns the path of a file, for messages and for other programs.
func (d *Dir) Path(name string) string { return filepath.Join(d.root.Name(), name) }
