package assignment

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/drainboard/drainboard/services/lanemanager/internal/durable"
)

const (
	probeInterval = 5 * time.Second
	// leastSpace leaves room to capture the runs that are under way.
	leastSpace = 128 << 20
)

// Health is why the host takes no new work, if it does not.
type Health struct {
	Dir     string
	Changed func()

	mu      sync.Mutex
	problem string
	since   time.Time
}

// Problem is the cause and the remedy, or "".
func (h *Health) Problem() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.problem
}

// Fail notes a failure of the host itself. It stands until a probe passes, and for one interval at least.
func (h *Health) Fail(problem string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.problem, h.since = Text(problem), time.Now()
	h.Changed()
}

// Watch probes until ctx ends.
func (h *Health) Watch(ctx context.Context) {
	for tick := time.Tick(probeInterval); ctx.Err() == nil; {
		h.probe()
		select {
		case <-ctx.Done():
		case <-tick:
		}
	}
}

// probe looks at the disk, and clears a problem that has passed.
func (h *Health) probe() {
	if err := h.probeDisk(); err != nil {
		h.Fail(fmt.Sprintf("%v: make room for %s, and work goes on by itself", err, h.Dir))
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.problem != "" && time.Since(h.since) >= probeInterval {
		h.problem = ""
		h.Changed()
	}
}

func (h *Health) probeDisk() error {
	var disk syscall.Statfs_t
	if err := syscall.Statfs(h.Dir, &disk); err != nil {
		return fmt.Errorf("the lane host's directory cannot be used: %w", err)
	}
	if disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < leastSpace {
		return fmt.Errorf("the lane host's disk has less than %d MiB free", leastSpace>>20)
	}
	if h.Problem() == "" {
		return nil
	}
	probe := filepath.Join(h.Dir, "probe")
	defer os.Remove(probe)
	return durable.Write(probe, make([]byte, 64<<10))
}

// DiskFull reports whether an error, the lane-manager's own or git's, comes of a lack of space.
func DiskFull(err error) bool {
	words := strings.ToLower(err.Error())
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) ||
		strings.Contains(words, "no space left on device") || strings.Contains(words, "quota exceeded")
}
