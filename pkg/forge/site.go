package forge

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
)

// Site returns a forge's address in the one form under which it is known. A bare host means HTTPS.
func Site(address string) (string, error) {
	// A word with no dot is more likely a token in the wrong place, which must not be looked up as a host.
	if !strings.Contains(address, "://") && strings.Contains(address, ".") {
		address = "https://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "https" && parsed.Scheme != "http" ||
		parsed.User != nil || strings.ContainsAny(address, "?#*= ") {
		// It is not repeated, since it may hold a password.
		return "", errors.New("a forge's address is like git.example.com or https://git.example.com, with no user, password or token")
	}
	return origin(address) + strings.TrimRight(parsed.EscapedPath(), "/"), nil
}

// origin returns the scheme, host and port of a URL, which are what a credential is bound to.
func origin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	usual := map[string]string{"https": ":443", "http": ":80"}[parsed.Scheme]
	return parsed.Scheme + "://" + strings.TrimSuffix(strings.ToLower(parsed.Host), usual)
}

// apiOf returns where a site's API is. GitHub's own services have it on a host of its own.
func apiOf(site string) string {
	if host, ok := strings.CutPrefix(site, "https://"); ok && (host == "github.com" || strings.HasSuffix(host, ".ghe.com")) {
		return "https://api." + host
	}
	return site
}

// splitRemote returns the origin at which a git remote's forge is likely to be, and the remote's path.
func splitRemote(remote string) (at, path string) {
	if host, path, ok := strings.Cut(remote, ":"); ok && !strings.HasPrefix(path, "//") && !strings.Contains(host, "/") {
		remote = "ssh://" + host + "/" + path
	}
	parsed, err := url.Parse(remote)
	if err != nil || parsed.Host == "" {
		return "", ""
	}
	if at = origin(remote); parsed.Scheme != "http" && parsed.Scheme != "https" {
		// Both have a second name for SSH through port 443.
		host := strings.ToLower(parsed.Hostname())
		at = "https://" + cmp.Or(map[string]string{"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}[host], host)
	}
	return at, strings.TrimSuffix(strings.Trim(parsed.Path, "/"), ".git")
}

func connectCommand(provider, site string) string {
	return "drainboard connect " + cmp.Or(provider, "PROVIDER") + " " + site
}
