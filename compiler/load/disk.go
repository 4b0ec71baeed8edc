package load

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// Disk returns the files in and around a folder that is in no repository: names may lead above it.
// root must be absolute and free of links.
func Disk(root string) Source { return &resolver{Tree: DiskTree(root), root: root} }

// DiskTree returns the storage of a folder on disk.
func DiskTree(root string) Tree { return &disk{prefix: strings.TrimSuffix(root, "/") + "/"} }

type disk struct {
	prefix   string
	listings sync.Map // folder → []string
}

func (d *disk) Type(name string) (fs.FileMode, error) {
	info, err := os.Lstat(d.prefix + name)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENAMETOOLONG), errors.Is(err, syscall.EINVAL):
		return 0, ErrMissing
	case err != nil:
		return 0, err
	case (runtime.GOOS == "darwin" || runtime.GOOS == "windows") && d.differsInCase(name):
		return 0, ErrMissing // as it will be on Linux, and in git
	}
	return info.Mode().Type(), nil
}

func (d *disk) differsInCase(name string) bool {
	names, base := d.List(path.Dir(name)), path.Base(name)
	_, exact := slices.BinarySearch(names, base)
	return !exact && slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, base) })
}

func (d *disk) ReadLink(name string) (string, error) { return os.Readlink(d.prefix + name) }

func (d *disk) Read(name string) ([]byte, error) { return readFile(d.prefix + name) }

func (d *disk) List(folder string) []string {
	if names, ok := d.listings.Load(folder); ok {
		return names.([]string)
	}
	entries, _ := os.ReadDir(d.prefix + folder)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	d.listings.Store(folder, names)
	return names
}
