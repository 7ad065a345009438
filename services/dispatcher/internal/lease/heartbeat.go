// Package lease keeps heartbeats in Redis, and reclaims the assignments of hosts that have gone silent.
package lease

import (
	"context"
	"crypto/rand"
	"time"

	redis "github.com/redis/go-redis/v9"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	"github.com/drainboard/drainboard/pkg/rpc"
)

// beatTTL clears away the heartbeats of ended assignments.
const beatTTL = 24 * time.Hour

// gatewayKey holds the gateway's heartbeat. Hosts can be heard only through a gateway.
const gatewayKey = "drainboard:beat:gateway"

func beatKey(tenant, host, assignment string) string {
	return "drainboard:beat:" + tenant + ":" + host + ":" + assignment
}

// Beat records a heartbeat for each of a host's assignments. A heartbeat is a value that changes, and
// not a time, so that no two clocks are ever compared.
func Beat(ctx context.Context, store *redis.Client, host string, assignments ...string) {
	pipe, value := store.Pipeline(), rand.Text()
	for _, id := range assignments {
		pipe.Set(ctx, beatKey(rpc.Tenant(ctx), host, id), value, beatTTL)
	}
	// While Redis is down the reclaimer cannot read it either, and counts nothing.
	_, _ = pipe.Exec(ctx)
}

// Door serves fleetv1.DoorService.
type Door struct{ Redis *redis.Client }

// Attend records the gateway's heartbeat.
func (d Door) Attend(ctx context.Context, _ *fleetv1.AttendRequest) (*fleetv1.AttendResponse, error) {
	d.Redis.Set(ctx, gatewayKey, rand.Text(), beatTTL)
	return &fleetv1.AttendResponse{}, nil
}
