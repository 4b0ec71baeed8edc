// Package rewrite changes source files: it applies fixes to text, and saves text the way that the
// file was saved before.
package rewrite

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/graft-lang/graft-action/compiler/atomicfile"
	"github.com/graft-lang/graft-action/compiler/load"
)

var (
	errLossy = errors.New("it holds bytes that are not valid UTF-16, which rewriting would lose")
	errStale = errors.New("it has changes on disk that were not checked")
)

// Save atomically replaces the text old of a file with text, in the same encoding and mode. It
// refuses where that would lose anything. name is canonical and relative to the folder root, so
// that the target of a link is saved and the link stays.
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
	return atomicfile.Write(root, name, data)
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
