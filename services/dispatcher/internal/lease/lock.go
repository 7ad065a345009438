package lease

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/bsm/redislock"
	redis "github.com/redis/go-redis/v9"

	"github.com/drainboard/drainboard/pkg/rpc"
)

// lockTTL outlasts any healthy claim. If a lock lapses early, the board's own check still holds.
const lockTTL = 10 * time.Second

// Lock takes the locks of cards for one purpose, all or none. They only keep replicas from racing, so while
// Redis is down a claim goes ahead without them.
func Lock(ctx context.Context, store *redis.Client, purpose, board string, cards ...string) (unlock func(), ok bool) {
	keys := make([]string, len(cards))
	for i, card := range cards {
		keys[i] = strings.Join([]string{"drainboard", purpose, rpc.Tenant(ctx), board, card}, ":")
	}
	lock, err := redislock.ObtainMulti(ctx, store, keys, lockTTL, nil)
	if err != nil {
		return func() {}, !errors.Is(err, redislock.ErrNotObtained)
	}
	// A lock that is not released expires.
	return func() { _ = lock.Release(context.WithoutCancel(ctx)) }, true
}
