package driver

import (
	"encoding/json"
	"errors"
	"io"
	"os"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/redact"
)

// secretsVariable brings the driver the values to mask, so that they are in no file. The program does not inherit it.
const secretsVariable = "DRAINBOARD_SECRETS"

// Plan is what a driver reads on stdin. It holds no secret.
type Plan struct {
	Agent *v1.Agent
	// Conversation is the one to resume, if any, with the prompt Sequel. Prompt begins a new one.
	Conversation   *v1.Conversation
	Prompt, Sequel string
	// Restarted says why a conversation is not even tried.
	Restarted string
	// Terms is recorded in the conversation.
	Terms string
	// These are as in an adapter's Turn.
	Lane, MCP string
	Sandbox   bool
	Writable  []string
	// Activities and Report are the files to write.
	Activities, Report string
}

// Encode returns the plan as a driver reads it.
func (p Plan) Encode() (string, error) {
	data, err := json.Marshal(p)
	return string(data), err
}

func readPlan(r io.Reader) (p Plan, err error) {
	err = json.NewDecoder(r).Decode(&p)
	return p, err
}

// Variable returns the NAME=value that tells a driver what to mask.
func Variable(secrets redact.Secrets) string {
	// Any strings can be encoded.
	data, _ := json.Marshal(secrets)
	return secretsVariable + "=" + string(data)
}

func takeSecrets() (secrets redact.Secrets, err error) {
	err = json.Unmarshal([]byte(os.Getenv(secretsVariable)), &secrets)
	return secrets, errors.Join(err, os.Unsetenv(secretsVariable))
}
