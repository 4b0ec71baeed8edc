//go:build unix

package atomicfile_test

import (
	"errors"
	"os"
	"syscall"
	"testing"

	"github.com/graft-lang/graft-action/compiler/atomicfile"
)

func TestRootKeepsAFilesOwner(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("only root can give a file away")
	}
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	if err := errors.Join(root.WriteFile("a", nil, 0o640), root.Chown("a", 1234, 5678), atomicfile.Write(root, "a", []byte("new"))); err != nil {
		t.Fatal(err)
	}
	info, err := root.Stat("a")
	if err != nil {
		t.Fatal(err)
	}
	if stat := info.Sys().(*syscall.Stat_t); stat.Uid != 1234 || stat.Gid != 5678 || info.Mode() != 0o640 || info.Size() != 3 {
		t.Errorf("got owner %d:%d, mode %v and %d bytes", stat.Uid, stat.Gid, info.Mode(), info.Size())
	}
}
