package assignment

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/cenkalti/backoff/v5"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/drainboard/drainboard/pkg/client"
	"github.com/drainboard/drainboard/services/lanemanager/internal/lane"
)

const (
	assignmentsDir = "assignments"
	// refusedFile marks an assignment whose report was refused. The board may still list it, and it must not run again.
	refusedFile = "refused"
	callLimit   = time.Minute
)

// Backoff paces the repeats of anything that must be tried until it works.
func Backoff() *backoff.ExponentialBackOff {
	pace := backoff.NewExponentialBackOff()
	pace.InitialInterval, pace.MaxInterval = 20*time.Millisecond, 2*time.Second
	return pace
}

// Insist repeats a call until the server takes it, refuses it for good, or ctx ends.
func Insist[Request, Response any](
	ctx context.Context, a *Assignment, call func(context.Context, Request, ...grpc.CallOption) (Response, error), request Request,
) (Response, error) {
	var last codes.Code
	return backoff.Retry(ctx, func() (Response, error) {
		attempt, cancel := context.WithTimeout(ctx, callLimit)
		defer cancel()
		response, err := call(attempt, request, grpc.WaitForReady(true))
		switch code := status.Code(err); {
		case code == codes.NotFound, code == codes.PermissionDenied, code == codes.InvalidArgument, client.Reason(err) == "TOO_MANY":
			return response, backoff.Permanent(err)
		case err != nil && code != last && ctx.Err() == nil:
			last = code
			a.Logger().WarnContext(ctx, "a call failed and will be repeated", "error", err)
		}
		return response, err
	}, backoff.WithBackOff(Backoff()), backoff.WithMaxElapsedTime(0))
}

// Report sends the rest of the log and then the observation, and forgets the assignment.
// It fails only if ctx ends first, and then the assignment's directory is left as it is.
func Report[Request, Response any](
	ctx context.Context, a *Assignment, record func(context.Context, Request, ...grpc.CallOption) (Response, error), request Request,
) error {
	a.Log.Flush(ctx)
	_, refusal := Insist(ctx, a, record, request)
	if refusal != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	a.Forget(ctx)
	if refusal != nil {
		a.Logger().ErrorContext(ctx, "the recorder refused a report; any work stays under its ref", "error", refusal)
		if err := errors.Join(a.MakeDir(), os.WriteFile(a.OwnFile(refusedFile), nil, 0o600)); err != nil {
			a.Logger().ErrorContext(ctx, "mark a report as refused", "error", err)
		}
	}
	return nil
}

// Forget removes the assignment's directory. It goes in one step, so that a crash cannot leave half a record.
func (a *Assignment) Forget(ctx context.Context) {
	trash := a.OwnFile("") + trashSuffix
	err := os.Rename(a.OwnFile(""), trash)
	if err == nil {
		err = errors.Join(lane.Remove(trash), lane.Remove(a.temporary()))
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		a.Logger().WarnContext(ctx, "remove an assignment's directory", "error", err)
	}
}
