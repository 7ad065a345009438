package api

import (
	"encoding/json"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
)

// mcpClient is the SDK's own client. Arguments are JSON, in which $NAME stands for one of its values.
type mcpClient struct {
	*mcp.ClientSession
	t      *testing.T
	values map[string]string
}

// mcpTransport reaches a server under a token.
type mcpTransport func(t *testing.T, url, token string) mcp.Transport

func overStdio(t *testing.T, url, token string) mcp.Transport {
	t.Helper()
	return mcpCommand(t, []string{"DRAINBOARD_SERVER=" + url, "DRAINBOARD_TOKEN=" + token})
}

func overHTTP(_ *testing.T, url, token string) mcp.Transport {
	return &mcp.StreamableClientTransport{Endpoint: url + "/mcp", HTTPClient: &http.Client{Transport: bearerTransport(token)}}
}

func mcpCommand(t *testing.T, variables []string, args ...string) mcp.Transport {
	t.Helper()
	command := exec.Command(drainboardtest.Binary(t), append([]string{"mcp"}, args...)...) //nolint:noctx // Closing the session ends it.
	command.Env, command.Dir, command.Stderr = append(drainboardtest.Environ(t), variables...), drainboardtest.Dir(t), t.Output()
	return &mcp.CommandTransport{Command: command, TerminateDuration: drainboardtest.Patience}
}

type bearerTransport string

func (token bearerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

func connectMCP(t *testing.T, b *drainboardtest.Board, transport mcp.Transport) *mcpClient {
	t.Helper()
	session := call(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)).ok(t)
	t.Cleanup(func() { _ = session.Close() })
	return &mcpClient{ClientSession: session, t: t, values: map[string]string{"BOARD": b.Key}}
}

func (c *mcpClient) tools() (names []string) {
	c.t.Helper()
	for tool, err := range c.Tools(c.t.Context(), nil) {
		names = append(names, call(tool, err).ok(c.t).Name)
	}
	slices.Sort(names)
	return names
}

func (c *mcpClient) text(tool, arguments string, wantError bool) string {
	c.t.Helper()
	for name, value := range c.values {
		arguments = strings.ReplaceAll(arguments, "$"+name, value)
	}
	result := call(c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})).ok(c.t)
	content, _ := result.Content[0].(*mcp.TextContent)
	if result.IsError != wantError {
		c.t.Fatalf("%s %s: got %s", tool, arguments, content.Text)
	}
	return content.Text
}

// use calls a tool that must succeed, and returns its result.
func (c *mcpClient) use(tool, arguments string) string {
	c.t.Helper()
	return c.text(tool, arguments, false)
}

// refused calls a tool that must fail with the reason, and with each of the words.
func (c *mcpClient) refused(tool, arguments, reason string, words ...string) {
	c.t.Helper()
	text := c.text(tool, arguments, true)
	if !strings.HasPrefix(text, reason+": ") || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
		c.t.Fatalf("%s %s: want %s with %q, got %s", tool, arguments, reason, words, text)
	}
}

func toolResult[M proto.Message](t *testing.T, text string, message M) M {
	t.Helper()
	return call(message, protojson.Unmarshal([]byte(text), message)).ok(t)
}
