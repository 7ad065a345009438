package rpc

import (
	"cmp"
	"context"
	"crypto/subtle"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
)

// The services, by the names that access rules use.
const (
	Gateway    = "gateway"
	Dispatcher = "dispatcher"
	Recorder   = "outcome-recorder"
)

const (
	secretHeader = "drainboard-secret-bin"
	callerHeader = "drainboard-caller-bin"
)

type (
	incomingKey struct{}
	outgoingKey struct{}
)

// Caller returns who made the call that ctx belongs to.
func Caller(ctx context.Context) *fleetv1.Caller {
	caller, _ := ctx.Value(incomingKey{}).(*fleetv1.Caller)
	return caller
}

// Tenant returns the id of the tenant that ctx acts in.
func Tenant(ctx context.Context) string { return Caller(ctx).GetTenant() }

// ForTenant returns a context in which a service acts for itself, inside one tenant.
func ForTenant(ctx context.Context, tenant string) context.Context {
	return context.WithValue(ctx, incomingKey{}, &fleetv1.Caller{Tenant: tenant})
}

// OnBehalfOf returns a context whose calls are made as the given caller, with that caller's rights.
// Without it a service calls as itself, in the tenant of the call that it is serving.
func OnBehalfOf(ctx context.Context, caller *fleetv1.Caller) context.Context {
	return context.WithValue(ctx, outgoingKey{}, caller)
}

type serviceCredentials struct{ service, secret string }

func (c serviceCredentials) GetRequestMetadata(ctx context.Context, _ ...string) (map[string]string, error) {
	caller, passedOn := ctx.Value(outgoingKey{}).(*fleetv1.Caller)
	if !passedOn {
		caller = &fleetv1.Caller{Tenant: Tenant(ctx), Name: c.service, Service: c.service}
	}
	encoded, err := proto.Marshal(caller)
	if err != nil {
		return nil, fmt.Errorf("encode the caller: %w", err)
	}
	return map[string]string{secretHeader: c.secret, callerHeader: string(encoded)}, nil
}

func (serviceCredentials) RequireTransportSecurity() bool { return false }

// identify returns the caller that another service vouches for.
func identify(ctx context.Context, secret string) (*fleetv1.Caller, error) {
	secrets := metadata.ValueFromIncomingContext(ctx, secretHeader)
	callers := metadata.ValueFromIncomingContext(ctx, callerHeader)
	caller := &fleetv1.Caller{}
	if len(secrets) != 1 || len(callers) != 1 ||
		subtle.ConstantTimeCompare([]byte(secrets[0]), []byte(secret)) != 1 ||
		proto.Unmarshal([]byte(callers[0]), caller) != nil {
		return nil, Errorf(codes.Unauthenticated, "NOT_A_SERVICE",
			"this port takes calls only from services that share its secret: call the gateway, or give every service the same secret")
	}
	return caller, nil
}

// outsidePrefix cannot begin the name of a lane host.
const outsidePrefix = "agent/"

// OutsideHost returns what stands for the host in the assignments of an outside agent.
func OutsideHost(agent string) string { return outsidePrefix + agent }

// IsOutsideHost reports whether an assignment's host is an outside agent.
func IsOutsideHost(host string) bool { return strings.HasPrefix(host, outsidePrefix) }

// RepeatableID returns an id that is the same whenever the same caller repeats a request to a board.
func RepeatableID(ctx context.Context, board, requestID string) string {
	caller := cmp.Or(Caller(ctx).GetAgent(), "token:"+Caller(ctx).GetName())
	return uuid.NewSHA1(uuid.Nil, []byte(strings.Join([]string{Tenant(ctx), board, caller, requestID}, "/"))).String()
}
