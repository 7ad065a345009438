package mcpserver

import v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"

func workerTools() []tool {
	commit := optional("commit", "On a board with a repository: the full id of the commit with the work, pushed there under any ref. Leave it out if nothing changed.")
	summary := optional("summary", "What you did.")
	handoff := optional("handoff", "Values for the next run. It must have the keys that the contract's completion requirement names.")
	soFar := optional("commit", "The full id of a pushed commit with the work so far, for the next run to start from.")
	verdict := optional("verdict", "Only when you review: pass or changes.")
	findings := optional("findings", "With the verdict changes: what must change.")
	return []tool{tool{
		name: "claim_card", method: v1.ClaimService_ClaimCard_FullMethodName, whole: true,
		about: "Claims the next ready card, which the board picks, or gives a refusal that says why there is none. Do what claim.run.contract says, " +
			"heeding claim.feedback, from claim.handoff.commit if there is one and else from the target branch. Call heartbeat within each claim.lease, " +
			"and end with one of complete_run, submit_run, block_run, fail_run and release_run.",
		arguments: onBoard(requestID()),
	}.waits(0), {
		name: "heartbeat", method: v1.ClaimService_Heartbeat_FullMethodName,
		about:     "Renews your run's lease. If it is refused, the run is no longer yours: stop working on it.",
		arguments: onRun(),
	}, {
		name: "add_activities", method: v1.ActivityService_AddActivities_FullMethodName,
		about: "Records what you are thinking and doing, for people who watch the run. It changes nothing, and calls no person.",
		arguments: onRun(
			required("activities", "Up to 100, in order.", required("kind", "What kind of thing it is."), required("text", "The words.")),
			requestID()),
	}, {
		name: "add_reference", method: v1.ProgressService_AddReference_FullMethodName,
		about:     "Adds a link, such as a pull request, to your run's card. The contract's completion requirement may ask for one.",
		arguments: onRun(within("reference", reference()...)...),
	}, tool{
		name: "ask", method: v1.ProgressService_Ask_FullMethodName,
		about: "Asks a person a question while your run stays live. An empty result means no answer yet: ask the same question again to wait longer. " +
			"If the run ends first, the card waits for the answer and no attempt is spent.",
		arguments: onRun(required("question", "The question, with all that a person needs to answer it.")),
	}.waits(0), {
		name: "split_card", method: v1.ProgressService_SplitCard_FullMethodName,
		about: "Makes children of your run's card, in its column. They take its priority and areas unless they state narrower ones. " +
			"End your run as usual: the card is run again after its children, with no attempt spent.",
		arguments: onRun(required("children", "Up to 100. One may be blocked by the key of another.", newCard()...), requestID()),
	}, {
		name: "hand_off", method: v1.ProgressService_HandOff_FullMethodName,
		about: "Says what came of your run. It takes effect when you finish, and a later call replaces all of it. " +
			"It can park or fail the card, but only checks of your work can pass it.",
		arguments: onRun(within("declaration", summary, handoff, verdict, findings,
			optional("question", "A question without whose answer you cannot go on. The card waits for a person, and no attempt is spent."),
			optional("blocked", "Anything else that keeps you from going on. The card waits for a person."),
			optional("auth_required", "The credential that you lack. The card waits for a person."),
			optional("failure", "Why you could not do the work. An attempt is spent."),
			optional("review", "Whether a person is to review the work before it goes on."))...),
	}, {
		name: "complete_run", method: v1.EndingService_CompleteRun_FullMethodName,
		about:     "Ends your run, saying that the work is done. A commit is checked before the card goes on, so the outcome may come later: see get_run.",
		arguments: onRun(commit, summary, handoff, verdict, findings),
	}, {
		name: "submit_run", method: v1.EndingService_SubmitRun_FullMethodName,
		about:     "Ends your run, saying that the work is done and that a person is to review it.",
		arguments: onRun(commit, summary, handoff),
	}, {
		name: "block_run", method: v1.EndingService_BlockRun_FullMethodName,
		about: "Ends your run, and parks the card until a person answers. No attempt is spent.",
		arguments: onRun(
			required("reason", "The question, or what is missing."),
			optional("kind", "Whether you need an answer or a credential. Leave it out for anything else."), soFar),
	}, {
		name: "fail_run", method: v1.EndingService_FailRun_FullMethodName,
		about:     "Ends your run, saying that you could not do the work. An attempt is spent.",
		arguments: onRun(required("reason", "Why. The next run is told."), soFar),
	}, {
		name: "release_run", method: v1.EndingService_ReleaseRun_FullMethodName,
		about:     "Ends your run, and gives the card back for another. No attempt is spent, but several releases in a row park the card.",
		arguments: onRun(optional("reason", "Why."), soFar),
	}}
}
