package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/drainboard/drainboard/pkg/client"
)

// worker is an outside agent, with a token and a connection of its own.
type worker struct {
	// call makes a call that gRPC knows by its method, and REST by its path.
	call  func(ctx context.Context, method, path string, request, response proto.Message) error
	close func()
}

// protocol is a way to reach the gateway.
type protocol struct {
	name string
	dial func(url, token string) (worker, error)
}

var (
	overGRPC = protocol{"gRPC", dialGRPC}
	overREST = protocol{"REST", dialREST}
)

func dialGRPC(url, token string) (worker, error) {
	c, err := client.Dial(url, token)
	return worker{
		call: func(ctx context.Context, method, _ string, request, response proto.Message) error {
			return c.Conn.Invoke(ctx, method, request, response)
		},
		close: func() { _ = c.Close() },
	}, err
}

func dialREST(url, token string) (worker, error) {
	transport := &http.Transport{}
	post := func(ctx context.Context, _, path string, request, response proto.Message) error {
		body, err := protojson.Marshal(request)
		if err != nil {
			return err
		}
		r, err := http.NewRequestWithContext(ctx, http.MethodPost, url+path, bytes.NewReader(body))
		if err != nil {
			return err
		}
		r.Header.Set("Authorization", "Bearer "+token)
		answer, err := transport.RoundTrip(r)
		if err != nil {
			return err
		}
		defer answer.Body.Close()
		if body, err = io.ReadAll(answer.Body); err != nil {
			return err
		}
		if answer.StatusCode != http.StatusOK {
			return fmt.Errorf("%s: %s", answer.Status, body)
		}
		return protojson.Unmarshal(body, response)
	}
	return worker{call: post, close: transport.CloseIdleConnections}, nil
}
