package adapter

import (
	"regexp"
	"time"
)

var (
	delayWords = regexp.MustCompile(`(?i)(?:try again in|retry in|reset after) ((?:[\d.]+(?:ms|h|m|s))+)\b`)
	clockWords = regexp.MustCompile(`(?i:try again at) (?:([A-Z][a-z]{2} \d{1,2})(?:st|nd|rd|th), (\d{4}) )?(\d{1,2}:\d\d [AP]M)`)
)

// resetIn finds when a limit lifts, or returns zero. A time of day is in now's zone, and the minute's end is taken.
func resetIn(message string, now time.Time) time.Time {
	if found := delayWords.FindStringSubmatch(message); found != nil {
		if delay, err := time.ParseDuration(found[1]); err == nil {
			return now.Add(delay)
		}
	}
	found := clockWords.FindStringSubmatch(message)
	if found == nil {
		return time.Time{}
	}
	day := now.Format("Jan 2 2006")
	if found[1] != "" {
		day = found[1] + " " + found[2]
	}
	reset, err := time.ParseInLocation("Jan 2 2006 3:04 PM", day+" "+found[3], now.Location())
	if err != nil {
		return time.Time{}
	}
	return reset.Add(time.Minute)
}
