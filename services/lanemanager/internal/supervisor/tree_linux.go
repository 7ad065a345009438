package supervisor

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes this process the parent of every descendant that loses its own, so none can leave the tree.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

func leaderAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// killUnadopted has nothing to do where every orphan is adopted.
func killUnadopted(int) {}

func childrenByParent() map[int][]int {
	children := map[int][]int{}
	for pid, stat := range processFiles("stat") {
		// The program's name comes first, in parentheses, and may hold anything.
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 {
			if parent, err := strconv.Atoi(string(fields[1])); err == nil {
				children[parent] = append(children[parent], pid)
			}
		}
	}
	return children
}

// KillStrays ends the processes that a lost supervisor left behind: those with the given NAME=value variable.
func KillStrays(variable string) {
	for found, deadline := true, time.Now().Add(StopGrace); found && time.Now().Before(deadline); {
		found = false
		for pid, environ := range processFiles("environ") {
			if slices.Contains(strings.Split(string(environ), "\x00"), variable) && syscall.Kill(pid, syscall.SIGKILL) == nil {
				found = true
			}
		}
	}
}

// processFiles reads one file of each process that can be read.
func processFiles(name string) map[int][]byte {
	files := map[int][]byte{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if data, err := os.ReadFile("/proc/" + entry.Name() + "/" + name); err == nil {
				files[pid] = data
			}
		}
	}
	return files
}
