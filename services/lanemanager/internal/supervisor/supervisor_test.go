package supervisor_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	"github.com/drainboard/drainboard/services/lanemanager/internal/supervisor"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "supervise" {
		if err := supervisor.Serve(os.Stdin, os.Stdout); err != nil {
			os.Exit(1)
		}
		return
	}
	drainboardtest.Main(m)
}

func launch(t *testing.T, script string) (*supervisor.Launcher, supervisor.Job) {
	t.Helper()
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	launcher, err := supervisor.NewLauncher([]string{program, "supervise"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(launcher.Close)
	dir := drainboardtest.Dir(t)
	return launcher, supervisor.Job{
		Receipt: supervisor.NewReceipt(dir), Argv: []string{"/bin/sh", "-c", script},
		Dir: dir, Env: drainboardtest.Environ(t), Log: filepath.Join(dir, "log"),
	}
}

func logOf(job supervisor.Job) []byte {
	log, _ := os.ReadFile(job.Log)
	return log
}

func TestReceiptStartsACommandAtMostOnce(t *testing.T) {
	t.Parallel()
	launcher, job := launch(t, "echo ran; exit 3")
	if exit, err := launcher.Run(t.Context(), job, nil, func() {}); err != nil || exit.Status != 3 || string(exit.Tail) != "ran\n" {
		t.Fatalf("got %+v, %v", exit, err)
	}
	if _, err := launcher.Run(t.Context(), job, nil, func() {}); err == nil {
		t.Error("a used receipt ran again")
	}
	job.Receipt = supervisor.NewReceipt(job.Dir)
	if started, err := job.Receipt.Started(); started || err != nil {
		t.Fatalf("a new receipt: started %v, %v", started, err)
	}
	if _, err := launcher.Run(t.Context(), job, nil, func() {}); err == nil {
		t.Error("a command started after it was found not to have")
	}
	if log := string(logOf(job)); log != "ran\n" {
		t.Errorf("log %q", log)
	}
}

func TestOnlyAJobThatOutlivesSurvivesItsLauncher(t *testing.T) {
	t.Parallel()
	for outlive, want := range map[bool]int{true: 7, false: 137} {
		latch := drainboardtest.NewLatch(t)
		launcher, job := launch(t, latch.Hold()+"; exit 7")
		job.Outlive = outlive
		ctx, cancel := context.WithCancel(t.Context())
		if _, err := launcher.Run(ctx, job, nil, cancel); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		if outlive {
			latch.Await()
			latch.Release()
		}
		if exit, err := job.Receipt.Wait(t.Context(), nil); err != nil || exit.Status != want {
			t.Errorf("outlive %v: got %+v, %v; want status %d", outlive, exit, err, want)
		}
	}
}

func TestKilledSupervisorIsLost(t *testing.T) {
	t.Parallel()
	launcher, job := launch(t, "kill -KILL $PPID")
	if _, err := launcher.Run(t.Context(), job, nil, func() {}); !errors.Is(err, supervisor.ErrLost) {
		t.Errorf("got %v", err)
	}
}

func TestSecretIsMaskedAcrossWrites(t *testing.T) {
	t.Parallel()
	latch := drainboardtest.NewLatch(t)
	launcher, job := launch(t, "printf 'a hun'; "+latch.Hold()+"; printf 'ter2! hunt'")
	job.Secrets = []string{"hunter2!"}
	exit, err := launcher.Run(t.Context(), job, nil, func() {
		drainboardtest.Eventually(t, "the first write", func() bool { return len(logOf(job)) > 0 })
		latch.Release()
	})
	if want := "a [redacted] hunt"; err != nil || string(exit.Tail) != want || string(logOf(job)) != want {
		t.Errorf("tail %q, log %q, %v", exit.Tail, logOf(job), err)
	}
}

func TestFullLogKeepsTheEnd(t *testing.T) {
	t.Parallel()
	launcher, job := launch(t, fmt.Sprintf("head -c %d /dev/zero; echo the end", supervisor.LogLimit+1<<20))
	exit, err := launcher.Run(t.Context(), job, nil, func() {})
	if err != nil || exit.Status != 0 || !strings.HasSuffix(string(exit.Tail), "the end\n") {
		t.Fatalf("status %d, %v", exit.Status, err)
	}
	rest := logOf(job)[supervisor.LogLimit:]
	if len(rest) > 9<<10 || !bytes.Contains(rest, []byte("the log is full")) || !bytes.HasSuffix(rest, []byte("the end\n")) {
		t.Errorf("%d bytes follow the limit, starting %q", len(rest), rest[:min(len(rest), 100)])
	}
}
