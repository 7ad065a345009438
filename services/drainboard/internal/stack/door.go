package stack

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"
)

const (
	// startLimit leaves room for migrations on a slow disk.
	startLimit = 2 * time.Minute
	// healthInterval is how often a starting gateway is asked whether it is healthy.
	healthInterval = 5 * time.Millisecond
)

func listen(ctx context.Context, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w: free the port, or choose another", err)
	}
	return listener, nil
}

// awaitHealthy returns once the gateway says that the services behind it are serving.
func awaitHealthy(ctx context.Context, gatewayURL string) error {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, gatewayURL+"/healthz", nil)
	if err != nil {
		return err
	}
	direct := &http.Transport{DisableKeepAlives: true}
	for {
		if response, err := direct.RoundTrip(request); err == nil {
			_ = response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return nil
			}
		}
		select {
		case <-ctx.Done():
			return errors.New("the services did not become healthy: the server's log says why")
		case <-time.After(healthInterval):
		}
	}
}
