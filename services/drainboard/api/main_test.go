// Package api tests the rules of the public API, on the built program.
package api

import (
	"reflect"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/client"
	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func TestMain(m *testing.M) { drainboardtest.Main(m) }

// answer is the result of a call, to be checked in the line that makes it.
type answer[T any] struct {
	value T
	err   error
}

func call[T any](value T, err error) answer[T] { return answer[T]{value, err} }

func (a answer[T]) ok(t *testing.T) T {
	t.Helper()
	if a.err != nil {
		t.Fatal(a.err)
	}
	return a.value
}

// refused checks for an error with the reason, whose message has each of the words.
func (a answer[T]) refused(t *testing.T, reason string, words ...string) {
	t.Helper()
	if client.Reason(a.err) != reason {
		t.Fatalf("want the refusal %s, got %v, %v", reason, a.value, a.err)
	}
	for _, word := range words {
		if !strings.Contains(a.err.Error(), word) {
			t.Fatalf("want %q in %v", word, a.err)
		}
	}
}

func want[T any](t *testing.T, got, wanted T) {
	t.Helper()
	if !reflect.DeepEqual(got, wanted) {
		t.Fatalf("got %v, want %v", got, wanted)
	}
}

func keys(cards []*v1.Card) []string {
	var all []string
	for _, card := range cards {
		all = append(all, card.GetKey())
	}
	return all
}

func list(t *testing.T, b *drainboardtest.Board, request *v1.ListCardsRequest) []string {
	t.Helper()
	request.Board = b.Key
	return keys(call(client.AllPages(t.Context(), b.Server.ListCards, request)).ok(t).GetCards())
}

func started(b *drainboardtest.Board) []string {
	var order []string
	for _, run := range b.Runs("") {
		order = append(order, run.GetCard())
	}
	return order
}

func lanes(n int32) drainboardtest.Option {
	return drainboardtest.Plan(func(p *v1.Plan) { p.Board.Lanes = n })
}
