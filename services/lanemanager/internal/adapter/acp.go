package adapter

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/coder/acp-go-sdk"

	"github.com/drainboard/drainboard/services/lanemanager/internal/transcript"
)

// acpAgent is any program that speaks the Agent Client Protocol on stdio.
type acpAgent struct{}

func (acpAgent) Needs() Needs { return Needs{SameLane: true} }

func (acpAgent) Command(turn Turn) (Command, error) {
	return Command{Argv: []string{"/bin/sh", "-c", turn.Agent.GetCommand()}}, nil
}

func (acpAgent) Converse(ctx context.Context, turn Turn, streams Streams, t *transcript.Transcript) {
	converseACP(ctx, turn, turn.Agent.GetModel(), streams, t)
}

// converseACP holds one turn, with the given model unless that is empty.
//
// Updates are read here, in order and at the program's pace, and only the rest reaches the library: that closes
// the connection when notifications come faster than they are handled.
func converseACP(ctx context.Context, turn Turn, model string, streams Streams, t *transcript.Transcript) {
	updates := &acpUpdates{t: t}
	calls, forward := io.Pipe()
	connection := acp.NewConnection(answerACP, streams.In, calls)
	connection.SetLogger(slog.New(slog.DiscardHandler))

	var aside sync.WaitGroup
	aside.Go(func() { eachLine(streams.Err, func(line []byte) { t.Print(string(line)) }) })
	aside.Go(func() {
		<-connection.Done()
		_ = calls.Close()
	})
	held := make(chan struct{})
	aside.Go(func() {
		defer close(held)
		defer streams.In.Close()
		(&acpSession{connection: connection, turn: turn, model: model, updates: updates, t: t}).hold(ctx)
	})
	eachLine(streams.Out, func(line []byte) {
		switch message, ok := decode[acpMessage](line); {
		case !ok:
			t.Print(string(line))
		case message.Method == acp.ClientMethodSessionUpdate:
			updates.handle(message.Params.Update)
		case message.ID != nil:
			_, _ = forward.Write(append(line, '\n'))
		}
	})
	// The library may drop a reply if the connection closes just after it.
	select {
	case <-held:
	case <-time.After(time.Second):
	}
	_ = forward.Close()
	aside.Wait()
	updates.finish()
}

type acpMessage struct {
	ID     json.RawMessage
	Method string
	Params struct{ Update acpUpdate }
}

// answerACP allows each tool call that the agent asks about, once, so that the agent saves no rule. The client
// offers nothing else: the agent has the lane's files and a shell of its own.
func answerACP(_ context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	if method != acp.ClientMethodSessionRequestPermission {
		return nil, acp.NewMethodNotFound(method)
	}
	request, _ := decode[struct{ Options []acp.PermissionOption }](params)
	for _, kind := range []acp.PermissionOptionKind{acp.PermissionOptionKindAllowOnce, acp.PermissionOptionKindAllowAlways} {
		if i := slices.IndexFunc(request.Options, func(o acp.PermissionOption) bool { return o.Kind == kind }); i >= 0 {
			return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeSelected(request.Options[i].OptionId)}, nil
		}
	}
	return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeCancelled()}, nil
}
