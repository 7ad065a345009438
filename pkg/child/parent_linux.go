package child

import "syscall"

// EndWithParent has the kernel send a child the signal when its parent dies, on systems that can.
func EndWithParent(child *syscall.SysProcAttr, signal syscall.Signal) { child.Pdeathsig = signal }
