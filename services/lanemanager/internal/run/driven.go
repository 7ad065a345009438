package run

import (
	"slices"
	"strings"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/adapter"
	"github.com/drainboard/drainboard/services/lanemanager/internal/assignment"
	"github.com/drainboard/drainboard/services/lanemanager/internal/confine"
	"github.com/drainboard/drainboard/services/lanemanager/internal/driver"
	"github.com/drainboard/drainboard/services/lanemanager/internal/prompt"
	"github.com/drainboard/drainboard/services/lanemanager/internal/supervisor"
)

// driven reports whether the agent is a known program, which runs under a driver.
func (r *run) driven() bool { return adapter.For(r.task.GetAgent().GetKind()) != nil }

// drive makes an agent's job a driver's, and returns what that reads on stdin in place of the prompt.
func (r *run) drive(job *supervisor.Job, whole string) (string, error) {
	needs := adapter.NeedsOf(r.task.GetAgent().GetKind())
	own, _ := assignment.Environment(r.Host.Environ, slices.Concat(needs.Credentials, needs.Settings))
	own = slices.DeleteFunc(own, func(variable string) bool { return slices.Contains(job.Env, variable) })
	job.Argv, job.Env = r.Host.Driver, slices.Concat(job.Env, own, []string{driver.Variable(r.LaneSecrets())})

	plan := driver.Plan{
		Agent: r.task.GetAgent(), Prompt: whole, Lane: r.shell.Dir, MCP: strings.TrimSuffix(r.Host.Server, "/") + "/mcp",
		Activities: r.File(activitiesFile), Report: r.File(reportFile),
	}
	// Where the host confines, a program's own sandbox stays off: under Landlock it could not even start.
	if r.Host.Confinement == confine.None && r.Settings().GetConfinement() != v1.Confinement_CONFINEMENT_NONE {
		plan.Sandbox, plan.Writable = true, r.Writable()
	}
	if err := r.planConversation(&plan, needs); err != nil {
		return "", err
	}
	return plan.Encode()
}

// planConversation has a plan resume the agent's last conversation, or say why it cannot.
func (r *run) planConversation(plan *driver.Plan, needs adapter.Needs) (err error) {
	plan.Terms = prompt.Terms(r.GetCard(), r.task)
	switch earlier := r.task.GetConversation(); {
	case earlier == nil:
	case earlier.GetHost() != r.Host.Name:
		plan.Restarted = "the last one is on lane host " + earlier.GetHost()
	case needs.SameLane && earlier.GetLane() != plan.Lane:
		plan.Restarted = "the program can resume the last one only in " + earlier.GetLane() + ", and this run is in another lane"
	case earlier.GetTerms() != plan.Terms:
		plan.Conversation, plan.Sequel = earlier, prompt.Retold(plan.Prompt)
	default:
		plan.Conversation = earlier
		plan.Sequel, err = prompt.Sequel(r.GetCard(), r.task, r.promptLane())
	}
	return err
}
