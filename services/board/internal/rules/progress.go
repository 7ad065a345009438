package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/glob"
	"github.com/drainboard/drainboard/pkg/rpc"
	"github.com/drainboard/drainboard/pkg/words"
)

const (
	// maxReferences bounds the links of one run, and those of runs that a card shows.
	maxReferences = 100
	// maxSplitDepth keeps agents from splitting for ever.
	maxSplitDepth = 3
)

// Holds says why a caller may not act on a run, or returns nil if it may. stopping says that the run was told to stop.
func Holds(caller *fleetv1.Caller, run *v1.Run, stopping bool) error {
	id, ending := run.GetId(), run.GetEnding()
	switch {
	case caller.GetRun() != id && (!run.GetOutside() || caller.GetAgent() != run.GetAgent()):
		return rpc.Errorf(codes.PermissionDenied, "NOT_OWNER", "run %s is another agent's: claim a card of your own", id)
	case ending == v1.RunEnding_RUN_ENDING_LOST:
		return rpc.Refuse("LEASE_STALE", "the lease of run %s is stale, and its card was taken back: stop, and claim again", id)
	case stopping || ending == v1.RunEnding_RUN_ENDING_STOPPED:
		return rpc.Refuse("RUN_STOPPED", "run %s was stopped, because its card was canceled, moved or taken: stop, and claim again", id)
	case run.GetEndTime() != nil || run.GetCitation() != nil:
		return rpc.Refuse("RUN_ENDED", "run %s has already been ended: claim again", id)
	}
	return nil
}

// Cite ends an outside agent's part of its run, and queues its work for a lane host.
func (ch *Change) Cite(c *v1.Card, run *v1.Run, citation *v1.Citation) {
	run.Citation, c.RecheckQueued = citation, true
	ch.Emit("run.cited", c, "%s handed in %.12s", run.GetAgent(), cmp.Or(citation.GetCommit(), "no commit"))
}

// Ask puts a live run's question to a person, unless it is the one that is open or was just answered.
func (ch *Change) Ask(c *v1.Card, question string) {
	if c.GetQuestion() != question && AnswerTo(c, question) == "" {
		c.State, c.Waiting, c.Question, c.Answer = InputRequired, asks(c, question), question, ""
		ch.Emit("card.asked", c, "%s", c.GetWaiting().GetMessage())
	}
}

func asks(c *v1.Card, question string) *v1.Wait {
	return wait(v1.WaitReason_WAIT_REASON_QUESTION, "the agent asks: %s; reply with `drainboard card answer %s TEXT`", words.Excerpt(question), c.GetKey())
}

// AnswerTo returns the answer that a live run's question has just been given, or "".
func AnswerTo(c *v1.Card, question string) string {
	if slices.Contains(latest(c.GetNotes(), 1), exchange(question, c.GetAnswer())) {
		return c.GetAnswer()
	}
	return ""
}

func exchange(question, answer string) string {
	return fmt.Sprintf("You asked: %s\nThe answer: %s", question, answer)
}

// Answer gives a card's agent what it asked for.
func (ch *Change) Answer(c *v1.Card, answer string) error {
	if !awaitsWords(c) {
		return wrongState(c, "it has no open question")
	}
	c.Notes = append(c.Notes, exchange(c.GetQuestion(), answer))
	ch.Emit("card.answered", c, "answered: %s", words.Excerpt(answer))
	if c.GetRun() != "" {
		c.State, c.Waiting, c.Question, c.Answer = Working, nil, "", answer
		return nil
	}
	setState(c, Submitted)
	ch.HoldToBudget(c)
	ch.resume()
	return nil
}

// awaitsWords reports whether a card's agent waits to hear from a person.
func awaitsWords(c *v1.Card) bool { return c.GetQuestion() != "" }

// Refer adds a link to a live run and its card. The same link again changes nothing.
func (ch *Change) Refer(c *v1.Card, run *v1.Run, reference *v1.Reference) error {
	reference.Run = run.GetId()
	if slices.ContainsFunc(run.GetReferences(), func(other *v1.Reference) bool { return proto.Equal(other, reference) }) {
		return nil
	}
	if len(run.GetReferences()) >= maxReferences {
		return rpc.Errorf(codes.ResourceExhausted, "TOO_MANY", "a run may add %d references, and this one has", maxReferences)
	}
	run.References = append(run.References, reference)
	c.RunReferences = latest(append(c.RunReferences, reference), maxReferences)
	ch.Emit("card.referenced", c, "%s", reference.GetUrl())
	return nil
}

// Split readies children of a card whose run is live. They can do no more than the card could.
func (ch *Change) Split(c *v1.Card, children []*v1.Card) error {
	switch {
	case c.GetSplitDepth() >= maxSplitDepth:
		return rpc.Refuse("TOO_DEEP", "card %q comes of %d splits already: do the work, or block the run", c.GetKey(), maxSplitDepth)
	case cmp.Or(c.GetSplitBy(), c.GetRun()) != c.GetRun():
		return rpc.Refuse("ALREADY_SPLIT", "an earlier run has split card %q: do what is left, or block the run", c.GetKey())
	}
	var problems rpc.Violations
	for i, child := range children {
		path := fmt.Sprintf("children[%d]", i)
		if child.GetColumn() != "" || child.GetParent() != "" {
			problems.Add(path, "a child has the card as its parent, and starts in its column: name neither")
		}
		for _, area := range child.GetAreas() {
			if len(c.GetAreas()) > 0 && !slices.Contains(c.GetAreas(), area) && !glob.Covers(c.GetAreas(), area) {
				problems.Add(path+".areas", "%q is not inside the card's own areas: %s", area, strings.Join(c.GetAreas(), ", "))
			}
		}
		if len(child.GetAreas()) == 0 {
			child.Areas = c.GetAreas()
		}
		child.Parent, child.Column, child.SplitDepth = c.GetKey(), c.GetColumn(), c.GetSplitDepth()+1
		child.Complexity = cmp.Or(child.GetComplexity(), c.GetComplexity())
		child.Priority, child.ReadOnly = cmp.Or(child.GetPriority(), c.GetPriority()), child.GetReadOnly() || c.GetReadOnly()
		FillCard(child)
		CheckCard(ch.Board, child, path, &problems)
	}
	c.SplitBy = c.GetRun()
	ch.Emit("card.split", c, "split into %d", len(children))
	ch.resume()
	return problems.Err()
}
