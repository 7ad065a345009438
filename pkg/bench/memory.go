package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// peaks is the most resident memory, in bytes, that the server has had, and any other process of the program.
type peaks struct{ server, other int64 }

// look reads the high-water marks that Linux keeps, so a peak between two looks counts if its process is still there.
func (p *peaks) look(program string, server int) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		if path, _ := os.Readlink(filepath.Join(process, "exe")); path != program {
			continue
		}
		status, _ := os.ReadFile(filepath.Join(process, "status"))
		_, rest, _ := strings.Cut(string(status), "VmHWM:")
		var kibibytes int64
		if _, err := fmt.Sscan(rest, &kibibytes); err != nil {
			continue
		}
		if process == fmt.Sprint("/proc/", server) {
			p.server = max(p.server, kibibytes<<10)
		} else {
			p.other = max(p.other, kibibytes<<10)
		}
	}
}

func megabytes(size int64) string {
	if size == 0 {
		return "unknown"
	}
	return fmt.Sprintf("%d MB", size/1e6)
}
