// Package doctor finds what would keep a board from draining, before any card spends an attempt on it.
// It runs nothing but git.
package doctor

import "fmt"

// Level is how much a finding matters.
type Level int

// The levels, from the least.
const (
	// OK needs nothing.
	OK Level = iota
	// Warning may be what the user wants.
	Warning
	// Fault needs a remedy, though some cards may get through without.
	Fault
	// Fatal would fail every card.
	Fatal
)

func (l Level) String() string {
	return [...]string{OK: "ok", Warning: "warning", Fault: "failed", Fatal: "failed"}[l]
}

// MarshalText spells the level in JSON.
func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// Finding is the result of one check. Unless it is OK, its message names the remedy.
type Finding struct {
	Subject string `json:"subject"`
	Level   Level  `json:"result"`
	Message string `json:"message"`
}

// Find makes a finding.
func Find(subject string, level Level, format string, args ...any) Finding {
	return Finding{Subject: subject, Level: level, Message: fmt.Sprintf(format, args...)}
}
