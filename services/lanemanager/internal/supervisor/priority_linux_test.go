package supervisor_test

import (
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	"github.com/drainboard/drainboard/services/lanemanager/internal/supervisor"
)

func TestCommandYieldsTheProcessorAndMoreSoWhileItFloods(t *testing.T) {
	t.Parallel()
	const niceness = `"$(cut -d' ' -f19 /proc/$$/stat)"`
	launcher, job := launch(t, "head -c 3000000 /dev/zero; until [ "+niceness+" = 19 ]; do sleep 0.01; done")
	job.MaxRuntime = drainboardtest.Patience
	if exit, err := launcher.Run(t.Context(), job, nil, func() {}); err != nil || exit.Status != 0 {
		t.Fatalf("status %d, %v", exit.Status, err)
	}

	job.Receipt, job.Argv = supervisor.NewReceipt(job.Dir), []string{"/bin/sh", "-c", "printf " + niceness}

	if exit, err := launcher.Run(t.Context(), job, nil, func() {}); err != nil || string(exit.Tail) != "10" {
		t.Errorf("the next command has niceness %q, %v", exit.Tail, err)
	}
}
