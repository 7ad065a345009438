package assignment

import (
	"maps"
	"slices"
	"strings"
)

// basicVariables say where programs, toolchains and the network are. None of them is a credential of its own.
const basicVariables = `PATH HOME USER LOGNAME SHELL LANG LANGUAGE TERM COLORTERM NO_COLOR TZ TMPDIR
	XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME
	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
	SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS GIT_SSL_CAINFO
	GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM GIT_EXEC_PATH
	GOROOT GOPATH GOBIN GOCACHE GOMODCACHE GOFLAGS GOENV GOTOOLCHAIN GOPROXY GOPRIVATE GONOSUMDB GONOPROXY GOSUMDB CGO_ENABLED
	CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN JAVA_HOME GRADLE_USER_HOME MAVEN_HOME ANDROID_HOME DOTNET_ROOT
	NVM_DIR PNPM_HOME VOLTA_HOME BUN_INSTALL PYENV_ROOT VIRTUAL_ENV CONDA_PREFIX UV_CACHE_DIR PIP_CACHE_DIR
	GEM_HOME GEM_PATH RBENV_ROOT ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR
	CC CXX PKG_CONFIG_PATH LD_LIBRARY_PATH SDKROOT DEVELOPER_DIR`

var basics = strings.Fields(basicVariables)

func isBasic(name string) bool {
	return slices.Contains(basics, name) || strings.HasPrefix(name, "LC_")
}

// Environment picks the basics and the named variables out of the host's, and returns the names that the host lacks.
func Environment(environ, named []string) (picked, missing []string) {
	chosen := map[string]string{}
	for _, variable := range environ {
		name, _, _ := strings.Cut(variable, "=")
		if isBasic(name) || slices.Contains(named, name) && !strings.HasPrefix(name, "DRAINBOARD_") {
			chosen[name] = variable
		}
	}
	for _, name := range named {
		if chosen[name] == "" && !slices.Contains(missing, name) {
			missing = append(missing, name)
		}
	}
	return slices.Sorted(maps.Values(chosen)), missing
}
