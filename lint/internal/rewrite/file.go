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

// A File is a source file as it was read.
type File struct {
	Name string // canonical, so that saving goes to the target of a link and keeps the link
	Text string
	data []byte
}

// Read reads the file with the given canonical name.
func Read(source load.Source, name string) (*File, error) {
	data, err := source.Read(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	text, err := load.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &File{Name: name, Text: text, data: data}, nil
}

var (
	errLossy = errors.New("it holds bytes that are not valid UTF-16, which rewriting would lose")
	errStale = errors.New("it has changes on disk that were not checked")
)

// Save atomically replaces the file below the folder root with text, in the same encoding and mode.
// It refuses where that would lose anything.
func (f *File) Save(root, text string) error {
	if err := f.save(root, text); err != nil {
		return fmt.Errorf("%s is left as it is: %w", f.Name, err)
	}
	return nil
}

func (f *File) save(folder, text string) error {
	if same, err := f.encode(f.Text); err != nil || !bytes.Equal(same, f.data) {
		return errLossy
	}
	data, err := f.encode(text)
	if err != nil {
		return err
	}
	if len(data) > load.MaxFileSize {
		return fmt.Errorf("it would be %w", load.ErrTooLarge)
	}
	name := filepath.FromSlash(f.Name)
	if !filepath.IsLocal(name) { // outside git, a user may name a file above the root
		folder, name = filepath.Split(filepath.Join(folder, name))
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	if current, err := root.ReadFile(name); err != nil {
		return err
	} else if !bytes.Equal(current, f.data) {
		return errStale
	}
	return atomicfile.Write(root, name, data)
}

// encode undoes load.Decode: it gives text the file's byte order mark and the encoding that it names.
func (f *File) encode(text string) ([]byte, error) {
	for _, marked := range []encoding.Encoding{
		encoding.Nop, // UTF-8, with any invalid bytes as they are
		unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		const byteOrderMark = "\ufeff"
		if mark, _ := marked.NewEncoder().Bytes([]byte(byteOrderMark)); bytes.HasPrefix(f.data, mark) {
			return marked.NewEncoder().Bytes([]byte(byteOrderMark + text))
		}
	}
	return []byte(text), nil
}
