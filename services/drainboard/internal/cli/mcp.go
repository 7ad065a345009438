package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/drainboard/drainboard/pkg/client"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/mcpserver"
)

// revokeLimit keeps a server that does not answer from holding up the exit.
const revokeLimit = 5 * time.Second

func (a *app) mcpCommand() *cobra.Command {
	var agent string
	c := a.onServer("mcp", "Serve MCP tools to an agent, on stdin and stdout", func(ctx context.Context, _ []string) error {
		ctx, release := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
		defer release()
		secret := os.Getenv("DRAINBOARD_TOKEN")
		if secret != "" && agent == "" {
			return a.serveMCP(ctx, secret)
		}
		request := &v1.CreateTokenRequest{Agent: agent}
		if agent == "" {
			request = &v1.CreateTokenRequest{Name: "mcp", Role: v1.Role_ROLE_PLANNER}
		}
		token, err := a.api().CreateToken(ctx, request)
		if err != nil {
			return err
		}
		defer a.revokeOnExit(ctx, token)
		return a.serveMCP(ctx, token.GetToken())
	})
	c.Long = `Serve MCP tools to an agent, on stdin and stdout.

The tools are those that DRAINBOARD_TOKEN allows. Without it, or with --agent, the command makes a token for
as long as it runs: a planner's, or that agent's. No tool decides a gate, waives, answers, retries or lands.`
	c.Flags().StringVar(&agent, "agent", "", "work as the outside agent of this `NAME`")
	return c
}

func (a *app) serveMCP(serving context.Context, token string) error {
	c, err := client.Dial(a.connection.Server().HTTPURL, token)
	if err != nil {
		return err
	}
	defer c.Close()
	_ = a.chooseBoard(serving) // With none chosen, each tool asks for a board.
	server, err := mcpserver.New(serving, func(ctx context.Context, method string, request, response proto.Message) error {
		// The SDK waits for calls before it closes, and a claim may wait for minutes.
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(serving, cancel)()
		return c.Conn.Invoke(ctx, method, request, response)
	}, a.board)
	if err != nil {
		return err
	}
	if err := server.Run(serving, &mcp.StdioTransport{}); serving.Err() == nil {
		return err
	}
	return nil
}

// revokeOnExit does what it can. A token that outlasts it is harmless: only this process knew the secret.
func (a *app) revokeOnExit(ctx context.Context, token *v1.Token) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), revokeLimit)
	defer cancel()
	_, _ = a.api().RevokeToken(ctx, &v1.RevokeTokenRequest{Id: token.GetId()})
}
