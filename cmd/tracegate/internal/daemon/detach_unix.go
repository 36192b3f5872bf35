//go:build !windows

package daemon

import (
	"os/exec"
	"syscall"
)

// detachProcess configures command to keep running after its terminal closes.
func detachProcess(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
