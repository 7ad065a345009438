package postgres

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"runtime"
	"strconv"
	"syscall"
)

// inheritedFolder is how a child names the folder that it was given as its first extra descriptor.
// The kernel does not search the folders above it, so they can stay closed to the child's account.
const inheritedFolder = "/proc/self/fd/3/"

// nobody is the id of the conventional account that owns nothing.
const nobody = 65534

// admitAccount chooses the account that runs PostgreSQL for root, and lets it into the cluster's folder.
func (c *cluster) admitAccount() error {
	if os.Geteuid() != 0 {
		return nil
	}
	if runtime.GOOS != "linux" {
		return errors.New("PostgreSQL refuses to run as root: run as an ordinary user, or set DRAINBOARD_DATABASE_URL")
	}
	c.account = unprivileged(c.path(dataFolder))
	if err := c.folder.Chmod(0o711); err != nil {
		return fmt.Errorf("open PostgreSQL's folder to its account: %w", err)
	}
	return nil
}

// unprivileged returns the owner of existing data, else the machine's postgres account, else nobody.
func unprivileged(data string) *syscall.Credential {
	var stat syscall.Stat_t
	if syscall.Stat(data, &stat) == nil && stat.Uid != 0 {
		return &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}
	}
	if account, err := user.Lookup("postgres"); err == nil {
		uid, uidErr := strconv.ParseUint(account.Uid, 10, 32)
		gid, gidErr := strconv.ParseUint(account.Gid, 10, 32)
		if uidErr == nil && gidErr == nil && uid != 0 {
			return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		}
	}
	return &syscall.Credential{Uid: nobody, Gid: nobody}
}

// give makes an entry of the folder the account's own.
func (c *cluster) give(name string) error {
	if c.account == nil {
		return nil
	}
	return os.Lchown(c.path(name), int(c.account.Uid), int(c.account.Gid))
}

// pathInChild returns the path by which PostgreSQL's programs reach an entry of the folder.
func (c *cluster) pathInChild(name string) string {
	if c.account == nil {
		return c.path(name)
	}
	return inheritedFolder + name
}
