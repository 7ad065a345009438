package forge

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode"
)

// Credential is a token for one site.
type Credential struct{ Provider, Site, Token string }

// Keyring is the folder of a lane host's credentials: one file for each host, which only its user can read.
// The files are in the form in which a credential helper answers git.
type Keyring string

func (k Keyring) file(site string) string {
	return filepath.Join(string(k), url.QueryEscape(origin(site)))
}

// Store keeps a credential, in place of any other for its host.
func (k Keyring) Store(c Credential) error {
	provider, err := c.check()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(k), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(string(k), ".new-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = fmt.Fprintf(file, "provider=%s\nsite=%s\nusername=%s\npassword=%s\n", c.Provider, c.Site, provider.gitUser, c.Token)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), k.file(c.Site))
}

func (c Credential) check() (Provider, error) {
	if c.Token == "" || strings.ContainsFunc(c.Token, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
		return Provider{}, errors.New("a token is one word of ASCII: give it alone on standard input")
	}
	return ProviderNamed(c.Provider)
}

// Load returns the credential for a site's host. If there is none, the error is fs.ErrNotExist.
func (k Keyring) Load(site string) (Credential, error) {
	if k == "" {
		return Credential{}, fs.ErrNotExist
	}
	return readCredential(k.file(site))
}

// Remove forgets the credential for a site's host.
func (k Keyring) Remove(site string) error { return os.Remove(k.file(site)) }

// List returns the credentials that can be read.
func (k Keyring) List() (credentials []Credential) {
	entries, _ := os.ReadDir(string(k))
	for _, entry := range entries {
		path := filepath.Join(string(k), entry.Name())
		if c, err := readCredential(path); err == nil && k.file(c.Site) == path {
			credentials = append(credentials, c)
		}
	}
	return credentials
}

func readCredential(path string) (Credential, error) {
	data, err := os.ReadFile(path)
	fields := map[string]string{}
	for line := range strings.FieldsSeq(string(data)) {
		name, value, _ := strings.Cut(line, "=")
		fields[name] = value
	}
	return Credential{Provider: fields["provider"], Site: fields["site"], Token: fields["password"]}, err
}

// Tokens returns the values to mask.
func (k Keyring) Tokens() (tokens []string) {
	for _, c := range k.List() {
		tokens = append(tokens, c.Token)
	}
	return tokens
}

// GitOptions has git read each host's credential from its file, so that no token is in an argument or a variable.
// The user's own helpers are turned off for those hosts, since git would hand them the token to store.
func (k Keyring) GitOptions() (options []string) {
	for _, c := range k.List() {
		key, quoted := "credential."+origin(c.Site)+".helper=", "'"+strings.ReplaceAll(k.file(c.Site), "'", `'\''`)+"'"
		options = append(options, "-c", key, "-c", key+`!f() { if [ "$1" = get ]; then cat `+quoted+`; fi; }; f`)
	}
	return options
}
