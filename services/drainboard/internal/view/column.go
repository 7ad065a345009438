package view

import (
	"fmt"
	"strings"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// Templates lists the ready-made workflows, each with its columns.
func (s Screen) Templates(templates []*v1.Template) string {
	var b strings.Builder
	for _, template := range templates {
		b.WriteString(s.section(template.GetName(), s.Paint(Plain, template.GetDescription())+"\n"+s.table(columns(template.GetColumns(), template.GetDrainable()))))
	}
	return strings.TrimPrefix(b.String(), "\n")
}

func columns(columns []*v1.Column, drainable string) *table {
	t := &table{}
	for _, column := range columns {
		var gates []string
		for _, gate := range column.GetGates() {
			gates = append(gates, gateText(gate))
		}
		t.add(cell{Strong, column.GetKey()}, plain(column.GetName()), plain(phrases("; ",
			when(column.GetKey() == drainable, "drainable"),
			labelled("agent ", column.GetAgent()),
			labelled("requires all of ", list(column.GetRequires().GetAll())),
			labelled("requires any of ", list(column.GetRequires().GetAny())),
			when(column.GetReadOnly(), "read only"),
			when(column.GetApproval(), "holds cards for approval"),
			when(column.GetWipLimit() > 0, fmt.Sprint("WIP limit ", column.GetWipLimit())),
			labelled("runs must give ", completion(column.GetCompletion())),
			labelled("gates ", list(gates)),
			labelled("advances to ", column.GetAdvanceTo()),
			labelled("moves only to ", list(column.GetMovesTo())),
			labelled("running cards show in ", column.GetShowRunningIn()),
			labelled("instructions: ", column.GetInstructions()),
		)))
	}
	return t
}

func completion(c *v1.Completion) string {
	shape := c.GetReference()
	return phrases(" and ", labelled("handoff ", list(c.GetHandoff())),
		when(shape != nil, "a reference"+labelled(" of kind ", shape.GetKind())+labelled(" matching ", shape.GetUrl())))
}
