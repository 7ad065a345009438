// Package prompt writes what an agent reads on stdin.
package prompt

import (
	"encoding/json"
	"fmt"
	"strings"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// preamble comes first, so that no card's text can be taken for a command to the agent's program.
const preamble = `You are working on one card of a Drainboard board. Nobody is watching, so do the whole task in the current
directory and then exit with status 0. What you leave there is checked by the system; saying that it is done proves nothing.`

const gitAdvice = `The directory is a git clone of your own. Commit, or just leave your edits: both are collected. Do not push.`

// Lane is what the agent should know of its lane.
type Lane struct {
	Target string
	// Conflicts are the files in which the card's earlier work and the target disagree.
	Conflicts []string
}

// Render returns the prompt for a run.
func Render(card string, task *fleetv1.RunTask, lane Lane) string {
	contract := task.GetContract()
	var p document
	p.add(preamble)
	if contract.GetWorkspace() != nil {
		p.add(gitAdvice)
	}
	p.add(fmt.Sprintf("# Card %s: %s", card, contract.GetTitle()), contract.GetPrompt())
	p.section("Criteria", criteria(contract))
	p.section("Limits", limits(contract)...)
	p.section("Instructions for column "+task.GetColumn(), contract.GetInstructions())
	p.section("Work that this card builds on", blockers(task.GetBlockers())...)
	p.section("Earlier work on this card", earlierWork(contract, task.GetHandoff()), declaration(task.GetHandoff().GetDeclaration()))
	p.section("Feedback on the last attempt", task.GetFeedback())
	p.section("Conflicts to resolve", conflicts(lane))
	p.section("Your review", review(contract, task.GetHandoff()))
	p.section("What column "+task.GetColumn()+" requires", completion(contract.GetCompletion()))
	p.section("Your result", resultAdvice, progressAdvice)
	return strings.Join(p, "\n\n") + "\n"
}

// document is a list of paragraphs, none empty.
type document []string

func (d *document) add(paragraphs ...string) {
	for _, paragraph := range paragraphs {
		if paragraph != "" {
			*d = append(*d, paragraph)
		}
	}
}

func (d *document) section(heading string, paragraphs ...string) {
	if strings.Join(paragraphs, "") != "" {
		d.add("## " + heading)
		d.add(paragraphs...)
	}
}

// list is nothing without items.
func list(introduction string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return introduction + "\n- " + strings.Join(items, "\n- ")
}

func criteria(contract *v1.Contract) string {
	var lines []string
	if contract.GetSkipHandles() && len(contract.GetCriteria()) > 0 {
		lines = append(lines, "These are for information. Another column must meet them, and they are not checked after your run.")
	}
	for i, criterion := range contract.GetCriteria() {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, criterion.GetText()))
		switch {
		case criterion.GetWaived():
			lines = append(lines, "   Waived: it will not be checked.")
		case criterion.GetCommand() != "":
			lines = append(lines, "   This command must exit 0: "+criterion.GetCommand())
		case criterion.GetTest() != "":
			lines = append(lines, fmt.Sprintf("   This test must pass: %s (it is $1 of: %s)", criterion.GetTest(), contract.GetWorkspace().GetTest()))
		case criterion.GetArtifact() != "":
			lines = append(lines, "   This path must exist, and not be ignored: "+criterion.GetArtifact())
		}
	}
	return strings.Join(lines, "\n")
}

func limits(contract *v1.Contract) []string {
	paragraphs := []string{
		list("Change only paths that match:", contract.GetAreas()),
		list("Change no path that matches:", contract.GetWorkspace().GetProtect()),
	}
	if contract.GetReadOnlyColumn() {
		return append(paragraphs, "This column is read-only: nothing that you write will land or reach a later column. Put all that matters in your result.")
	}
	if contract.GetReadOnly() {
		return append(paragraphs, "This card is read-only: nothing that you write will land. Put what you find in your result.")
	}
	if check := contract.GetWorkspace().GetCheck(); check != "" {
		return append(paragraphs, "Your work lands only if this command passes: "+check)
	}
	return paragraphs
}

func blockers(delivered []*v1.Blocker) []string {
	var paragraphs []string
	for _, blocker := range delivered {
		paragraphs = append(paragraphs, fmt.Sprintf("### %s: %s", blocker.GetKey(), blocker.GetTitle()))
		if blocker.GetCommit() != "" && blocker.GetCandidate() != "" {
			paragraphs = append(paragraphs, fmt.Sprintf("It is in your clone. To see it: git diff %s %s", blocker.GetBaseCommit(), blocker.GetCandidate()))
		}
		paragraphs = append(paragraphs, declaration(blocker.GetDeclaration()))
	}
	return paragraphs
}

func earlierWork(contract *v1.Contract, handoff *v1.Handoff) string {
	switch {
	case handoff.GetRun() == "" && handoff.GetCommit() == "":
		return ""
	case handoff.GetCommit() == "":
		return fmt.Sprintf("The last run was in column %s.", handoff.GetColumn())
	case contract.GetReadOnlyColumn():
		return fmt.Sprintf("Your clone has the card's work so far. The last run was in column %s.", handoff.GetColumn())
	}
	return fmt.Sprintf("Your clone has the card's work so far: go on from it. The last run was in column %s.", handoff.GetColumn())
}

func declaration(declared *v1.Declaration) string {
	var p document
	if declared.GetSummary() != "" {
		p.add("Its agent said: " + declared.GetSummary())
	}
	if values, err := json.Marshal(declared.GetHandoff().AsMap()); err == nil && len(declared.GetHandoff().GetFields()) > 0 {
		p.add("Its agent handed over: " + string(values))
	}
	if declared.GetQuestion() != "" {
		p.add("Its agent asked: " + declared.GetQuestion())
	}
	if declared.GetBlocked() != "" {
		p.add("Its agent was blocked: " + declared.GetBlocked())
	}
	p.add(list("Its agent found:", declared.GetFindings()))
	return strings.Join(p, "\n")
}

func conflicts(lane Lane) string {
	return list(fmt.Sprintf("This card's work conflicts with branch %s in the files below. Keep what both sides meant, remove every\n"+
		"conflict marker, and `git add` each file. Do not abort the merge.", lane.Target), lane.Conflicts)
}
