package confine

import (
	"errors"
	"syscall"
)

// Enter always fails on macOS.
func (f *Fence) Enter() error { return errors.New("only Linux can confine a lane") }

// Admit has nothing to ask of macOS.
func Admit(*syscall.SysProcAttr) {}

// StopsSignals is false on macOS.
func StopsSignals() bool { return false }
