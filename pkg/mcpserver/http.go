package mcpserver

import (
	"context"
	"net/http"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// maxRequestSize has room for the largest prompt with the escapes that JSON adds.
const maxRequestSize = 16 << 20

// Handler serves streamable HTTP, and passes each request's bearer token to door. It keeps no session, so
// any replica can answer any request.
//
// It refuses what a browser sends from another origin. Against DNS rebinding, the SDK refuses a request that
// reaches a loopback address under any other host's name.
func Handler(door grpc.ClientConnInterface) http.Handler {
	options := &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxRequestSize}
	return http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Calls end with the HTTP request, so that a client which has gone is not handed a card. Under older
		// versions of the protocol, the context that the SDK gives a tool outlasts the request.
		ctx := metadata.AppendToOutgoingContext(r.Context(), "authorization", r.Header.Get("Authorization"))
		server, err := New(ctx, func(_ context.Context, method string, request, response proto.Message) error {
			return door.Invoke(ctx, method, request, response)
		}, "")
		if err != nil {
			if status.Code(err) == codes.Unauthenticated {
				w.Header().Set("WWW-Authenticate", `Bearer realm="drainboard"`)
			}
			http.Error(w, explain(err), runtime.HTTPStatusFromCode(status.Code(err)))
			return
		}
		mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options).ServeHTTP(w, r)
	}))
}
