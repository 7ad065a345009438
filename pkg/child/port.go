// Package child has what it takes to run a server as a child process.
package child

import (
	"context"
	"errors"
	"net"
	"strconv"
)

// FreePort returns a loopback port that nothing listens on now, for a child that cannot inherit a listener.
func FreePort(ctx context.Context) (int, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	_, port, err := net.SplitHostPort(listener.Addr().String())
	if err := errors.Join(err, listener.Close()); err != nil {
		return 0, err
	}
	return strconv.Atoi(port)
}
