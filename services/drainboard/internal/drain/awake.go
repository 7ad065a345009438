package drain

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// keepAwake keeps this machine from going to sleep until release is called or this process dies. It does
// nothing, silently, on a system that has no way to, or that refuses.
func keepAwake(ctx context.Context, board string) (release func()) {
	ctx, cancel := context.WithCancel(ctx)
	for _, words := range [][]string{
		// The lock lasts as long as cat, which ends when its input does. Desktops that suspend on their own timer heed only the lock on sleep.
		{"systemd-inhibit", "--what=idle:sleep", "--mode=block", "--who=drainboard", "--why=Draining board " + board, "cat"},
		{"caffeinate", "-i", "-w", strconv.Itoa(os.Getpid())},
	} {
		holder := exec.CommandContext(ctx, words[0], words[1:]...)
		// Away from the terminal, it outlasts the Ctrl-C that lets agents finish, and cannot ask there for a password.
		holder.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		if _, err := holder.StdinPipe(); err == nil && holder.Start() == nil {
			return func() {
				cancel()
				_ = holder.Wait() // It was killed, or had been refused.
			}
		}
	}
	return cancel
}
