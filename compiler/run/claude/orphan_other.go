//go:build !linux && !windows

package claude

import "syscall"

// endWithParent does nothing: macOS cannot tie a child's life to its parent's.
func endWithParent(*syscall.SysProcAttr) (release func()) { return func() {} }
