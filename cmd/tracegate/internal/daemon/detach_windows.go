package daemon

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// detachProcess configures command to keep running after its terminal closes.
func detachProcess(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.DETACHED_PROCESS}
}
