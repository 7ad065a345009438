package system_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
)

func TestGrpcurlFindsAndCallsTheAPIByReflection(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t)
	grpcurl := func(args ...string) result {
		return run(t, drainboardtest.Environ(t), drainboardtest.Program(t, "grpcurl"), append([]string{"-plaintext"}, args...)...)
	}
	address, authorization := strings.TrimPrefix(b.Server.URL, "http://"), "authorization: Bearer "+b.Server.Token
	const create = "drainboard.v1.CardService/CreateCard"
	request := fmt.Sprintf(`{"board": %q, "card": {"key": "curled", "title": "Made by grpcurl"}}`, b.Key)

	grpcurl("-H", authorization, address, "list").wantSuccess(t, "drainboard.v1.BoardService", "drainboard.v1.CardService", "grpc.health.v1.Health")
	grpcurl("-d", request, address, create).wantFailure(t, "Unauthenticated")
	grpcurl("-H", authorization, "-d", request, address, create).wantSuccess(t, `"key": "curled"`)

	if title := b.Card("curled").GetTitle(); title != "Made by grpcurl" {
		t.Errorf("the card's title is %q", title)
	}
}
