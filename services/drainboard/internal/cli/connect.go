package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/drainboard/drainboard/pkg/forge"
	"github.com/drainboard/drainboard/services/drainboard/internal/local"
)

const longestToken = 16 << 10

func (a *app) connectCommand() *cobra.Command {
	var test, remove bool
	c := command("connect [PROVIDER] [URL]", "List forges, or store this machine's token for one", func(ctx context.Context, args []string) error {
		home, err := local.Home()
		if err != nil {
			return err
		}
		keyring := local.Keyring(home)
		if len(args) == 0 && !test && !remove {
			return a.show(a.screen().Connectors(keyring.Describe()), keyring.Describe())
		}
		named, err := namedForge(args)
		if err != nil {
			return invalid("%v", err)
		}
		var said string
		if test || remove {
			said, err = useCredential(ctx, keyring, named, remove)
		} else {
			said, err = a.storeCredential(ctx, keyring, named)
		}
		if err != nil {
			return err
		}
		return a.show(said+"\n", keyring.Describe())
	})
	c.Long = c.Short + ". Run it on the lane host.\n\nThe token is read from standard input, and tested before it is stored:\n  drainboard connect gitea https://git.example.com < token.txt"
	// The usual complaint would repeat the argument, which is most likely the token.
	c.Args = func(_ *cobra.Command, args []string) error {
		if len(args) > 2 {
			return errors.New("too many arguments: give the token on standard input")
		}
		return nil
	}
	c.Flags().BoolVar(&test, "test", false, "test the stored token")
	c.Flags().BoolVar(&remove, "remove", false, "remove the stored token")
	c.MarkFlagsMutuallyExclusive("test", "remove")
	return c
}

// namedForge returns a credential with no token.
func namedForge(args []string) (named forge.Credential, err error) {
	if len(args) == 0 {
		return named, errors.New("PROVIDER is missing: `drainboard connect` lists them")
	}
	provider, err := forge.ProviderNamed(args[0])
	if err != nil {
		return named, err
	}
	named.Provider, named.Site = provider.Name, provider.Site
	if len(args) > 1 {
		named.Site, err = forge.Site(args[1])
	} else if named.Site == "" {
		err = fmt.Errorf("URL is missing: say where your %s is", provider.Name)
	}
	return named, err
}

func (a *app) storeCredential(ctx context.Context, keyring forge.Keyring, credential forge.Credential) (string, error) {
	token, err := a.readToken(credential.Site)
	if err != nil {
		return "", fmt.Errorf("read the token: %w", err)
	}
	credential.Token = strings.TrimSpace(string(token))
	user, err := new(forge.Connectors).Test(ctx, credential)
	if err == nil {
		err = keyring.Store(credential)
	}
	if err != nil {
		return "", fmt.Errorf("the token was not stored: %w", err)
	}
	return fmt.Sprintf("Connected to %s as %s.", credential.Site, user), nil
}

func (a *app) readToken(site string) ([]byte, error) {
	if fd := int(a.stdin.Fd()); term.IsTerminal(fd) {
		fmt.Fprintf(a.stderr, "Token for %s: ", site)
		defer fmt.Fprintln(a.stderr)
		return term.ReadPassword(fd)
	}
	return io.ReadAll(io.LimitReader(a.stdin, longestToken))
}

// useCredential tests or removes what is stored.
func useCredential(ctx context.Context, keyring forge.Keyring, named forge.Credential, remove bool) (string, error) {
	stored, err := keyring.Load(named.Site)
	switch {
	case errors.Is(err, fs.ErrNotExist) || err == nil && stored.Provider != named.Provider:
		return "", fmt.Errorf("no %s token is stored for %s: `drainboard connect` lists those that are", named.Provider, named.Site)
	case err != nil:
		return "", err
	case remove:
		return fmt.Sprintf("Removed the token for %s. It is good until you revoke it there.", stored.Site), keyring.Remove(stored.Site)
	}
	user, err := new(forge.Connectors).Test(ctx, stored)
	return fmt.Sprintf("Connected to %s as %s.", stored.Site, user), err
}
