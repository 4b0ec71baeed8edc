//go:build !unix

package action

import (
	"io/fs"
	"os"
)

// handOver has nothing to do where a new file takes its folder's permissions.
func handOver(*os.Root, string, fs.FileInfo) error { return nil }
