package supervisor

import (
	"errors"
	"os"
	"strconv"
	"syscall"
	"time"
)

// yieldSession is for a kernel that shares the processor among sessions first, where a process's niceness counts only inside its own.
func yieldSession() {
	file, err := os.OpenFile("/proc/self/autogroup", os.O_WRONLY, 0)
	if err != nil {
		return
	}
	// The kernel takes ten such writes a second from the whole machine. The goroutine ends with its turn, or with the process.
	go func() {
		defer file.Close()
		for tick := time.Tick(pollInterval); ; <-tick {
			if _, err := syscall.Write(int(file.Fd()), []byte(strconv.Itoa(niceness))); !errors.Is(err, syscall.EAGAIN) {
				return
			}
		}
	}()
}
