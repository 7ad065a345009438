package api

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/drainboard/drainboard/pkg/client"
	"github.com/drainboard/drainboard/pkg/drainboardtest"
	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// methods returns every RPC of the contracts, by the name that it has on the wire.
func methods() map[string]protoreflect.MethodDescriptor {
	all := map[string]protoreflect.MethodDescriptor{}
	for _, name := range []protoreflect.FullName{v1.File_drainboard_v1_card_proto.Package(), fleetv1.File_drainboard_fleet_v1_fleet_proto.Package()} {
		protoregistry.GlobalFiles.RangeFilesByPackage(name, func(file protoreflect.FileDescriptor) bool {
			for i := range file.Services().Len() {
				service := file.Services().Get(i)
				for j := range service.Methods().Len() {
					all[fmt.Sprintf("/%s/%s", service.FullName(), service.Methods().Get(j).Name())] = service.Methods().Get(j)
				}
			}
			return true
		})
	}
	return all
}

// knock calls a method with an empty request.
func knock(t *testing.T, server *drainboardtest.Server, method string) codes.Code {
	t.Helper()
	stream := call(server.Conn.NewStream(t.Context(), &grpc.StreamDesc{ServerStreams: true}, method)).ok(t)
	_ = stream.SendMsg(&emptypb.Empty{})
	return status.Code(stream.RecvMsg(&emptypb.Empty{}))
}

func withRole(t *testing.T, owner *drainboardtest.Server, role v1.Role) *drainboardtest.Server {
	t.Helper()
	return drainboardtest.Dial(t, owner.URL, call(owner.CreateToken(t.Context(), &v1.CreateTokenRequest{Role: role})).ok(t).GetToken())
}

func TestEveryCallNeedsATokenWithItsRole(t *testing.T) {
	t.Parallel()
	owner := drainboardtest.SharedServer(t)
	strangers := []*drainboardtest.Server{drainboardtest.Dial(t, owner.URL, ""), drainboardtest.Dial(t, owner.URL, "dbr_"+uuid.NewString()+"_00")}
	viewer, host := withRole(t, owner, v1.Role_ROLE_VIEWER), withRole(t, owner, v1.Role_ROLE_LANE_HOST)
	for name, method := range methods() {
		rule, _ := proto.GetExtension(method.Options(), v1.E_Access).(*v1.Access)
		shutOut := func(server *drainboardtest.Server, who string, code codes.Code) {
			// A service that only other services may call is not behind the gateway at all.
			if got := knock(t, server, name); got != code && (rule.GetRole() != v1.Role_ROLE_UNSPECIFIED || got != codes.NotFound) {
				t.Errorf("%s gave %s %v, want %v", name, who, got, code)
			}
		}
		if rule == nil {
			t.Errorf("%s has no access rule", name)
		}
		for _, stranger := range strangers {
			shutOut(stranger, "a stranger", codes.Unauthenticated)
		}
		if rule.GetRole() != v1.Role_ROLE_VIEWER {
			shutOut(viewer, "a viewer", codes.PermissionDenied)
		}
		if rule.GetRole() != v1.Role_ROLE_LANE_HOST {
			shutOut(host, "a lane host", codes.PermissionDenied)
		}
		if rule.GetRole() == v1.Role_ROLE_LANE_HOST || rule.GetRole() == v1.Role_ROLE_UNSPECIFIED {
			shutOut(owner, "the owner", codes.PermissionDenied)
		}
	}
}

func TestAnotherTenantsThingsAnswerAsUnknownOnesDo(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t)
	b.Add("card")
	b.Drain()
	ctx, run := t.Context(), b.Runs("card")[0].GetId()
	token := call(b.Server.CreateTenant(ctx, &v1.CreateTenantRequest{Key: b.Key})).ok(t)
	other := drainboardtest.Dial(t, b.Server.URL, token.GetToken())

	call(other.GetCard(ctx, &v1.GetCardRequest{Board: b.Key, Card: "card"})).refused(t, "NOT_FOUND", "no board")
	call(other.CancelCard(ctx, &v1.CancelCardRequest{Board: b.Key, Card: "card"})).refused(t, "NOT_FOUND", "no board")
	call(other.Tick(ctx, &v1.TickRequest{Board: b.Key})).refused(t, "NOT_FOUND", "no board")
	call(other.GetRun(ctx, &v1.GetRunRequest{Board: b.Key, Run: run})).refused(t, "NOT_FOUND")
	call(other.GetOutcome(ctx, &v1.GetOutcomeRequest{Board: b.Key, Run: run})).refused(t, "NOT_FOUND")
	call(other.GetDiff(ctx, &v1.GetDiffRequest{Board: b.Key, Run: run})).refused(t, "NOT_FOUND")
	call(call(other.ReadLog(ctx, &v1.ReadLogRequest{Board: b.Key, Log: run})).ok(t).Recv()).refused(t, "NOT_FOUND")
	call(other.CreateTenant(ctx, &v1.CreateTenantRequest{Key: "another"})).refused(t, "PERMISSION_DENIED", "operator")
	call(other.RevokeToken(ctx, &v1.RevokeTokenRequest{Id: token.GetId()})).refused(t, "LAST_OWNER")
	want(t, len(call(other.ListAgents(ctx, &v1.ListAgentsRequest{})).ok(t).GetAgents()), 0)

	call(other.CreateBoard(ctx, &v1.CreateBoardRequest{Board: &v1.Board{Key: b.Key}})).ok(t)
	report := call(other.GetBoardStatus(ctx, &v1.GetBoardStatusRequest{Board: b.Key})).ok(t)
	want(t, []any{len(report.GetHosts()), report.GetSequence()}, []any{0, int64(1)})
}

func TestARevokedTokenIsRefused(t *testing.T) {
	t.Parallel()
	owner := drainboardtest.SharedServer(t)
	token := call(owner.CreateToken(t.Context(), &v1.CreateTokenRequest{Role: v1.Role_ROLE_VIEWER})).ok(t)
	viewer := drainboardtest.Dial(t, owner.URL, token.GetToken())
	call(viewer.ListBoards(t.Context(), &v1.ListBoardsRequest{})).ok(t)

	call(owner.RevokeToken(t.Context(), &v1.RevokeTokenRequest{Id: token.GetId()})).ok(t)

	drainboardtest.Eventually(t, "the token is refused", func() bool {
		_, err := viewer.ListBoards(t.Context(), &v1.ListBoardsRequest{})
		return client.Reason(err) == "BAD_TOKEN"
	})
}

func TestARunsTokenReadsItsOwnBoardWhileTheRunLives(t *testing.T) {
	t.Parallel()
	latch, file := drainboardtest.NewLatch(t), filepath.Join(drainboardtest.Dir(t), "token")
	b := drainboardtest.NewBoard(t, drainboardtest.Agent(`printf %s "$DRAINBOARD_TOKEN" > `+drainboardtest.Quote(file)+"; "+latch.Hold()+"; touch x"))
	elsewhere := drainboardtest.NewBoard(t)
	card := b.Add("card")
	b.Connect()
	latch.Await()
	ctx, agent := t.Context(), drainboardtest.Dial(t, b.Server.URL, string(call(os.ReadFile(file)).ok(t)))

	call(agent.GetCard(ctx, &v1.GetCardRequest{Board: b.Key, Card: card})).ok(t)
	call(agent.ListCards(ctx, &v1.ListCardsRequest{Board: elsewhere.Key})).refused(t, "PERMISSION_DENIED")
	call(agent.WaiveCard(ctx, &v1.WaiveCardRequest{Board: b.Key, Card: card, Reason: "trust me"})).refused(t, "PERMISSION_DENIED")

	latch.Release()
	b.WaitIdle()
	call(agent.GetCard(ctx, &v1.GetCardRequest{Board: b.Key, Card: card})).refused(t, "RUN_ENDED")
}
