package store

import (
	"io/fs"
	"path"
	"strings"
)

// StoredMemories returns the files that hold a memory, under every key, in a folder where runs start.
func StoredMemories(folder fs.FS, name string) []string {
	base := strings.ToLower(name) + ".json"
	plain, _ := fs.Glob(folder, path.Join(memoryDir, base)) // a name holds no character of a pattern
	keyed, _ := fs.Glob(folder, path.Join(memoryDir, "*", base))
	return append(plain, keyed...)
}
