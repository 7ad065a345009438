package lanemanager

import (
	"context"
	"log/slog"
	"os"

	"github.com/drainboard/drainboard/services/lanemanager/internal/confine"
	"github.com/drainboard/drainboard/services/lanemanager/internal/host"
	"github.com/drainboard/drainboard/services/lanemanager/internal/prompt"
	"github.com/drainboard/drainboard/services/lanemanager/internal/supervisor"
)

// PromptTemplate is the text of the built-in template of the prompt.
func PromptTemplate() string { return prompt.BuiltIn() }

// Confinement names what a lane host with this configuration would confine lanes by, as its status would.
// It reads only Supervisor and Confinement.
func Confinement(ctx context.Context, cfg Config) (string, error) {
	dir, err := os.MkdirTemp("", "drainboard-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	launcher, err := supervisor.NewLauncher(cfg.Supervisor)
	if err != nil {
		return "", err
	}
	defer launcher.Close()
	method, err := host.Confinement(ctx, confine.Method(cfg.Confinement), launcher, dir, slog.New(slog.DiscardHandler))
	return host.Describe(method), err
}
