package mcpserver

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/drainboard/drainboard/pkg/rpc"
)

// tool offers one method of the API.
type tool struct {
	name, method, about string
	arguments           []argument
	// prepare fills in the parts of the request that are no argument. It gets the paths of those that were given.
	prepare func(ctx context.Context, api API, request proto.Message, given []string) error
	// whole says that the result is not abridged.
	whole bool
}

func (t tool) describe(own defaults) *mcp.Tool {
	method := rpc.Method(t.method)
	route, _ := proto.GetExtension(method.Options(), annotations.E_Http).(*annotations.HttpRule)
	return &mcp.Tool{
		Name: t.name, Description: t.about,
		InputSchema: objectSchema(method.Input(), t.arguments, own),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: route.GetGet() != "", OpenWorldHint: new(false)},
	}
}

// handler reports a refusal as the tool's result, since that is what a model gets to read.
func (t tool) handler(api API, own defaults) mcp.ToolHandler {
	return func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		text, err := t.call(ctx, api, own, call.Params.Arguments)
		if err != nil {
			text = explain(err)
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: err != nil}, nil
	}
}

func (t tool) call(ctx context.Context, api API, own defaults, arguments json.RawMessage) (string, error) {
	method := rpc.Method(t.method)
	request, response := newMessage(method.Input()), newMessage(method.Output())
	given, err := decode(arguments, t.arguments, own, request)
	if err != nil {
		return "", err
	}
	if t.prepare != nil {
		if err := t.prepare(ctx, api, request, given); err != nil {
			return "", err
		}
	}
	if err := api(ctx, t.method, request, response); err != nil {
		return "", err
	}
	if !t.whole {
		abridge(response)
	}
	return encode(response)
}

func newMessage(described protoreflect.MessageDescriptor) proto.Message {
	// Every message of a linked method is registered.
	kind, _ := protoregistry.GlobalTypes.FindMessageByName(described.FullName())
	return kind.New().Interface()
}
