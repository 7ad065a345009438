package view

import "github.com/drainboard/drainboard/services/drainboard/internal/doctor"

// Findings lists the results of the doctor's checks.
func (s Screen) Findings(findings []doctor.Finding) string {
	tones := map[doctor.Level]Tone{doctor.OK: Good, doctor.Warning: Attention, doctor.Fault: Bad, doctor.Fatal: Bad}
	t := &table{}
	for _, finding := range findings {
		t.add(cell{tones[finding.Level], finding.Level.String()}, cell{Strong, finding.Subject}, plain(finding.Message))
	}
	return s.table(t)
}
