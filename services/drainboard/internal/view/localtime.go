package view

import (
	"regexp"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
)

// utcTime matches an instant in a sentence of the server's, which does not know its reader's zone.
var utcTime = regexp.MustCompile(`\d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC`)

func localTime(t *timestamppb.Timestamp) string {
	if t == nil {
		return ""
	}
	return t.AsTime().Local().Format(time.DateTime)
}

// localized gives the instants of a server's sentence in the local zone.
func localized(sentence string) string {
	const layout = time.DateTime + " MST"
	return utcTime.ReplaceAllStringFunc(sentence, func(text string) string {
		instant, err := time.Parse(layout, text)
		if err != nil {
			return text
		}
		return instant.Local().Format(layout)
	})
}
