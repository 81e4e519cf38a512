//go:build unix

package outside

import (
	"os/exec"
	"syscall"
)

// detach keeps the terminal's Ctrl-C from the program, whose death would
// otherwise be recorded as a bad file. The context stops it instead.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }
