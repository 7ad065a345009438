package landing

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/drainboard/drainboard/pkg/forge"
	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/spelling"
)

// longestList keeps a body, with its summary, under GitHub's limit of 65,536 characters.
const longestList = 50_000

// cardBody is the body of a card's pull request. It keeps what was observed apart from what the agent says.
func cardBody(board string, candidate *fleetv1.Candidate, criteria []*v1.CriterionResult, checked bool) string {
	handoff := candidate.GetHandoff()
	parts := []string{fmt.Sprintf("Drainboard's card %s, of the board %s.", forge.Span(candidate.GetCard()), forge.Span(board)), "### Observed"}
	var lines []string
	for _, result := range criteria {
		c := result.GetCriterion()
		line := []string{"**" + spelling.Word(result.GetStatus()) + "**:"}
		for _, text := range []string{c.GetText(), cmp.Or(c.GetCommand(), c.GetTest(), c.GetArtifact())} {
			if text != "" {
				line = append(line, forge.Span(text))
			}
		}
		lines = append(lines, strings.Join(line, " "))
	}
	if len(lines) == 0 {
		parts = append(parts, "The card has no criteria.")
	} else {
		parts = append(parts, fmt.Sprintf("The card's criteria, at %.12s:", handoff.GetCommit()), numbered(lines))
	}
	if checked {
		parts = append(parts, "The workspace's check passed on this work merged with the target.")
	}
	if tests := handoff.GetWeakenedTests(); len(tests) > 0 {
		parts = append(parts, "It deletes or skips tests: "+forge.Span(strings.Join(tests, ", ")))
	}
	return strings.Join(parts, "\n\n")
}

// featureBody is the body of the pull request from a target to its base.
func featureBody(board string, cards []string) string {
	lines := make([]string, len(cards))
	for i, card := range cards {
		lines[i] = forge.Span(card)
	}
	return strings.TrimSpace(fmt.Sprintf("The work that has landed from Drainboard's board %s.\n\n%s", forge.Span(board), numbered(lines)))
}

func numbered(lines []string) string {
	var list strings.Builder
	for i, line := range lines {
		if list.Len() > longestList {
			fmt.Fprintf(&list, "\nAnd %d more.", len(lines)-i)
			break
		}
		fmt.Fprintf(&list, "%d. %s\n", i+1, line)
	}
	return strings.TrimSpace(list.String())
}
