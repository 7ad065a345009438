package stack

import (
	"context"
	"os"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/lanemanager"
)

// ThisMachine describes the lane host that a local server would have, without starting one.
func ThisMachine(ctx context.Context) (*v1.LaneHost, error) {
	settings, err := readSettings[Lanes]()
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	confinement, err := lanemanager.Confinement(ctx, lanemanager.Config{Confinement: settings.Confinement, Supervisor: []string{self, SuperviseVerb}})
	return &v1.LaneHost{Name: "this machine", Confinement: confinement}, err
}
