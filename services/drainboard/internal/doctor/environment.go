package doctor

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// restart is how a local server comes to see a change in the user's environment.
const restart = "run `drainboard down`, so that the server starts again from this shell"

// Environment is the variables of a process.
type Environment map[string]string

// NewEnvironment reads NAME=value pairs.
func NewEnvironment(pairs []string) Environment {
	e := Environment{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		e[name] = value
	}
	return e
}

// LocalMachine describes this machine with the local server that has a pid. A server in the background
// keeps the variables that it was started with. Where the system does not show them, they are taken to be this shell's.
func LocalMachine(home string, pid int) Machine {
	shell := NewEnvironment(os.Environ())
	m := Machine{Home: home, Shell: shell, Host: shell}
	if pairs, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid)); err == nil && len(pairs) > 0 {
		m.Host = NewEnvironment(strings.Split(string(pairs), "\x00"))
	}
	return m
}

// lookPath returns where a shell would find a program, or "".
func (e Environment) lookPath(name string) string {
	for _, dir := range filepath.SplitList(e["PATH"]) {
		if path := filepath.Join(dir, name); filepath.IsAbs(path) && executable(path) {
			return path
		}
	}
	return ""
}

func executable(path string) bool {
	_, err := exec.LookPath(path)
	return err == nil
}
