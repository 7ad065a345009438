package confine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Admit has a process start in a user namespace of its own, as the same user, where its threads may mount.
func Admit(attributes *syscall.SysProcAttr) {
	attributes.Cloneflags |= unix.CLONE_NEWUSER
	attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN}
	attributes.UidMappings, attributes.GidMappings = identity("uid_map", os.Geteuid()), identity("gid_map", os.Getegid())
	attributes.GidMappingsEnableSetgroups = os.Geteuid() == 0
}

// identity maps ids to themselves: for root all that there are, and for anyone else their own, which is all that they may.
func identity(file string, own int) []syscall.SysProcIDMap {
	known, err := os.ReadFile("/proc/self/" + file)
	if err != nil || os.Geteuid() != 0 {
		return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	var ranges []syscall.SysProcIDMap
	for line := range strings.Lines(string(known)) {
		var first, outside, size int
		if _, err := fmt.Sscan(line, &first, &outside, &size); err == nil {
			ranges = append(ranges, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
		}
	}
	return ranges
}

// mount gives the thread its own view of the files. No mount leaves it, since it is less privileged than its source.
func (f *Fence) mount() error {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return fmt.Errorf("make a mount namespace: %w", err)
	}
	// Each tree is taken before any mount can cover it.
	edges, trees := f.edges(), map[string]int{}
	for _, path := range edges {
		if f.Rules[path] != Hidden && path != "/" {
			tree, err := unix.OpenTree(unix.AT_FDCWD, path, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
			if err != nil {
				return fmt.Errorf("bind %s: %w", path, err)
			}
			defer unix.Close(tree)
			trees[path] = tree
		}
	}
	for _, path := range edges {
		if err := f.cover(path, trees); err != nil {
			return fmt.Errorf("mount on %s: %w", path, err)
		}
	}
	for _, path := range edges {
		if f.Rules[path] == Hidden {
			if err := readOnly(path, 0); err != nil {
				return fmt.Errorf("hide %s: %w", path, err)
			}
		}
	}
	return nil
}

// cover mounts an empty folder on a hidden path, and its own tree on any other.
func (f *Fence) cover(path string, trees map[string]int) error {
	access := f.Rules[path]
	if access == Hidden {
		return unix.Mount("drainboard", path, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=0700")
	}
	if tree, ok := trees[path]; ok {
		if err := makeMountPoint(path, tree); err != nil {
			return err
		}
		if err := unix.MoveMount(tree, "", unix.AT_FDCWD, path, unix.MOVE_MOUNT_F_EMPTY_PATH); err != nil {
			return err
		}
	}
	if access == Read {
		return readOnly(path, unix.AT_RECURSIVE)
	}
	return nil
}

// makeMountPoint makes a path again if a hidden folder above it has covered it.
func makeMountPoint(path string, tree int) error {
	if _, err := os.Lstat(path); err == nil {
		return nil
	}
	var stat unix.Stat_t
	if err := errors.Join(unix.Fstat(tree, &stat), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		return os.Mkdir(path, 0o700)
	}
	return os.WriteFile(path, nil, 0o600)
}

func readOnly(path string, flags uint) error {
	return unix.MountSetattr(unix.AT_FDCWD, path, flags, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}
