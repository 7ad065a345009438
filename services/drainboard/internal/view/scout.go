package view

import (
	"strings"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/drainboard/internal/harmless"
)

// ScoutReport is what a scout found, and nothing else.
func ScoutReport(scout *v1.Scout) string {
	return when(scout.GetReport() != "", strings.TrimSpace(harmless.Text(scout.GetReport()))+"\n")
}

// ScoutSource says where a scout's report came from.
func ScoutSource(scout *v1.Scout) string {
	return "Reported by " + scout.GetAgent() + labelled(", from commit ", ShortCommit(scout.GetCommit())) + labelled(", for ", cost(scout.GetUsage())) + "."
}
