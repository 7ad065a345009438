package mcpserver

import v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"

func scoutTools() []tool {
	scout := required("scout", "The scout's id.")
	return []tool{tool{
		name: "scout", method: v1.ScoutService_StartScout_FullMethodName,
		about: "Has a short-lived agent read the board's repository and answer a question. It costs money, and changes nothing. " +
			"Until the result has done, call get_scout with its id. Nothing has checked its report.",
		arguments: onBoard(
			required("question", "The question. The scout has not seen your conversation, so give all that it needs."),
			optional("agent", "The name of the agent. The default is any of the board's that is free."), requestID()),
	}.waits(longestWait), tool{
		name: "get_scout", method: v1.ScoutService_GetScout_FullMethodName,
		about:     "Gets a scout. Once it is done, it has a report or a failure.",
		arguments: onBoard(scout),
	}.waits(longestWait), {
		name: "cancel_scout", method: v1.ScoutService_CancelScout_FullMethodName,
		about:     "Stops a scout.",
		arguments: onBoard(scout),
	}}
}
