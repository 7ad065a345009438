package stack

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/drainboard/drainboard/pkg/telemetry"
	"github.com/drainboard/drainboard/services/lanemanager"
)

// SuperviseVerb is the first argument with which a lane host starts this program as an agent's supervisor.
const SuperviseVerb = "supervise"

// laneHost is a lane-manager that keeps its lanes in a home.
type laneHost struct {
	home, server, token, name string
	capacity                  int
	connected                 func()
}

func (h laneHost) run(ctx context.Context, t *telemetry.Telemetry) error {
	if _, err := exec.LookPath("git"); err != nil {
		return fmt.Errorf("lanes need git: %w: install it", err)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return lanemanager.Run(ctx, lanemanager.Config{
		Server: h.server, Token: h.token, Dir: filepath.Join(h.home, "host"), Name: h.name, Capacity: h.capacity,
		Supervisor: []string{self, SuperviseVerb}, Environ: laneEnviron(), Telemetry: t, Connected: h.connected,
	})
}
