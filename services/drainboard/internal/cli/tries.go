package cli

import (
	"slices"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// A card's runs, oldest first, are its work mixed with tries at its gates. These functions tell them apart.

func isWork(run *v1.Run) bool { return run.GetTrial() == nil }

// latestWork returns nil if there has been none.
func latestWork(runs []*v1.Run) *v1.Run {
	for _, run := range slices.Backward(runs) {
		if isWork(run) {
			return run
		}
	}
	return nil
}

// latestTries returns a candidate's latest try at each gate.
func latestTries(runs []*v1.Run, candidate string) (tries []*v1.Run) {
	for _, run := range runs {
		if !isWork(run) && run.GetTrial().GetCandidate() == candidate {
			tries = append(slices.DeleteFunc(tries, func(earlier *v1.Run) bool {
				return earlier.GetColumn() == run.GetColumn() && earlier.GetTrial().GetName() == run.GetTrial().GetName()
			}), run)
		}
	}
	return tries
}

// triesAfter returns the tries between the run with an id and the next work.
func triesAfter(runs []*v1.Run, id string) []*v1.Run {
	later := runs[slices.Index(namesOf(runs, (*v1.Run).GetId), id)+1:]
	if end := slices.IndexFunc(later, isWork); end >= 0 {
		return later[:end]
	}
	return later
}

func endsInFailedTry(runs []*v1.Run) bool {
	return len(runs) > 0 && !isWork(runs[len(runs)-1]) && !runs[len(runs)-1].GetOutcome().GetSucceeded()
}
