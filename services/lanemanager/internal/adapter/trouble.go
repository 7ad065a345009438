package adapter

import (
	"net/http"
	"regexp"
	"strconv"
	"time"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/transcript"
)

// statusOverloaded is Anthropic's.
const statusOverloaded = 529

var (
	statusWords = regexp.MustCompile(`\bstatus:? (\d{3})\b`)
	limitWords  = regexp.MustCompile(`(?i)(usage|rate|spend)[ _]limit|quota|too many requests|resource.exhausted|credit balance|` +
		`insufficient (credits|balance)|out of credits|overloaded|at capacity`)
	credentialWords = regexp.MustCompile(`(?i)unauthori[sz]ed|unauthenticated|authentication (is )?(failed|required|error)|` +
		`(invalid|incorrect|missing|no) (x-)?api[ _-]key|api[ _-]key (is )?(not valid|invalid|missing|expired)|` +
		`not logged in|(log|sign) ?in again|missing environment variable`)
	modelWords = regexp.MustCompile(`(?i)model[ _]?not[ _]?found|model\b.{0,80}\b(does not exist|is not found|is not supported)`)
)

// failure classes an error by its HTTP status, if that is known, or else by its words. They must be those of the
// program or its provider, never what a model or a tool printed.
//
// A provider that stays overloaded through the program's own retries counts as a limit, or else one outage would
// fail every card on the board.
func failure(status int, message string) transcript.Ending {
	if found := statusWords.FindStringSubmatch(message); status == 0 && found != nil {
		status, _ = strconv.Atoi(found[1])
	}
	ending := transcript.Ending{Trouble: fleetv1.Trouble_TROUBLE_FAILED, Message: message, Grace: exitGrace}
	switch {
	case status == http.StatusUnauthorized:
		ending.Trouble = fleetv1.Trouble_TROUBLE_CREDENTIAL
	case status == http.StatusTooManyRequests, status == http.StatusPaymentRequired, status == http.StatusServiceUnavailable,
		status == statusOverloaded, limitWords.MatchString(message):
		ending.Trouble, ending.Reset = fleetv1.Trouble_TROUBLE_USAGE_LIMIT, resetIn(message, time.Now())
	case status == http.StatusForbidden, credentialWords.MatchString(message):
		ending.Trouble = fleetv1.Trouble_TROUBLE_CREDENTIAL
	case status == http.StatusNotFound, modelWords.MatchString(message):
		ending.Trouble = fleetv1.Trouble_TROUBLE_PROGRAM
	}
	return ending
}

// Unstarted is the ending of a program that exited before it began a conversation, with these words.
func Unstarted(message string) transcript.Ending {
	ending := transcript.Ending{Trouble: fleetv1.Trouble_TROUBLE_PROGRAM, Message: message}
	if credentialWords.MatchString(message) {
		ending.Trouble = fleetv1.Trouble_TROUBLE_CREDENTIAL
	}
	return ending
}
