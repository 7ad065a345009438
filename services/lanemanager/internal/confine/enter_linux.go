package confine

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// Enter confines the calling thread for good. The goroutine must be locked to it, and never unlock.
// For Namespaces, the process must have been started with Admit.
func (f *Fence) Enter() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("give up new privileges: %w", err)
	}
	if f.Method == Namespaces {
		if err := f.mount(); err != nil {
			return err
		}
	} else if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		// A command could otherwise trace this thread, and through it reach those that are not confined.
		return fmt.Errorf("refuse to be traced: %w", err)
	}
	if err := dropCapabilities(); err != nil {
		return fmt.Errorf("drop capabilities: %w", err)
	}
	return f.restrict()
}

// dropCapabilities keeps from the thread's children what would undo a mount or look into another process.
func dropCapabilities() error {
	header, sets := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	// The ambient set goes with the inheritable one, which leaves the children of an ordinary user with none.
	sets[0].Inheritable, sets[1].Inheritable = 0, 0
	if err := unix.Capset(&header, &sets[0]); err != nil || os.Geteuid() != 0 {
		return err
	}
	for _, capability := range []uintptr{
		unix.CAP_SYS_ADMIN, unix.CAP_SYS_PTRACE, unix.CAP_PERFMON, unix.CAP_BPF, unix.CAP_DAC_READ_SEARCH, unix.CAP_SYS_MODULE, unix.CAP_SYS_RAWIO,
	} {
		// Root without the right to drop one may not have it either, as in a container.
		if held := sets[capability/32].Permitted&(1<<(capability%32)) != 0; held {
			if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); err != nil && !errors.Is(err, unix.EINVAL) {
				return err
			}
		}
	}
	return nil
}
