//go:build !windows

package claude

import (
	"os/exec"
	"syscall"
)

// runTree runs cmd in a process group of its own, and ends whatever is left of the group when cmd
// exits or is cancelled.
func runTree(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	defer endWithParent(cmd.SysProcAttr)()
	signal := func(sig syscall.Signal) error { return syscall.Kill(-cmd.Process.Pid, sig) }
	// On SIGINT, claude ends the commands that it put in other groups, and reports what it has spent.
	cmd.Cancel = func() error { return signal(syscall.SIGINT) }
	if err := cmd.Start(); err != nil {
		return err
	}
	defer signal(syscall.SIGKILL) //nolint:errcheck // the group is usually empty by now
	return cmd.Wait()
}
