package scenarios

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func TestCardLandsOnceWhenItsHostPausesPastItsLeaseJustBeforeTheMove(t *testing.T) {
	t.Parallel()
	for name, overtaken := range map[string]bool{"it wakes after another has landed the card": true, "its move is the first": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			latch, check, bare := drainboardtest.NewLatch(t), newChecker(t), cloneOf(t, drainboardtest.NewRepo(t), "--bare")
			bare.Git("config", "core.logAllRefUpdates", "true")
			once := drainboardtest.Quote(filepath.Join(drainboardtest.Dir(t), "once"))
			bare.Write("hooks/pre-receive", "#!/bin/sh\nif grep -q refs/heads/main && mkdir "+once+"; then "+latch.Hold()+"; fi")
			// A second squash would be a second commit, where a second merge would change nothing.
			b := drainboardtest.NewBoard(t, drainboardtest.On(drainboardtest.NewTenant(t)), drainboardtest.In(bare), check.runs("true"),
				drainboardtest.Workspace(squashed), drainboardtest.Plan(func(p *v1.Plan) { p.Board.Lease = durationpb.New(3 * time.Second) }))
			sleeper := b.StartHost("sleeper")
			signal := func(signal syscall.Signal) { must(0, syscall.Kill(sleeper.PID(), signal))(t) }
			b.Add("a")
			b.Connect()
			latch.Await()

			signal(syscall.SIGSTOP)
			t.Cleanup(func() { signal(syscall.SIGCONT) })
			b.Until("the lease to lapse", func() bool { return strings.Contains(strings.Join(eventsOf(b, "landing.queued"), "\n"), "went silent") })
			refused(b.Server.CancelCard(t.Context(), &v1.CancelCardRequest{Board: b.Key, Card: "a"}))(t, "LANDING")
			if overtaken {
				other := b.StartHost("other")
				b.WaitFor("a", drainboardtest.Delivered)
				must(0, other.Stop())(t)
			}
			latch.Release()
			signal(syscall.SIGCONT)

			landed := b.WaitFor("a", drainboardtest.Delivered).GetDelivery().GetCommit()
			b.Add("next", drainboardtest.BlockedBy("a"))
			b.Drain()
			wantUnblamed(t, b, "a")
			wantFiles(t, bare, "main", "README.md a.txt next.txt")
			if moves, deliveries := check.wantGreenMoves(bare), eventsOf(b, "card.delivered"); moves != 2 || len(deliveries) != 2 || bare.Git("rev-parse", "main~") != landed {
				t.Errorf("two cards made %d moves and the deliveries %q", moves, deliveries)
			}
		})
	}
}
