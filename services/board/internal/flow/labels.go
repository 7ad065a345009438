package flow

import (
	"context"
	"fmt"
	"slices"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/rpc"
	"github.com/drainboard/drainboard/services/board/internal/catalog"
)

// CheckLabels adds a problem for each label that the command has given a card, and that is neither in the
// catalog nor among those coming. path says where a card is in the request.
func (tx *Tx) CheckLabels(ctx context.Context, path func(key string) string, coming []*v1.Label, problems *rpc.Violations) error {
	changed := slices.DeleteFunc(slices.Clone(tx.order), func(t *tracked) bool { return slices.Equal(t.before.GetLabels(), t.card.GetLabels()) })
	if len(changed) == 0 {
		return nil
	}
	labels, err := catalog.Labels.List(ctx, tx.Queries)
	known := map[string]bool{}
	for _, label := range append(labels, coming...) {
		known[label.GetId()] = true
	}
	for _, t := range changed {
		for i, id := range t.card.GetLabels() {
			if !known[id] {
				problems.Add(fmt.Sprintf("%s.labels[%d]", path(t.card.GetKey()), i),
					"there is no label %q: add it under `labels` in the plan, or with `drainboard label set`", id)
			}
		}
	}
	return err
}
