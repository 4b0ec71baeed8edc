package claude

import (
	"runtime"
	"syscall"
)

// endWithParent makes Linux signal the child if this program is killed. The signal is tied to the
// thread that started the child, so the goroutine is locked to its thread until release.
func endWithParent(child *syscall.SysProcAttr) (release func()) {
	child.Pdeathsig = syscall.SIGTERM // claude can then end the commands that it started
	runtime.LockOSThread()
	return runtime.UnlockOSThread
}
