package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"sync"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/gitrepo"
)

// Connectors opens forges with the credentials of a keyring, as they are at each call.
type Connectors struct {
	Keyring

	mu      sync.Mutex
	clients map[Credential]*http.Client
}

// Open returns the forge of a repository that is fetched from remote. settings may be nil.
func (c *Connectors) Open(settings *v1.Forge, remote string) (Forge, error) {
	credential, repository, err := c.Locate(settings, remote)
	if err != nil {
		return nil, err
	}
	return c.open(credential, repository)
}

// Locate works out what settings leave out, and returns the credential to use and the repository's name at the forge.
func (k Keyring) Locate(settings *v1.Forge, remote string) (c Credential, repository string, err error) {
	if remote == "" {
		return c, "", errors.New("a workspace with a forge lands on a remote: set `remote`, or make `repository` a URL")
	}
	at, path := splitRemote(remote)
	site, err := Site(cmp.Or(settings.GetUrl(), at))
	if err != nil {
		return c, "", fmt.Errorf("the forge of %s cannot be worked out: set `forge.url`", gitrepo.Shown(remote))
	}
	provider := settings.GetProvider()
	for _, known := range Providers() {
		if known.Site == site {
			provider = cmp.Or(provider, known.Name)
		}
	}
	switch c, err = k.Load(site); {
	case errors.Is(err, fs.ErrNotExist):
		return c, "", fmt.Errorf("the lane host has no credential for %s: run `%s` there", site, connectCommand(provider, site))
	case err != nil:
		return c, "", fmt.Errorf("read the credential for %s: %w", site, err)
	case provider != "" && provider != c.Provider:
		return c, "", fmt.Errorf("the credential for %s is for %s: correct `forge.provider`, or run `%s`", site, c.Provider, connectCommand(provider, site))
	}
	// A forge may be served under a path, which its HTTP remotes then begin with.
	folder := strings.TrimPrefix(c.Site, origin(c.Site))
	repository = cmp.Or(settings.GetRepository(), strings.TrimPrefix("/"+path, folder+"/"))
	if repository = strings.TrimPrefix(repository, "/"); !strings.Contains(repository, "/") {
		return c, "", fmt.Errorf("the name of %s at its forge cannot be worked out: set `forge.repository` to OWNER/NAME", gitrepo.Shown(remote))
	}
	return c, repository, nil
}

// Test returns the account that a credential belongs to.
func (c *Connectors) Test(ctx context.Context, credential Credential) (string, error) {
	f, err := c.open(credential, "")
	if err != nil {
		return "", err
	}
	return f.User(ctx)
}

func (c *Connectors) open(credential Credential, repository string) (Forge, error) {
	provider, err := credential.check()
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.clients == nil {
		c.clients = map[Credential]*http.Client{}
	}
	if c.clients[credential] == nil {
		if c.clients[credential], err = newClient(provider, credential); err != nil {
			return nil, err
		}
	}
	return provider.open(c.clients[credential], credential.Site, repository)
}

// Describe lists the providers, each with the sites for which it is wired.
func (k Keyring) Describe() *v1.Connectors {
	all, stored := &v1.Connectors{}, k.List()
	for _, provider := range Providers() {
		connector := &v1.Connector{Provider: provider.Name, Operations: Operations(), Credential: provider.Credential, Risk: provider.Risk}
		for _, c := range stored {
			if c.Provider == provider.Name {
				connector.Urls = append(connector.Urls, c.Site)
			}
		}
		all.Connectors = append(all.Connectors, connector)
	}
	return all
}

// Wired lists the providers for which there is a credential.
func (k Keyring) Wired() (providers []string) {
	for _, connector := range k.Describe().GetConnectors() {
		if len(connector.GetUrls()) > 0 {
			providers = append(providers, connector.GetProvider())
		}
	}
	return providers
}
