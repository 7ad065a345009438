package lanemanager_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/lanemanager"
	"github.com/drainboard/drainboard/services/lanemanager/internal/confine"
)

func TestHostTakesNamespacesWhereverItsUserMayMountInOne(t *testing.T) {
	t.Parallel()
	// With these flags, Go changes a mount before it starts the program.
	mounts := exec.CommandContext(t.Context(), "/bin/sh", "-c", ":")
	mounts.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS}
	want := "namespaces"
	if mounts.Run() != nil {
		want = "landlock"
	}

	status := newServer(t).until("a status", func(state) bool { return true }).status

	if !strings.HasPrefix(status.GetConfinement(), want) {
		t.Errorf("got %q, want %s", status.GetConfinement(), want)
	}
}

func TestAgentSignalsItsSupervisorOnlyWhereTheKernelCannotStopThat(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	for _, method := range []string{"", "landlock"} {
		s.stop()
		s.config.Confinement = method
		s.start()

		if seen := s.do(s.run("kill -0 $PPID")).GetAgent(); seen == nil || (seen.GetExitStatus() != 0) != confine.StopsSignals() {
			t.Errorf("method %q: got %v", method, seen)
		}
	}
}

func TestAgentReachesNoneOfItsAssignmentsOwnState(t *testing.T) {
	t.Parallel()
	s := newServer(t)

	seen := s.do(s.run(`cd "$(dirname "$DRAINBOARD_RESULT")" && touch mine && ! cat ../record && ! ln -sf /dev/null ../log`))

	if seen.GetAgent() == nil || seen.GetAgent().GetExitStatus() != 0 {
		t.Errorf("got %v", seen)
	}
}

func TestStrictAgentWritesItsProgramsStateAndSetupDoesNot(t *testing.T) {
	t.Parallel()
	s, home := newServer(t), drainboardtest.RepoAt(t, drainboardtest.Dir(t))
	s.stop()
	s.config.Environ = append(s.config.Environ, "HOME="+home.Dir)
	s.start()
	home.Write("claude", "#!/bin/sh\necho agent > ~/.claude/state; echo agent > ~/.claude.json\n")
	home.Write(".claude/state", "")
	order := s.run("")
	order.GetRun().Agent = &v1.Agent{Kind: v1.AgentKind_AGENT_KIND_CLAUDE, Program: filepath.Join(home.Dir, "claude")}
	workspace := order.GetRun().GetContract().GetWorkspace()
	workspace.Confinement, workspace.Setup = v1.Confinement_CONFINEMENT_STRICT, "! touch ~/.claude/setup"

	seen := s.do(order)

	if _, err := os.Stat(filepath.Join(home.Dir, ".claude", "setup")); err == nil || home.Read(".claude/state")+home.Read(".claude.json") != "agent\nagent\n" {
		t.Errorf("got %v", seen)
	}
}

func TestUnknownMethodOfConfinementIsRefused(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	s.stop()
	s.config.Confinement = "chroot"

	if err := lanemanager.Run(t.Context(), s.config); err == nil || !strings.Contains(err.Error(), "namespaces, landlock or none") {
		t.Errorf("got %v", err)
	}
}
