package flow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/drainboard/drainboard/pkg/database"
	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/board/internal/rules"
	"github.com/drainboard/drainboard/services/board/internal/store"
)

// bulkRows is how many rows one write may add before PostgreSQL is told to count again. Its plans for a
// table that it believes small would make the very next statement quadratic.
const bulkRows = 500

// flush writes what a command changed. It refuses, if at all, before its first write.
func (tx *Tx) flush(ctx context.Context) error {
	if err := tx.refuseBadLinks(ctx); err != nil {
		return err
	}
	for _, t := range tx.order {
		tx.watch(t.card)
	}
	dirty := slices.DeleteFunc(slices.Clone(tx.order), func(t *tracked) bool { return !t.rewrite && proto.Equal(t.before, t.card) })
	if len(dirty)+len(tx.later)+len(tx.Events) == 0 && proto.Equal(tx.Board, tx.locked.board) {
		return nil
	}
	if err := tx.saveCards(ctx, dirty); err != nil {
		return fmt.Errorf("write cards: %w", err)
	}
	if err := tx.saveLinks(ctx, dirty); err != nil {
		return fmt.Errorf("write links: %w", err)
	}
	for _, t := range dirty {
		if err := errors.Join(tx.saveRun(ctx, t), tx.saveLanding(ctx, t)); err != nil {
			return fmt.Errorf("write the assignments of %s: %w", t.card.GetKey(), err)
		}
	}
	for _, write := range tx.later {
		if err := write(ctx); err != nil {
			return err
		}
	}
	l := tx.locked
	l.board, l.cardsMade, l.events, l.changed = tx.Board, tx.cardsMade, append(l.events, tx.Events...), true
	return nil
}

// watch has a lane host watch the target for a card that should be watched and is not.
func (tx *Tx) watch(card *v1.Card) {
	if !rules.Watched(card) || card.GetLanding().GetAssignment() != "" || tx.Board.GetWorkspace() == nil {
		return
	}
	card.Landing.Assignment = uuid.NewString()
	tx.Assign(card, &fleetv1.Assignment{
		Id: card.GetLanding().GetAssignment(), Host: card.GetLanding().GetHost(),
		Task: &fleetv1.Assignment_Watch{Watch: &fleetv1.WatchTask{
			Workspace: tx.Board.GetWorkspace(), Handoff: card.GetHandoff(),
			Obstructed: rules.Obstructed(card), Look: card.GetLanding().GetLooking(),
		}},
	})
}

func (tx *Tx) saveCards(ctx context.Context, dirty []*tracked) error {
	if len(dirty) == 0 {
		return nil
	}
	rows := store.SaveCardsParams{Tenant: tx.Tenant, Board: tx.Key}
	for _, t := range dirty {
		card := t.card
		card.Etag, card.UpdateTime = nextEtag(t.before.GetEtag()), tx.Now
		areas, err := json.Marshal(card.GetAreas())
		if err != nil {
			return err
		}
		rows.Keys = append(rows.Keys, card.GetKey())
		rows.Data = append(rows.Data, database.Encode(card))
		rows.Columns = append(rows.Columns, card.GetColumn())
		rows.States = append(rows.States, int32(card.GetState()))
		rows.Steps = append(rows.Steps, string(rules.StepOf(tx.Board, card)))
		rows.Areas = append(rows.Areas, string(areas))
		rows.Ranks = append(rows.Ranks, rules.Rank(card))
		rows.Positions = append(rows.Positions, t.position)
	}
	if err := tx.Queries.SaveCards(ctx, rows); err != nil || len(dirty) < bulkRows {
		return err
	}
	return tx.Queries.AnalyzeCards(ctx)
}

// nextEtag counts versions. The empty etag of a new thing counts as zero.
func nextEtag(etag string) string {
	version, _ := strconv.Atoi(etag)
	return strconv.Itoa(version + 1)
}

// saveRun ends or stops the assignment of a card's run, as the card now says.
func (tx *Tx) saveRun(ctx context.Context, t *tracked) error {
	id := t.before.GetRun()
	if id != t.card.GetRun() {
		return tx.unassign(ctx, id)
	}
	if t.before.GetStopping() || !t.card.GetStopping() {
		return nil
	}
	host, err := tx.Queries.StopAssignment(ctx, tx.Tenant, id)
	tx.locked.hosts[host] = true
	return err
}

// saveLanding ends the assignment of a card's landing, and takes or gives up the target's permit, as the card now says.
func (tx *Tx) saveLanding(ctx context.Context, t *tracked) error {
	before, after := t.before.GetLanding(), t.card.GetLanding()
	if before.GetAssignment() != after.GetAssignment() {
		if err := tx.unassign(ctx, before.GetAssignment()); err != nil {
			return err
		}
	}
	switch had, has := before.GetPermit() != nil, after.GetPermit() != nil; {
	case has && !had:
		return tx.Queries.CreatePermit(ctx, store.CreatePermitParams{Tenant: tx.Tenant, Target: rules.Target(tx.Board), Board: tx.Key, Card: t.card.GetKey()})
	case had && !has:
		return tx.Queries.DeletePermit(ctx, tx.Tenant, tx.Key, t.card.GetKey())
	}
	return nil
}

func (tx *Tx) unassign(ctx context.Context, id string) error {
	if id == "" {
		return nil
	}
	host, err := tx.Queries.DeleteAssignment(ctx, tx.Tenant, id)
	tx.locked.hosts[host] = true
	return err
}
