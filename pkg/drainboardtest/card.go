package drainboardtest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/drainboard/drainboard/pkg/client"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// BlockedBy makes a new card wait for others.
func BlockedBy(cards ...string) func(*v1.Card) {
	return func(c *v1.Card) { c.BlockedBy = append(c.BlockedBy, cards...) }
}

// Artifact gives a new card the criterion that a path exists.
func Artifact(path string) func(*v1.Card) {
	return criterion(&v1.Criterion{Text: path + " exists", Handle: &v1.Criterion_Artifact{Artifact: path}})
}

// Command gives a new card the criterion that a shell command passes.
func Command(script string) func(*v1.Card) {
	return criterion(&v1.Criterion{Text: "The command passes", Handle: &v1.Criterion_Command{Command: script}})
}

func criterion(criterion *v1.Criterion) func(*v1.Card) {
	return func(c *v1.Card) { c.Criteria = append(c.Criteria, criterion) }
}

// ReadOnly makes a new card one that lands nothing.
func ReadOnly(c *v1.Card) { c.ReadOnly = true }

// Add makes a card, with its key as its title, in the drainable column unless an edit names another.
// It returns the key.
func (b *Board) Add(key string, edits ...func(*v1.Card)) string {
	b.t.Helper()
	card := &v1.Card{Key: key, Title: key}
	for _, edit := range edits {
		edit(card)
	}
	request := &v1.CreateCardRequest{Board: b.Key, Card: card, Admit: card.GetColumn() == ""}
	return must(b.Server.CreateCard(b.t.Context(), request))(b.t).GetKey()
}

// Move drags a card to a column.
func (b *Board) Move(card, column string) *v1.Card {
	b.t.Helper()
	return must(b.Server.MoveCard(b.t.Context(), &v1.MoveCardRequest{Board: b.Key, Card: card, Column: column}))(b.t)
}

// Cancel cancels a card.
func (b *Board) Cancel(card string) *v1.Card {
	b.t.Helper()
	return must(b.Server.CancelCard(b.t.Context(), &v1.CancelCardRequest{Board: b.Key, Card: card}))(b.t)
}

// Retry reopens a card.
func (b *Board) Retry(card string) *v1.Card {
	b.t.Helper()
	return must(b.Server.RetryCard(b.t.Context(), &v1.RetryCardRequest{Board: b.Key, Card: card}))(b.t)
}

// Land asks for a card's candidate to be merged.
func (b *Board) Land(card string) *v1.Card {
	b.t.Helper()
	return must(b.Server.LandCard(b.t.Context(), &v1.LandCardRequest{Board: b.Key, Card: card}))(b.t)
}

// Approve approves a card at its nearest gate.
func (b *Board) Approve(card string) *v1.Card {
	b.t.Helper()
	return must(b.Server.ApproveCard(b.t.Context(), &v1.ApproveCardRequest{Board: b.Key, Card: card}))(b.t)
}

// RequestChanges sends a card back from its gate.
func (b *Board) RequestChanges(card, comment string) *v1.Card {
	b.t.Helper()
	return must(b.Server.RequestChanges(b.t.Context(), &v1.RequestChangesRequest{Board: b.Key, Card: card, Comment: comment}))(b.t)
}

// Answer answers a card's agent.
func (b *Board) Answer(card, text string) *v1.Card {
	b.t.Helper()
	return must(b.Server.AnswerCard(b.t.Context(), &v1.AnswerCardRequest{Board: b.Key, Card: card, Text: text}))(b.t)
}

// Card returns a card as it is now.
func (b *Board) Card(card string) *v1.Card {
	b.t.Helper()
	return must(b.Server.GetCard(b.t.Context(), &v1.GetCardRequest{Board: b.Key, Card: card}))(b.t)
}

// Runs returns a card's runs, oldest first, or the whole board's if card is empty.
func (b *Board) Runs(card string) []*v1.Run {
	b.t.Helper()
	return must(client.AllPages(b.t.Context(), b.Server.ListRuns, &v1.ListRunsRequest{Board: b.Key, Card: card}))(b.t).GetRuns()
}

// Outcome returns the whole outcome of a card's latest ended run.
func (b *Board) Outcome(card string) *v1.Outcome {
	b.t.Helper()
	request := &v1.GetOutcomeRequest{Board: b.Key, Run: b.Card(card).GetOutcome().GetRun()}
	return must(b.Server.GetOutcome(b.t.Context(), request))(b.t)
}

// Log returns the output so far of a card's latest run.
func (b *Board) Log(card string) string {
	b.t.Helper()
	runs := b.Runs(card)
	if len(runs) == 0 {
		b.t.Fatalf("%s has no run", card)
	}
	return b.LogOf(runs[len(runs)-1].GetId())
}

// LogOf returns the output so far of a run or a landing, by its id.
func (b *Board) LogOf(id string) string {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.t.Context(), Patience)
	defer cancel()
	stream := must(b.Server.ReadLog(ctx, &v1.ReadLogRequest{Board: b.Key, Log: id}))(b.t)
	var log strings.Builder
	for {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return log.String()
		}
		check(b.t, err)
		log.Write(chunk.GetData())
	}
}

// WantWaiting checks that a card waits now, with a message that holds each of the words.
func (b *Board) WantWaiting(card string, words ...string) *v1.Wait {
	b.t.Helper()
	c := b.Card(card)
	if c.GetWaiting() == nil {
		b.t.Fatalf("want it waiting: %s", describe(c))
	}
	for _, word := range words {
		if !strings.Contains(c.GetWaiting().GetMessage(), word) {
			b.t.Fatalf("want it waiting, with %q in the message: %s", word, describe(c))
		}
	}
	return c.GetWaiting()
}

// WantDelivered checks that each card has a delivery now.
func (b *Board) WantDelivered(cards ...string) {
	b.t.Helper()
	for _, card := range cards {
		if c := b.Card(card); !Delivered(c) {
			b.t.Fatalf("want it delivered: %s", describe(c))
		}
	}
}

func describe(c *v1.Card) string {
	return fmt.Sprintf("%s is %s in %s; waiting: %v; last outcome: %q", c.GetKey(), c.GetState(), c.GetColumn(), c.GetWaiting(), c.GetOutcome().GetMessage())
}
