//go:build !unix

package load

import (
	"errors"
	"io/fs"
	"os"
)

func readFile(name string) ([]byte, error) {
	switch info, err := os.Lstat(name); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, ErrMissing
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, ErrIrregular
	case info.Size() > MaxFileSize:
		return nil, ErrTooLarge
	}
	return os.ReadFile(name)
}
