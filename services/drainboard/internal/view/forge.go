package view

import (
	"strings"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/spelling"
)

// Connectors lists the providers, and what wiring one means.
func (s Screen) Connectors(all *v1.Connectors) string {
	var blocks []string
	for _, connector := range all.GetConnectors() {
		t, wired := &table{}, plain("no")
		if len(connector.GetUrls()) > 0 {
			wired = cell{Good, "yes, for " + list(connector.GetUrls())}
		}
		t.fact("Wired", wired)
		t.fact("Operations", plain(list(connector.GetOperations())))
		t.fact("Credential", plain(connector.GetCredential()))
		t.fact("Risk", plain(connector.GetRisk()))
		blocks = append(blocks, s.Paint(Strong, connector.GetProvider())+"\n"+indent(s.table(t), "  "))
	}
	return strings.Join(blocks, "\n")
}

func pullRequest(pull *v1.PullRequest) cell {
	return plain(when(pull.GetUrl() != "", pull.GetUrl()+" ("+spelling.Word(pull.GetState())+")"))
}
