//go:build !windows

package liveview

import (
	"os"

	"golang.org/x/sys/unix"
)

func isInForeground(terminal *os.File) bool {
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err != nil || group == unix.Getpgrp()
}
