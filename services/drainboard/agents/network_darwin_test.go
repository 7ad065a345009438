//go:build agents

package agents

// leaveNetwork can do nothing on macOS. Programs are kept at home by their settings and by a proxy that refuses everything.
func leaveNetwork() {}
