//go:build agents

package agents

import (
	"errors"
	"log"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

const offlineVariable = "DRAINBOARD_TEST_OFFLINE"

// leaveNetwork runs the tests again in a network namespace that has only the loopback address, if this user may make one.
// Otherwise it returns, and programs are kept at home by their settings and by a proxy that refuses everything.
func leaveNetwork() {
	if os.Getenv(offlineVariable) != "" {
		if err := raiseLoopback(); err != nil {
			log.Fatal("raise the loopback interface: ", err)
		}
		return
	}
	again := exec.Command("/proc/self/exe", os.Args[1:]...) //nolint:noctx // It has the tests' own timeout.
	again.Env, again.Stdout, again.Stderr = append(os.Environ(), offlineVariable+"=1"), os.Stdout, os.Stderr
	again.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if err := again.Run(); again.ProcessState != nil {
		os.Exit(again.ProcessState.ExitCode())
	} else if !errors.Is(err, syscall.EPERM) {
		log.Fatal("make a network namespace: ", err)
	}
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
