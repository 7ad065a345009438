package run

import (
	"context"
	"io"
	"os"
	"slices"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/assignment"
	"github.com/drainboard/drainboard/services/lanemanager/internal/prompt"
)

const (
	resultFile = "result.json"
	// declarationLimit is one byte more than the recorder accepts, so that it can tell a file that is too long.
	declarationLimit = 256<<10 + 1
)

func (r *run) runAgent(ctx context.Context) (*fleetv1.CommandResult, error) {
	agent := r.task.GetAgent()
	job := r.shell.Job(agent.GetCommand(), agent.GetEnv())
	job.Env = append(job.Env, "DRAINBOARD_SERVER="+r.Host.Server, "DRAINBOARD_TOKEN="+r.task.GetToken(), "DRAINBOARD_RESULT="+r.File(resultFile))
	job.Stdin, job.IdleTimeout, job.Outlive = r.File("prompt"), agent.GetIdleTimeout().AsDuration(), true

	conflicts := slices.Compact(slices.Sorted(slices.Values(assignment.Texts(r.record.Conflicts))))
	text := prompt.Render(r.GetCard(), r.task, prompt.Lane{Target: r.seen.GetTarget(), Conflicts: conflicts})
	if err := os.WriteFile(job.Stdin, []byte(text), 0o600); err != nil {
		return nil, err
	}
	if err := r.saveRecord(job.Receipt); err != nil {
		return nil, err
	}
	return r.shell.Launch(ctx, "agent", job, func() {
		r.started()
		r.sync(ctx, recordFile)
	})
}

// readDeclaration returns nothing unless the agent wrote a regular file.
func (r *run) readDeclaration() []byte {
	if stat, err := os.Lstat(r.File(resultFile)); err != nil || !stat.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(r.File(resultFile))
	if err != nil {
		return nil
	}
	defer file.Close()
	declaration, _ := io.ReadAll(io.LimitReader(file, declarationLimit))
	return declaration
}
