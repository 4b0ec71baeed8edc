//go:build unix

package load

import (
	"errors"
	"io/fs"
	"syscall"
)

// readFile reads a regular file in four system calls; os.ReadFile takes ten, and waits for ever on
// a named pipe.
func readFile(name string) ([]byte, error) {
	const flags = syscall.O_RDONLY | syscall.O_CLOEXEC | syscall.O_NONBLOCK | syscall.O_NOFOLLOW
	fd, err := uninterrupted(func() (int, error) { return syscall.Open(name, flags, 0) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrMissing
	} else if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	defer syscall.Close(fd)

	var stat syscall.Stat_t
	switch err := syscall.Fstat(fd, &stat); {
	case err != nil:
		return nil, &fs.PathError{Op: "stat", Path: name, Err: err}
	case stat.Mode&syscall.S_IFMT != syscall.S_IFREG:
		return nil, ErrIrregular
	case stat.Size > MaxFileSize:
		return nil, ErrTooLarge
	}
	data := make([]byte, stat.Size)
	for filled := 0; filled < len(data); {
		n, err := uninterrupted(func() (int, error) { return syscall.Read(fd, data[filled:]) })
		if err != nil {
			return nil, &fs.PathError{Op: "read", Path: name, Err: err}
		}
		if n == 0 {
			return data[:filled], nil
		}
		filled += n
	}
	return data, nil
}

func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, syscall.EINTR) {
			return n, err
		}
	}
}
