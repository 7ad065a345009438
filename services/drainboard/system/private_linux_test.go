package system_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLocalServerIsPrivateToItsUser(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	server := h.up()

	database := strings.Split(h.read("postgres/data/postmaster.pid"), "\n")
	const portLine, addressLine = 3, 5
	if database[addressLine] != "127.0.0.1" {
		t.Errorf("PostgreSQL listens on %s:%s", database[addressLine], database[portLine])
	}
	// The gateway and Redis: the other services have no port.
	const loopback = "0100007F:"
	addresses := listeners(t, server.PID)
	if len(addresses) != 2 || !strings.HasPrefix(addresses[0], loopback) || !strings.HasPrefix(addresses[1], loopback) {
		t.Errorf("the server listens on %v; want two ports of %s", addresses, loopback)
	}
	for _, name := range []string{".", "token", "host-token", "server.log", "postgres/password"} {
		if info, err := os.Stat(filepath.Join(h.dir, name)); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v; want it closed to other users", name, info, err)
		}
	}
	for _, name := range []string{"token", "host-token", "postgres/password"} {
		if strings.Contains(h.read("server.log"), h.read(name)) {
			t.Errorf("the log holds %s", name)
		}
	}
}

// listeners returns the addresses on which a process listens, as the kernel spells them.
func listeners(t *testing.T, pid int) (addresses []string) {
	t.Helper()
	descriptors, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	check(t, err)
	open := map[string]bool{}
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		open[target] = true
	}
	const address, state, inode, listening = 1, 3, 9, "0A"
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		content, _ := os.ReadFile(table)
		for line := range strings.Lines(string(content)) {
			if fields := strings.Fields(line); fields[state] == listening && open["socket:["+fields[inode]+"]"] {
				addresses = append(addresses, fields[address])
			}
		}
	}
	return addresses
}
