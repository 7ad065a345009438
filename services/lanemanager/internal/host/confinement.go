package host

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"

	"github.com/drainboard/drainboard/services/lanemanager/internal/confine"
	"github.com/drainboard/drainboard/services/lanemanager/internal/supervisor"
)

// Confinement returns the best method that works on this machine, or the wanted one, which must.
func Confinement(ctx context.Context, wanted confine.Method, launcher *supervisor.Launcher, dir string, log *slog.Logger) (confine.Method, error) {
	dir = filepath.Join(dir, "probe-confinement")
	switch wanted {
	case confine.None:
		return wanted, nil
	case confine.Namespaces, confine.Landlock:
		if err := launcher.Probe(ctx, wanted, dir); err != nil {
			return "", fmt.Errorf("lanes cannot be confined with %s: %w: unset DRAINBOARD_CONFINEMENT", wanted, err)
		}
		return wanted, nil
	case "":
	default:
		return "", fmt.Errorf("%q is no method of confinement: set DRAINBOARD_CONFINEMENT to namespaces, landlock or none, or unset it", wanted)
	}
	for _, method := range []confine.Method{confine.Namespaces, confine.Landlock} {
		err := launcher.Probe(ctx, method, dir)
		if err == nil {
			return method, nil
		}
		log.InfoContext(ctx, "a method of confinement does not work here", "method", method, "error", err)
	}
	return confine.None, ctx.Err()
}

// Describe names what confines lanes, for the host's status.
func Describe(method confine.Method) string {
	switch {
	case method == confine.None:
		return ""
	case method == confine.Namespaces && confine.StopsSignals():
		return "namespaces and landlock"
	}
	return string(method)
}
