package load

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/graft-lang/graft-action/compiler/internal/memo"
)

// Disk returns the files in and around a folder that is in no repository: names may lead above it.
// root must be absolute and free of links.
func Disk(root string) Source { return &resolver{Tree: DiskTree(root), root: root} }

// DiskTree returns the storage of a folder on disk.
func DiskTree(root string) Tree { return &disk{prefix: strings.TrimSuffix(root, "/") + "/"} }

type disk struct {
	prefix  string
	folders memo.Map[string, *folder]
}

// A folder caches its listing, which after a few look-ups is cheaper than a system call for each.
type folder struct {
	asked   atomic.Int64
	listing sync.Once
	entries []fs.DirEntry // sorted
}

// fewLookups is how many entries of a folder are asked about before it is listed.
const fewLookups = 8

func (d *disk) folder(name string) *folder {
	return d.folders.Get(name, func() *folder { return new(folder) })
}

// entries returns what is in a folder, or as much as can be read.
func (d *disk) entries(name string) []fs.DirEntry {
	f := d.folder(name)
	f.listing.Do(func() { f.entries, _ = os.ReadDir(d.prefix + name) })
	return f.entries
}

func (d *disk) Type(name string) (fs.FileMode, error) {
	const ignoresCase = runtime.GOOS == "darwin" || runtime.GOOS == "windows"
	if parent, base := split(name); ignoresCase || d.folder(parent).asked.Add(1) > fewLookups {
		entries := d.entries(parent)
		i, found := slices.BinarySearchFunc(entries, base, func(e fs.DirEntry, base string) int { return strings.Compare(e.Name(), base) })
		if found {
			return entries[i].Type(), nil
		}
		if ignoresCase && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), base) }) {
			return 0, ErrMissing // the name differs in case, so Linux and git would not find it
		}
	}
	info, err := os.Lstat(d.prefix + name)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENAMETOOLONG), errors.Is(err, syscall.EINVAL):
		return 0, ErrMissing
	case err != nil:
		return 0, err
	}
	return info.Mode().Type(), nil
}

func (d *disk) ReadLink(name string) (string, error) { return os.Readlink(d.prefix + name) }

func (d *disk) Read(name string) ([]byte, error) {
	return readFile(d.prefix + name)
}

func (d *disk) List(folder string) []string {
	entries := d.entries(folder)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}
