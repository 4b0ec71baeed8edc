package claude

import (
	"runtime"
	"syscall"
)

// endWithParent has the system end a child even if this program is killed outright. The signal
// comes when the thread that started the child ends, so the caller keeps its thread until release.
func endWithParent(child *syscall.SysProcAttr) (release func()) {
	child.Pdeathsig = syscall.SIGTERM // claude can then end the commands that it started
	runtime.LockOSThread()
	return runtime.UnlockOSThread
}
