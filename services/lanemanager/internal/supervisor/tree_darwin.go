package supervisor

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// adoptOrphans cannot be done on macOS. An orphan is found by its process group instead.
func adoptOrphans() error { return nil }

func leaderAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// killUnadopted ends the orphans that stayed in the command's process group, if there are any.
func killUnadopted(leader int) { _ = syscall.Kill(-leader, syscall.SIGKILL) }

func childrenByParent() map[int][]int {
	children := map[int][]int{}
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, process := range processes {
		parent := int(process.Eproc.Ppid)
		children[parent] = append(children[parent], int(process.Proc.P_pid))
	}
	return children
}

// KillStrays does nothing on macOS, where a lost supervisor's processes cannot be told from others.
func KillStrays(string) {}
