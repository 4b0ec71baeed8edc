// Package load reads source files and links them into an import graph.
package load

import (
	"errors"
	"io/fs"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Extension ends the name of every source file.
const Extension = ".gft"

// A Source is a tree of files: the disk, a git revision, the index, or memory. Names are relative
// to its root, with forward slashes. It is safe for concurrent use.
type Source interface {
	// Resolve returns the canonical name of the file that name leads to, through any symbolic links.
	// With ErrFolder it returns the canonical name of the folder.
	Resolve(name string) (string, error)
	// Trail returns the names that resolving name depends on: each link that it follows, and the
	// name where it ends, whether or not a file is there.
	Trail(name string) []string
	// Read returns the bytes of a file, given its canonical name. The caller must not change them.
	Read(name string) ([]byte, error)
	// List returns the sorted names in a folder, given its canonical name. It serves only to guess
	// at misspelt names, so a folder that cannot be read is empty.
	List(folder string) []string

	overlay(files map[string]string) Source
}

// A Tree is the storage under a Source. It follows no links: each name that it is given lies in a
// canonical folder. It is safe for concurrent use.
type Tree interface {
	// Type returns the type bits of an entry's mode, or ErrMissing.
	Type(name string) (fs.FileMode, error)
	// ReadLink returns the target of a symbolic link.
	ReadLink(name string) (string, error)
	// Read and List are as in Source.
	Read(name string) ([]byte, error)
	List(folder string) []string
}

// Why a Source cannot give a file. These become findings; any other error means that the tool
// could not do its job.
var (
	ErrMissing   = errors.New("no such file")
	ErrOutside   = errors.New("outside the repository")
	ErrFolder    = errors.New("a folder, not a file")
	ErrIrregular = errors.New("not a regular file")
	ErrLinkLoop  = errors.New("a loop of symbolic links")
	ErrTooLarge  = errors.New("larger than 16 MiB")
)

// NoFile reports whether err says that a name leads to no file that may be read.
func NoFile(err error) bool {
	return errors.Is(err, ErrMissing) || errors.Is(err, ErrOutside) || errors.Is(err, ErrFolder) ||
		errors.Is(err, ErrIrregular) || errors.Is(err, ErrLinkLoop)
}

// MaxFileSize is the size of the largest file that a Source reads.
const MaxFileSize = 16 << 20

// Decode turns a file's bytes into text. A byte order mark selects UTF-8 or UTF-16 and is dropped.
// Bytes that are not text stay as they are, for the reader to point at. The text may share data's
// memory, so the caller must not change data afterwards.
func Decode(data []byte) (string, error) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), unsafe.String(unsafe.SliceData(data), len(data)))
	return text, err
}
