package judge

import (
	"crypto/sha256"
	"fmt"
	"strings"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	"github.com/drainboard/drainboard/pkg/words"
)

const (
	namesInMessage  = 5
	namesInFeedback = 200
)

// text makes a command's output or a path fit for a message.
func text(data []byte) string {
	return strings.ToValidUTF8(strings.ReplaceAll(string(data), "\x00", "\uFFFD"), "\uFFFD")
}

func lastLine(output []byte) string {
	trimmed := strings.TrimSpace(text(output))
	return words.Excerpt(trimmed[strings.LastIndexByte(trimmed, '\n')+1:])
}

func names(paths []string, limit int) string {
	listed := words.Printable(strings.Join(paths[:min(len(paths), limit)], ", "))
	if len(paths) > limit {
		return fmt.Sprintf("%s and %d more", listed, len(paths)-limit)
	}
	return listed
}

func passed(result *fleetv1.CommandResult) bool {
	return result.GetExitStatus() == 0 && !result.GetTimedOut()
}

func how(result *fleetv1.CommandResult) string {
	if result.GetTimedOut() {
		return "ran past max_runtime"
	}
	return fmt.Sprintf("exited %d", result.GetExitStatus())
}

// ended says in a few words how a command ended.
func ended(result *fleetv1.CommandResult) string {
	if line := lastLine(result.GetOutput()); line != "" {
		return how(result) + ": " + line
	}
	return how(result)
}

// report tells an agent how a command ended, with the end of its output.
func report(subject, command string, result *fleetv1.CommandResult) string {
	if command != "" {
		subject += " `" + command + "`"
	}
	if output := strings.TrimSpace(text(result.GetOutput())); output != "" {
		return fmt.Sprintf("%s %s. Its output ended with:\n\n%s", subject, how(result), output)
	}
	return fmt.Sprintf("%s %s, with no output.", subject, how(result))
}

// signature is equal for failures of one command that differ only in numbers, such as times and lane
// names, and in the given words.
func signature(command string, result *fleetv1.CommandResult, varying ...string) string {
	output := text(result.GetOutput())
	for _, word := range varying {
		output = strings.ReplaceAll(output, word, "")
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(command+"\x00"+how(result)+"\x00"+words.WithoutDigits(output))))
}
