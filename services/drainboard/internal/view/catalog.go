package view

import (
	"cmp"
	"slices"
	"strings"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// Capabilities lists a tenant's capabilities.
func (s Screen) Capabilities(capabilities []*v1.Capability) string {
	t := newTable("NAME", "AGENTS", "DESCRIPTION", "EXAMPLES")
	for _, capability := range capabilities {
		holders := plain(list(capability.GetAgents()))
		if holders.text == "" {
			holders = cell{Attention, "none"}
		}
		t.add(cell{Strong, capability.GetName()}, holders, plain(capability.GetDescription()), plain(strings.Join(capability.GetExamples(), "; ")))
	}
	return s.listing(t)
}

// Labels lists a tenant's labels.
func (s Screen) Labels(labels []*v1.Label) string {
	t := newTable("ID", "NAME", "COLOR")
	for _, label := range labels {
		t.add(cell{Strong, label.GetId()}, plain(label.GetName()), plain(label.GetColor()))
	}
	return s.listing(t)
}

// labelNames shows the id of a label that is not in the catalog.
func labelNames(ids []string, catalog []*v1.Label) string {
	names := slices.Clone(ids)
	for _, label := range catalog {
		if i := slices.Index(ids, label.GetId()); i >= 0 {
			names[i] = cmp.Or(label.GetName(), label.GetId())
		}
	}
	return list(names)
}
