package system_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
)

// home is a DRAINBOARD_HOME that a test uses through the CLI alone.
type home struct {
	dir     string
	t       *testing.T
	environ []string
}

// announcement is what `up --json` prints.
type announcement struct {
	URL     string `json:"httpUrl"`
	Address string `json:"grpcAddress"`
	PID     int    `json:"pid"`
}

func newHome(t *testing.T, variables ...string) *home {
	t.Helper()
	h := &home{t: t, dir: filepath.Join(drainboardtest.Dir(t), `a "home" 家`)}
	h.environ = append(append(drainboardtest.Environ(t), "DRAINBOARD_HOME="+h.dir), variables...)
	t.Cleanup(func() {
		h.run("down")
		if log, _ := os.ReadFile(filepath.Join(h.dir, "server.log")); t.Failed() {
			t.Logf("server.log:\n%s", log)
		}
	})
	return h
}

func (h *home) run(args ...string) result {
	h.t.Helper()
	return run(h.t, h.environ, drainboardtest.Binary(h.t), args...)
}

func (h *home) up() (server announcement) {
	h.t.Helper()
	check(h.t, json.Unmarshal([]byte(h.run("up", "--detach", "--json").wantSuccess(h.t).stdout), &server))
	return server
}

func (h *home) read(name string) string {
	h.t.Helper()
	content, err := os.ReadFile(filepath.Join(h.dir, name))
	check(h.t, err)
	return strings.TrimSpace(string(content))
}

// dial starts the server if need be, and returns its owner's client.
func (h *home) dial() *drainboardtest.Server {
	h.t.Helper()
	return drainboardtest.Dial(h.t, h.up().URL, h.read("token"))
}
