// Package load reads source files and links them into an import graph.
package load

import "errors"

// A Source is a tree of files: the disk, a git revision, the index, or memory. Names are relative
// to its root, with forward slashes. It is safe for concurrent use.
type Source interface {
	// Resolve returns the canonical name of the file that name leads to, through any symbolic links.
	Resolve(name string) (string, error)
	// Read returns the bytes of a file, given its canonical name.
	Read(name string) ([]byte, error)
}

// Why a Source cannot give a file. These become findings; any other error means that the tool
// could not do its job.
var (
	ErrMissing   = errors.New("no such file")
	ErrOutside   = errors.New("outside the repository")
	ErrIrregular = errors.New("not a regular file")
	ErrTooLarge  = errors.New("larger than 16 MiB")
)

// MaxFileSize is the size of the largest file that a Source reads.
const MaxFileSize = 16 << 20
