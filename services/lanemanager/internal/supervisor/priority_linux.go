package supervisor

import (
	"errors"
	"os"
	"strconv"
	"syscall"
	"time"
)

// followSession gives each niceness to the session, for as long as the process lives. It is for a kernel that shares
// the processor among sessions first, where a process's niceness counts only inside its own.
func followSession(values <-chan int) {
	file, err := os.OpenFile("/proc/self/autogroup", os.O_WRONLY, 0)
	if err != nil {
		return
	}
	go func() {
		for value := range values {
			// The kernel takes ten such writes a second from the whole machine.
			for {
				if _, err := syscall.Write(int(file.Fd()), []byte(strconv.Itoa(value))); !errors.Is(err, syscall.EAGAIN) {
					break
				}
				time.Sleep(pollInterval)
			}
		}
	}()
}
