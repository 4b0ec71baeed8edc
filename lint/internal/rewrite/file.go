// Package rewrite changes source files: it applies fixes to text, and saves text the way that the
// file was saved before.
package rewrite

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/graft-lang/graft-action/compiler/atomicfile"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
)

var (
	errLossy    = errors.New("it holds bytes that are not valid UTF-16, which rewriting would lose")
	errReadOnly = errors.New("it is read-only")
	errStale    = errors.New("it has changes on disk that were not checked")
)

// Save atomically replaces the text old of a file with text, in the same encoding and mode. It
// refuses where that would lose anything. name is canonical and relative to the folder root, so
// that the target of a link is saved and the link stays. If old is empty, the file need not exist.
func Save(root, name, old, text string) error {
	if err := save(root, filepath.FromSlash(name), old, text); err != nil {
		return fmt.Errorf("%s is left as it is: %w", name, err)
	}
	return nil
}

func save(folder, name, old, text string) error {
	if !filepath.IsLocal(name) { // outside git, a user may name a file above the root
		folder, name = filepath.Split(filepath.Join(folder, name))
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	if _, err := root.Lstat(name); old == "" && errors.Is(err, fs.ErrNotExist) {
		return atomicfile.Write(root, name, []byte(text))
	}
	current, err := root.ReadFile(name)
	if err != nil {
		return err
	}
	if decoded, err := load.Decode(current); err != nil || decoded != old {
		return errStale
	}
	if same, err := encode(old, current); err != nil || !bytes.Equal(same, current) {
		return errLossy
	}
	data, err := encode(text, current)
	if err != nil {
		return err
	} else if len(data) > load.MaxFileSize {
		return fmt.Errorf("it would be %w", load.ErrTooLarge)
	}
	if readOnly(root, name) {
		return errReadOnly
	}
	return atomicfile.Write(root, name, data)
}

// readOnly reports whether a file is marked so, or is not this user's to write. Replacing it would
// work all the same, as that needs only the folder.
func readOnly(root *os.Root, name string) bool {
	file, err := root.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return errors.Is(err, fs.ErrPermission)
	}
	defer file.Close()
	info, err := file.Stat()
	return err == nil && info.Mode()&0o222 == 0 // root may open anything
}

// ClearUp removes what a run that was killed while saving left beside some files.
func ClearUp(root string, names []string) {
	folders := make([]string, len(names))
	for i, name := range names {
		folders[i] = path.Dir(name)
	}
	for _, folder := range sorted.Set(folders) {
		atomicfile.RemoveTemporaries(filepath.Join(root, folder))
	}
}

// encode undoes load.Decode: it gives text the byte order mark of like, and the encoding that it names.
func encode(text string, like []byte) ([]byte, error) {
	for _, marked := range []encoding.Encoding{
		encoding.Nop, // UTF-8, with any invalid bytes as they are
		unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		const byteOrderMark = "\ufeff"
		if mark, _ := marked.NewEncoder().Bytes([]byte(byteOrderMark)); bytes.HasPrefix(like, mark) {
			return marked.NewEncoder().Bytes([]byte(byteOrderMark + text))
		}
	}
	return []byte(text), nil
}
