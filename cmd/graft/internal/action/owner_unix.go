//go:build unix

package action

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner gives a file the owner of another. Only root can, and only root needs to.
func copyOwner(root *os.Root, name string, like fs.FileInfo) error {
	stat, ok := like.Sys().(*syscall.Stat_t)
	if !ok || os.Geteuid() != 0 {
		return nil
	}
	return root.Lchown(name, int(stat.Uid), int(stat.Gid))
}
