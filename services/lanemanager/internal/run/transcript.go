package run

import (
	"context"
	"sync"
	"time"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/assignment"
	"github.com/drainboard/drainboard/services/lanemanager/internal/transcript"
)

// A driver writes these.
const (
	activitiesFile = "activities"
	reportFile     = "report"
)

// followInterval is how far live activities and usage can lag.
const followInterval = 250 * time.Millisecond

// activityWeight is how many bytes of a log cost the recorder about as much as one activity does.
const activityWeight = 1 << 10

// follow passes on what a driver writes. The returned function ends that, once the recorder has every activity.
func (r *run) follow(ctx context.Context) (finish func()) {
	if !r.driven() {
		return func() {}
	}
	var following sync.WaitGroup
	shipper, done := &activityShipper{run: r}, make(chan struct{})
	repeat := func(pass func()) {
		following.Go(func() {
			for tick, last := time.Tick(followInterval), false; !last; pass() {
				select {
				case <-done:
					last = true
				case <-tick:
				}
			}
		})
	}
	// These are apart so that a backlog of activities cannot hide a cost from its budget.
	repeat(func() { shipper.flush(ctx) })
	repeat(func() { r.Used(r.readReport().GetUsage()) })
	return func() {
		close(done)
		following.Wait()
	}
}

// readReport returns nil unless a driver has written one.
func (r *run) readReport() *fleetv1.AgentReport {
	data := r.readShared(reportFile, transcript.ReportLimit)
	if data == nil || !r.driven() {
		return nil
	}
	return transcript.ParseReport(data)
}

// activityShipper sends a run's file of activities to the recorder, which says how far it has got.
type activityShipper struct {
	run     *run
	sent    int64
	refused bool
}

// flush returns once the recorder has all that is in the file, or has refused it for good, or ctx ends.
func (s *activityShipper) flush(ctx context.Context) {
	file, err := s.run.openShared(activitiesFile)
	if err != nil {
		return
	}
	defer file.Close()
	for !s.refused {
		batch, stop := transcript.ReadActivities(file, s.sent)
		if len(batch) == 0 {
			return
		}
		request := &fleetv1.AppendActivitiesRequest{Run: s.run.GetId(), Start: s.sent, Stop: stop, Activities: batch}
		sent := s.run.Host.Freight.Await(ctx, stop-s.sent+int64(len(batch))*activityWeight)
		response, err := assignment.Insist(ctx, s.run.Assignment, s.run.Host.Recorder.AppendActivities, request)
		if sent(); ctx.Err() != nil {
			return
		}
		if s.refused = err != nil || response.GetStop() == s.sent; s.refused {
			s.run.Logger().WarnContext(ctx, "the recorder takes no more of a run's activities", "error", err)
		}
		s.sent = response.GetStop()
	}
}
