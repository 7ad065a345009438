package transcript

import (
	"cmp"
	"os"

	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/usage"
)

// ReportLimit is a size in bytes that no report reaches.
const ReportLimit = 2 * wordsLimit

// Report is the run so far. It names a new conversation only once the model has worked in it: until then, the
// program may not have kept the prompt.
func (t *Transcript) Report() *fleetv1.AgentReport {
	t.mu.Lock()
	defer t.mu.Unlock()
	report := &fleetv1.AgentReport{LastWords: t.lastWords}
	if t.settled != nil || t.running != nil {
		report.Usage = usage.Plus(t.settled, t.running)
	}
	if id := cmp.Or(t.session, t.earlier.GetId()); id != "" && t.worked {
		report.Conversation = &v1.Conversation{
			Id: id, Lane: t.lane, Terms: t.terms, Stated: t.total(), Rounds: t.earlier.GetRounds() + 1, Restarted: t.restarted,
		}
	}
	if t.ending != nil {
		report.Trouble, report.Message = t.ending.Trouble, t.ending.Message
		if !t.ending.Reset.IsZero() {
			report.ResetTime = timestamppb.New(t.ending.Reset)
		}
	}
	return report
}

// SaveReport replaces the file at path in one step.
func SaveReport(path string, report *fleetv1.AgentReport) error {
	data, err := proto.Marshal(report)
	if err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", data, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// ParseReport returns nil unless data is a report that the server would take.
func ParseReport(data []byte) *fleetv1.AgentReport {
	report := &fleetv1.AgentReport{}
	if proto.Unmarshal(data, report) != nil || protovalidate.Validate(report) != nil {
		return nil
	}
	return report
}
