package view

import "github.com/drainboard/drainboard/services/drainboard/internal/doctor"

// Findings lists the results of the doctor's checks.
func (s Screen) Findings(findings []doctor.Finding) string {
	t := &table{}
	for _, finding := range findings {
		t.add(cell{levelTone(finding.Level), finding.Level.String()}, cell{Strong, finding.Subject}, plain(finding.Message))
	}
	return s.table(t)
}

func levelTone(level doctor.Level) Tone {
	return map[doctor.Level]Tone{doctor.OK: Good, doctor.Warning: Attention, doctor.Fault: Bad, doctor.Fatal: Bad}[level]
}
