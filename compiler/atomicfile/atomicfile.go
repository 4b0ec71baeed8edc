// Package atomicfile replaces files so that a reader, or a crash, finds the old content or the new
// and never a part of either.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the named file below root with data, or creates it, and syncs it to the disk.
// An existing file keeps its mode, and its owner and group where this user may set them. A symbolic
// link at name is replaced, not followed.
func Write(root *os.Root, name string, data []byte) (err error) {
	const maxTries = 3
	for range maxTries { // another process's RemoveTemporaries may take the temporary file away
		if err = write(root, name, data); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return err
}

func write(root *os.Root, name string, data []byte) error {
	dir := filepath.Dir(name)
	temporary := filepath.Join(dir, TemporaryName())
	old, err := root.Stat(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if err = errors.Join(fill(file, old, data), file.Close()); err == nil {
		err = root.Rename(temporary, name)
	}
	if err != nil {
		return errors.Join(err, root.Remove(temporary))
	}
	// Syncing the folder makes the rename durable. Windows and some file systems cannot.
	if folder, err := root.Open(dir); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
	return nil
}

// TemporaryName returns a new name for a file that is about to be renamed or removed.
func TemporaryName() string { return ".graft-" + rand.Text() + ".tmp" }

// RemoveTemporaries removes from a folder the temporary files that killed writers left. Any that it
// cannot remove stay for the next time.
func RemoveTemporaries(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if left, _ := filepath.Match(".graft-*.tmp", entry.Name()); left && entry.Type().IsRegular() {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}

func fill(file *os.File, old fs.FileInfo, data []byte) error {
	if old != nil {
		keepOwner(file, old)
		if err := file.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	if _, err := file.Write(data); err != nil {
		return err
	}
	return file.Sync()
}
