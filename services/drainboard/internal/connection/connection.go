// Package connection keeps long commands going through a restart of the server.
package connection

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/drainboard/drainboard/pkg/client"
	"github.com/drainboard/drainboard/services/drainboard/internal/local"
)

// retryInterval is how often a server that has gone is looked for.
const retryInterval = 200 * time.Millisecond

// errInterrupted is the end of a stream that should have no end.
var errInterrupted = errors.New("the server ended the stream")

// Connection is a client that follows the server to its new address.
type Connection struct {
	mu     sync.Mutex
	client *client.Client
	server local.Server
}

// New takes over what local.Connect or local.Find returned.
func New(c *client.Client, server local.Server) *Connection {
	return &Connection{client: c, server: server}
}

// API returns the client for the server's latest known address.
func (c *Connection) API() *client.Client {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.client
}

// Server describes that server.
func (c *Connection) Server() local.Server {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.server
}

// Close ends the connection.
func (c *Connection) Close() error { return c.API().Close() }

// IsOutage reports whether an error says only that the server went away during a call.
func IsOutage(err error) bool {
	code := status.Code(err)
	return code == codes.Unavailable || code == codes.Canceled || errors.Is(err, errInterrupted)
}

// Persist repeats a call for as long as the server is away, and tells notes about each outage. It never
// starts the server: that would undo a person's `drainboard down`.
func (c *Connection) Persist(ctx context.Context, notes io.Writer, call func(*client.Client) error) error {
	var lastFailure time.Time
	for {
		err := call(c.API())
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if !IsOutage(err) {
			return err
		}
		if time.Since(lastFailure) > 10*retryInterval {
			fmt.Fprintln(notes, "The server has gone. Waiting for it to come back (`drainboard up --detach` starts a local one).")
		}
		lastFailure = time.Now()
		select {
		case <-ctx.Done():
		case <-time.After(retryInterval):
			c.relocate(ctx)
		}
	}
}

func (c *Connection) relocate(ctx context.Context) {
	found, server, err := local.Find(ctx)
	if err != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if server != c.server {
		c.client, found, c.server = found, c.client, server
	}
	_ = found.Close() // Nothing is written through the client that is let go.
}
