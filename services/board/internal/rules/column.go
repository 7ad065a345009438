package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/rpc"
)

// Column returns a board's column, or nil.
func Column(b *v1.Board, key string) *v1.Column {
	if i := columnIndex(b, key); i >= 0 {
		return b.GetColumns()[i]
	}
	return nil
}

// RequireColumn refuses a request whose field names a column that the board lacks.
func RequireColumn(b *v1.Board, field, key string) error {
	if Column(b, key) == nil {
		return rpc.Invalid(field, "%s", noSuchColumn(b, key))
	}
	return nil
}

// AgentColumns returns the keys of the columns that agents work. Without a drainable column there are none.
func AgentColumns(b *v1.Board) []string {
	var keys []string
	for _, column := range b.GetColumns() {
		if isAgentColumn(b, column.GetKey()) {
			keys = append(keys, column.GetKey())
		}
	}
	return keys
}

func isAgentColumn(b *v1.Board, key string) bool {
	return b.GetDrainable() != "" && (key == b.GetDrainable() || namesAgents(Column(b, key)))
}

func namesAgents(column *v1.Column) bool {
	return column.GetRequires() != nil || column.GetAgent() != ""
}

func columnIndex(b *v1.Board, key string) int {
	return slices.IndexFunc(b.GetColumns(), func(column *v1.Column) bool { return column.GetKey() == key })
}

func firstColumn(b *v1.Board) string { return b.GetColumns()[0].GetKey() }

func lastColumn(b *v1.Board) string { return b.GetColumns()[len(b.GetColumns())-1].GetKey() }

// nextColumn returns the column that a card advances to.
func nextColumn(b *v1.Board, key string) string {
	next := min(columnIndex(b, key)+1, len(b.GetColumns())-1)
	return cmp.Or(Column(b, key).GetAdvanceTo(), b.GetColumns()[next].GetKey())
}

// nextAgentColumn returns the first agent column on the way from a column to the last, or "".
func nextAgentColumn(b *v1.Board, key string) string {
	for key != lastColumn(b) {
		if key = nextColumn(b, key); isAgentColumn(b, key) {
			return key
		}
	}
	return ""
}

// writes reports whether agents work a column, and what they write there can land.
func writes(b *v1.Board, key string) bool {
	return isAgentColumn(b, key) && !Column(b, key).GetReadOnly()
}

// precedesWork reports whether a column that writes lies on the way from a column to the last.
func precedesWork(b *v1.Board, key string) bool {
	next := nextAgentColumn(b, key)
	return next != "" && (writes(b, next) || precedesWork(b, next))
}

func noSuchColumn(b *v1.Board, key string) string {
	var keys []string
	for _, column := range b.GetColumns() {
		keys = append(keys, column.GetKey())
	}
	return fmt.Sprintf("there is no column %q: the columns are %s", key, strings.Join(keys, ", "))
}
