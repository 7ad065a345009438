package assignment

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/drainboard/drainboard/services/lanemanager/internal/adapter"
	"github.com/drainboard/drainboard/services/lanemanager/internal/redact"
)

// Secrets are the values to mask in all that comes of the assignment: LaneSecrets, and the host's forge tokens.
func (a *Assignment) Secrets(more ...string) redact.Secrets {
	return append(a.LaneSecrets(more...), a.Host.Connectors.Tokens()...)
}

// LaneSecrets are those that a process in a lane may be told to mask: the run's token, and those of SecretVariables.
func (a *Assignment) LaneSecrets(more ...string) redact.Secrets {
	return append(slices.Concat(slices.Collect(maps.Values(a.SecretVariables(more...)))...), a.GetRun().GetToken())
}

// SecretVariables returns, by name, what is secret in the host's variables: the whole of those that the workspace,
// the agent, its program or the caller names, apart from the basics, and the password in any URL, such as a proxy's.
func (a *Assignment) SecretVariables(more ...string) map[string]redact.Secrets {
	secrets := map[string]redact.Secrets{}
	agent := a.GetRun().GetAgent()
	picked, _ := Environment(a.Host.Environ, slices.Concat(a.Settings().GetEnv(), agent.GetEnv(), adapter.NeedsOf(agent.GetKind()).Credentials, more))
	for _, variable := range picked {
		name, value, _ := strings.Cut(variable, "=")
		found := passwords(value)
		if !isBasic(name) {
			found = append(found, value)
		}
		if len(found) > 0 {
			secrets[name] = found
		}
	}
	return secrets
}

// passwords finds the credentials in a URL or a list of them, as they are written and as they are sent.
func passwords(value string) (found redact.Secrets) {
	for _, address := range strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == '|' }) {
		if _, rest, ok := strings.Cut(address, "://"); ok {
			address = rest
		}
		end := strings.LastIndexByte(address, '@')
		// A list of paths may have an @ too.
		if end < 0 || strings.Contains(address[:end], "/") {
			continue
		}
		// With no password, the user is the credential.
		credential := address[:end]
		password := credential[strings.IndexByte(credential, ':')+1:]
		found = append(found, password, credential)
		if plain, err := url.PathUnescape(password); err == nil {
			found = append(found, plain)
		}
	}
	return found
}
