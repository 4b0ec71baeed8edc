//go:build !unix

package action

import (
	"io/fs"
	"os"
)

// copyOwner has nothing to do where a new file takes its folder's permissions.
func copyOwner(*os.Root, string, fs.FileInfo) error { return nil }
