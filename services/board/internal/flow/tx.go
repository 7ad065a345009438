package flow

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/drainboard/drainboard/pkg/database"
	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/board/internal/rules"
	"github.com/drainboard/drainboard/services/board/internal/store"
)

// positionGap is the room between new cards, into which others can be dragged without renumbering.
const positionGap = 1 << 20

// Tx is one command's view of a locked board. The command changes the messages that it gets from it, and
// the differences are written once the command has returned without an error.
type Tx struct {
	rules.Change
	Reader

	locked    *lockedBoard
	cardsMade int64
	cards     map[string]*tracked
	// order has the cards in the order in which they were first touched, so that errors and writes are stable.
	order   []*tracked
	later   []func(context.Context) error
	subject string
	checked bool
}

// tracked is a card that a command has read or made.
type tracked struct {
	// before is nil for a new card.
	before, card *v1.Card
	unmet        int
	position     int64
	// rewrite forces a write of a card whose columns in the table depend on a setting that has changed.
	rewrite bool
}

// Load reads the cards with the given keys, so that Find has those that exist.
func (tx *Tx) Load(ctx context.Context, keys ...string) error {
	missing := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return tx.cards[key] != nil })
	stored, err := tx.read(ctx, missing)
	for _, each := range stored {
		tx.track(&tracked{before: each.card, card: proto.CloneOf(each.card), unmet: each.unmet})
	}
	return err
}

func (tx *Tx) track(t *tracked) {
	tx.cards[t.card.GetKey()] = t
	tx.order = append(tx.order, t)
}

// Find returns a card that has been loaded or added, or nil.
func (tx *Tx) Find(key string) *v1.Card {
	if t := tx.cards[key]; t != nil {
		return t.card
	}
	return nil
}

// Card returns a card of the board.
func (tx *Tx) Card(ctx context.Context, key string) (*v1.Card, error) {
	if err := tx.Load(ctx, key); err != nil {
		return nil, err
	}
	if card := tx.Find(key); card != nil {
		return card, nil
	}
	return nil, tx.noSuchCard(key)
}

// Unmet returns how many links of a loaded card were not met when the command began.
func (tx *Tx) Unmet(card *v1.Card) int { return tx.cards[card.GetKey()].unmet }

// Add creates a card whose key is free, after all others.
func (tx *Tx) Add(card *v1.Card) {
	tx.cardsMade++
	tx.subject = card.GetKey()
	tx.Create(card)
	tx.track(&tracked{card: card, position: tx.cardsMade * positionGap})
}

// Later queues a write for when the command has been accepted.
func (tx *Tx) Later(write func(context.Context) error) { tx.later = append(tx.later, write) }

// Assign tells a lane host to do something for a card. The assignment ends when the card stops naming it.
func (tx *Tx) Assign(card *v1.Card, assignment *fleetv1.Assignment) {
	assignment.Board, assignment.Card, assignment.TraceParent = tx.Key, card.GetKey(), card.GetTraceParent()
	row := store.CreateAssignmentParams{
		Tenant: tx.Tenant, ID: assignment.GetId(), Board: tx.Key, Card: card.GetKey(), Host: assignment.GetHost(),
		Run: assignment.GetRun() != nil, LeaseMs: tx.Board.GetLease().AsDuration().Milliseconds(), Data: database.Encode(assignment),
	}
	if assignment.GetLand() != nil {
		row.Target = rules.Target(tx.Board)
	}
	tx.Later(func(ctx context.Context) error {
		tx.locked.hosts[row.Host] = true
		return tx.Queries.CreateAssignment(ctx, row)
	})
}
