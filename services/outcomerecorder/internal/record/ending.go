package record

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/drainboard/drainboard/pkg/batch"
	"github.com/drainboard/drainboard/pkg/declaration"
	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/rpc"
	"github.com/drainboard/drainboard/pkg/wake"
	"github.com/drainboard/drainboard/services/outcomerecorder/internal/judge"
)

// endingTimeout bounds a batch of endings, which no single caller's context may end since others share it.
const endingTimeout = time.Minute

// Endings serves v1.EndingService. Endings that come together are judged, stored and pointed at together.
type Endings struct {
	Recorder Recorder
	batches  batch.Queues[wake.Topic, *ending]
}

// ending is one outside agent's last word on a run.
type ending struct {
	end
	claim    *fleetv1.HoldClaim
	citation *v1.Citation
	// observable says that the run goes to a lane host, and does not end here.
	observable bool
	err        error
}

type endingRequest interface {
	GetBoard() string
	GetRun() string
	GetCommit() string
}

// CompleteRun says that the work is done.
func (e *Endings) CompleteRun(ctx context.Context, request *v1.CompleteRunRequest) (*v1.Run, error) {
	return e.declare(ctx, request, &v1.Declaration{
		Summary: request.GetSummary(), Handoff: request.GetHandoff(), Verdict: request.GetVerdict(), Findings: request.GetFindings(),
	})
}

// SubmitRun says that the work is done, and asks for a person's review.
func (e *Endings) SubmitRun(ctx context.Context, request *v1.SubmitRunRequest) (*v1.Run, error) {
	return e.declare(ctx, request, &v1.Declaration{Summary: request.GetSummary(), Handoff: request.GetHandoff(), Review: true})
}

// BlockRun parks the card.
func (e *Endings) BlockRun(ctx context.Context, request *v1.BlockRunRequest) (*v1.Run, error) {
	switch request.GetKind() {
	case v1.BlockKind_BLOCK_KIND_QUESTION:
		return e.declare(ctx, request, &v1.Declaration{Question: request.GetReason()})
	case v1.BlockKind_BLOCK_KIND_AUTH:
		return e.declare(ctx, request, &v1.Declaration{AuthRequired: request.GetReason()})
	default:
		return e.declare(ctx, request, &v1.Declaration{Blocked: request.GetReason()})
	}
}

// FailRun gives the work up.
func (e *Endings) FailRun(ctx context.Context, request *v1.FailRunRequest) (*v1.Run, error) {
	return e.declare(ctx, request, &v1.Declaration{Failure: request.GetReason()})
}

// ReleaseRun gives the card back.
func (e *Endings) ReleaseRun(ctx context.Context, request *v1.ReleaseRunRequest) (*v1.Run, error) {
	return e.declare(ctx, request, &v1.Declaration{Release: cmp.Or(request.GetReason(), "it gave no reason")})
}

func (e *Endings) declare(ctx context.Context, request endingRequest, said *v1.Declaration) (*v1.Run, error) {
	if err := declaration.Check(said); err != nil {
		return nil, rpc.Invalid("handoff", "%v", err)
	}
	board := request.GetBoard()
	own := &ending{
		claim:    &fleetv1.HoldClaim{Run: request.GetRun(), Caller: rpc.Caller(ctx)},
		citation: &v1.Citation{Commit: request.GetCommit(), Declaration: said, KeepOnly: judge.Stops(said)},
	}
	e.batches.Do(wake.Board(rpc.Tenant(ctx), board), own, func(endings []*ending) {
		shared, cancel := context.WithTimeout(context.WithoutCancel(ctx), endingTimeout)
		defer cancel()
		err := rpc.Recovered(func() error { return e.end(shared, board, endings) })
		for _, each := range endings {
			each.err = cmp.Or(each.err, err)
		}
	})
	switch {
	case own.err != nil:
		return nil, own.err
	case own.observable:
		return e.Recorder.Holds.Cite(ctx, &fleetv1.CiteRequest{Board: board, Claim: own.claim, Citation: own.citation})
	case own.run.GetEnding() != v1.RunEnding_RUN_ENDING_STOPPED && own.made(own.run):
		return own.run, nil
	}
	// The run was ended in some other way in the meantime, and the board says how.
	_, err := e.Recorder.held(ctx, board, own.claim)
	return nil, err
}

// made reports whether a run was ended by this same ending.
func (e *ending) made(run *v1.Run) bool {
	if cited := run.GetCitation(); cited != nil {
		return proto.Equal(cited, e.citation)
	}
	return proto.Equal(run.GetOutcome().GetDeclaration(), e.citation.GetDeclaration())
}

// end ends those of a batch's runs that their callers hold, and that need no lane host.
func (e *Endings) end(ctx context.Context, board string, endings []*ending) error {
	request := &fleetv1.CheckHoldsRequest{Board: board}
	for _, each := range endings {
		request.Claims = append(request.Claims, each.claim)
	}
	checked, err := e.Recorder.Holds.CheckHolds(ctx, request)
	var ends []*end
	for i, hold := range checked.GetHolds() {
		each, run := endings[i], hold.GetRun()
		if run.GetContract().GetReadOnlyColumn() {
			each.citation.Commit = ""
		}
		switch {
		case hold.GetDenial().GetReason() == "RUN_ENDED" && each.made(run):
			each.run, run.Contract = run, nil
		case hold.GetDenial() != nil:
			each.err = rpc.Denied(hold.GetDenial())
		case each.citation.GetCommit() != "" && run.GetContract().GetWorkspace() == nil:
			each.err = rpc.Invalid("commit", "the board has no repository to find a commit in: leave it out, or add it as a reference")
		case judge.Observable(run.GetContract(), each.citation):
			each.observable = true
		default:
			each.judged = judge.Unobserved(run, each.citation.GetDeclaration(), timestamppb.Now())
			ends = append(ends, &each.end)
		}
	}
	if len(ends) == 0 {
		return err
	}
	return e.Recorder.conclude(ctx, board, ends...)
}

// held returns a run that a caller holds, or why it does not.
func (r Recorder) held(ctx context.Context, board string, claim *fleetv1.HoldClaim) (*v1.Run, error) {
	checked, err := r.Holds.CheckHolds(ctx, &fleetv1.CheckHoldsRequest{Board: board, Claims: []*fleetv1.HoldClaim{claim}, Brief: true})
	if err != nil {
		return nil, err
	}
	return checked.GetHolds()[0].GetRun(), rpc.Denied(checked.GetHolds()[0].GetDenial())
}
