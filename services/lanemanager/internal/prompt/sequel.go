package prompt

import (
	"crypto/sha256"
	"encoding/hex"
	"text/template"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
)

// sequelPreamble comes first for the same reason as the others.
const sequelPreamble = `This is another round on the same card. Nobody is watching, so finish the task in the current directory and then exit.
The directory and $DRAINBOARD_RESULT may not be where they were, and this round needs a result of its own.`

var sequel = template.Must(template.Must(builtIn.Clone()).New("sequel").Parse(`
{{if .Repository}}Your work so far is there, with any newer commits of the target merged in. Ignored files may be gone.
{{else}}The directory is a new one, and may have none of your earlier files.
{{end}}{{with .News}}
## What is new

{{.}}
{{end}}{{template "conflicts" .}}`))

// Sequel returns the prompt for a run that resumes a conversation: only what is new to that.
func Sequel(card string, task *fleetv1.RunTask, lane Lane) (string, error) {
	return execute(sequel, sequelPreamble, newData(card, task, lane))
}

// Retold returns the prompt for a run that resumes a conversation under other Terms, given the whole prompt.
func Retold(whole string) string {
	return sequelPreamble + "\n\nThe card has changed since you were last told of it. This is how it now stands.\n\n" + whole
}

// Terms is a digest of all in a run's prompt that a Sequel leaves out. An agent knows its own earlier work, but
// one that only reads must be told of each new candidate.
func Terms(card string, task *fleetv1.RunTask) string {
	standing := &fleetv1.RunTask{Column: task.GetColumn(), Contract: task.GetContract(), Agent: task.GetAgent(), Blockers: task.GetBlockers()}
	if task.GetContract().GetReadOnlyColumn() {
		standing.Handoff = task.GetHandoff()
	}
	// A template that fails here but not on the whole task gives terms that never change.
	text, _ := Render(card, standing, Lane{})
	digest := sha256.Sum256([]byte(text))
	return hex.EncodeToString(digest[:8])
}
