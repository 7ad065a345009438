package doctor

import (
	"cmp"
	"slices"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/spelling"
)

// Confinement says what each lane host keeps a workspace's code from. The workspace may be nil.
func Confinement(workspace *v1.Workspace, hosts ...*v1.LaneHost) (findings []Finding) {
	const subject = "confinement"
	setting, refused := workspace.GetConfinement(), Fatal
	if setting == v1.Confinement_CONFINEMENT_NONE {
		return []Finding{Find(subject, OK, "none, as the workspace says: code in a lane can do all that the lane host's user can")}
	}
	if len(hosts) == 0 {
		return []Finding{Find(subject, OK, "%s, on a lane host that can confine: once the plan is applied and a host is connected, `drainboard doctor` says whether it can",
			spelling.Word(cmp.Or(setting, v1.Confinement_CONFINEMENT_STANDARD)))}
	}
	if slices.ContainsFunc(hosts, func(host *v1.LaneHost) bool { return host.GetConfinement() != "" }) {
		refused = Fault
	}
	for _, host := range hosts {
		var found Finding
		switch name, means, strict := host.GetName(), host.GetConfinement(), setting == v1.Confinement_CONFINEMENT_STRICT; {
		case means == "" && strict:
			found = Find(subject, refused, "%s cannot confine a lane, so it refuses `strict` work: use a Linux host that can, or set `confinement: standard`", name)
		case means == "":
			found = Find(subject, Warning, "%s cannot confine a lane, so code there can read Drainboard's tokens and write your checkout: "+
				"use a Linux host that can, or accept that with `confinement: none`", name)
		case strict:
			found = Find(subject, OK, "strict, by %s on %s: code in a lane cannot read Drainboard's state or another lane, "+
				"and writes only its lane, a temporary folder, its program's state and the `writable` paths", means, name)
		default:
			found = Find(subject, OK, "standard, by %s on %s: code in a lane cannot read Drainboard's state or another lane, nor write your checkout", means, name)
		}
		findings = append(findings, found)
	}
	return findings
}
