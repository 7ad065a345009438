package prompt

import (
	"fmt"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

const resultAdvice = `You may write one JSON object to the file named by $DRAINBOARD_RESULT. Every key is optional:

- "summary": what you did, in a few sentences.
- "handoff": an object with whatever later runs and the cards that wait for this one should know.
- "review": true, to have a person review the work before it goes on.
- "verdict": if you were asked to review, "pass" or "changes", with "findings", a list of what must change.

If you cannot finish, say why in one of these. Your work so far is kept.

- "question": what you need a person to answer. The card waits for them.
- "auth_required": the credential that you lack. The card waits for it.
- "blocked": anything else outside the card that stops you. The card waits for a person.
- "release": why you give the card back for another run. It does not count as a failure.
- "failure": why the work cannot be done. The run fails.`

const progressAdvice = `While you work, you may POST JSON to these paths under ${DRAINBOARD_SERVER}/v1/boards/${DRAINBOARD_BOARD}, with the
header "Authorization: Bearer ${DRAINBOARD_TOKEN}":

- /runs/${DRAINBOARD_RUN}:ask {"question": "...", "wait": "300s"} asks a person. If the reply has no "answer", ask again or exit.
- /cards/${DRAINBOARD_CARD}/comments {"text": "..."} comments on the card.
- /runs/${DRAINBOARD_RUN}/references {"url": "https://...", "kind": "..."} adds a reference to the card.
- /runs/${DRAINBOARD_RUN}:split {"children": [{"title": "...", "prompt": "..."}]} makes cards that this one then waits for.`

// review is for an agent that only reads, and has the card's work to look at.
func review(contract *v1.Contract, handoff *v1.Handoff) string {
	if !contract.GetReadOnlyColumn() || handoff.GetCommit() == "" {
		return ""
	}
	return fmt.Sprintf(`The work to review is: git diff %s..%s
Give "verdict" in your result: "pass", or "changes" with "findings", each of which says what must change and where.
With "changes", the card goes back to the column that made the work, whose agent gets your findings.`, handoff.GetBaseCommit(), handoff.GetCommit())
}

func completion(required *v1.Completion) string {
	var needs []string
	for _, key := range required.GetHandoff() {
		if key == "summary" {
			needs = append(needs, `a "summary" in your result`)
		} else {
			needs = append(needs, fmt.Sprintf(`the key %q in your result's "handoff", with a value that is not null, blank or empty`, key))
		}
	}
	if shape := required.GetReference(); shape != nil {
		need := "a reference that you add during this run"
		if shape.GetKind() != "" {
			need += fmt.Sprintf(", of kind %q", shape.GetKind())
		}
		if shape.GetUrl() != "" {
			need += ", with a URL that matches the regular expression " + shape.GetUrl()
		}
		needs = append(needs, need)
	}
	return list("The card goes on only with each of these:", needs)
}
