package confine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	// The package above this one confines every thread of a process, and a supervisor must stay free.
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// The versions of Landlock that first cover all ways to write a file (Linux 6.2), and signals (Linux 6.12).
const filesVersion, signalsVersion = 3, 6

const (
	// Listing is allowed everywhere, since a right to list the home would reach all that is under it anyway.
	readRights  = ll.AccessFSExecute | ll.AccessFSReadFile
	fileRights  = readRights | ll.AccessFSWriteFile | ll.AccessFSTruncate
	writeRights = fileRights | ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSMakeChar | ll.AccessFSMakeDir | ll.AccessFSMakeReg |
		ll.AccessFSMakeSock | ll.AccessFSMakeFifo | ll.AccessFSMakeBlock | ll.AccessFSMakeSym | ll.AccessFSRefer
)

func landlockVersion() int {
	version, err := ll.LandlockGetABIVersion()
	if err != nil {
		return 0
	}
	return version
}

// StopsSignals reports whether a confined command can signal none but its own processes.
func StopsSignals() bool { return landlockVersion() >= signalsVersion }

// restrict puts the thread in a Landlock domain, from which no process outside can be traced or read through /proc.
// Beside mounts it has no rules for files, which would forbid a command's own sandbox to mount.
func (f *Fence) restrict() error {
	var handled ll.RulesetAttr
	if StopsSignals() {
		handled.Scoped = ll.ScopeSignal
	}
	switch {
	case f.Method == Landlock && landlockVersion() < filesVersion:
		return errors.New("this kernel has no Landlock that covers files: that takes Linux 6.2, with Landlock enabled")
	case f.Method == Landlock:
		handled.HandledAccessFS = writeRights
	case handled.Scoped == 0:
		return nil
	}
	ruleset, err := ll.LandlockCreateRuleset(&handled, 0)
	if err != nil {
		return fmt.Errorf("make a Landlock ruleset: %w", err)
	}
	defer unix.Close(ruleset)
	if f.Method == Landlock {
		for _, path := range append(f.edges(), "/") {
			if err := f.allowTree(ruleset, path); err != nil {
				return err
			}
		}
	}
	if err := ll.LandlockRestrictSelf(ruleset, 0); err != nil {
		return fmt.Errorf("enter a Landlock domain: %w", err)
	}
	return nil
}

// allowTree grants a path its access. A grant reaches all that is under it, so above a narrower rule it goes entry by entry.
func (f *Fence) allowTree(ruleset int, path string) error {
	least := f.least(path)
	if err := allow(ruleset, path, least); err != nil || least == f.at(path) {
		return err
	}
	// The entries of a folder that cannot be listed stay closed.
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if err := f.allowTree(ruleset, filepath.Join(path, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// allow grants nothing for a path that is gone or out of reach, and nothing through a link.
func allow(ruleset int, path string, access Access) error {
	if access == Hidden {
		return nil
	}
	file, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil //nolint:nilerr // The command could not have opened it either.
	}
	defer unix.Close(file)
	var stat unix.Stat_t
	rule := ll.PathBeneathAttr{ParentFd: file, AllowedAccess: writeRights}
	if access == Read {
		rule.AllowedAccess = readRights
	} else if unix.Fstat(file, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rule.AllowedAccess = fileRights
	}
	// EBADFD is for a file of the kernel's own, such as a mounted namespace, which Landlock never refuses.
	if err := ll.LandlockAddPathBeneathRule(ruleset, &rule, 0); err != nil && !errors.Is(err, unix.EBADFD) {
		return fmt.Errorf("allow %s: %w", path, err)
	}
	return nil
}
