package doctor

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"
)

var (
	assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)
	// literal matches a word that the shell takes as it stands.
	literal = regexp.MustCompile("^[^-#!{~$`*?\\[][^$`*?\\[]*$")
	// interpreter matches the programs whose first argument is a file to run.
	interpreter = regexp.MustCompile(`^((ba|da|z)?sh|python[\d.]*|node|ruby|perl)$`)
)

// shellWords need no program.
const shellWords = ". : alias case cd command echo eval exit export false for if kill printf pwd read set source test trap true type ulimit umask unset until wait while"

// program checks the first program of a shell command, without running it.
func (l lane) program(ctx context.Context, subject, command string, absent Level) Finding {
	words := leadingWords(command, l.machine.Host["HOME"])
	if len(words) == 0 || slices.Contains(strings.Fields(shellWords), words[0]) {
		return Find(subject, OK, "is a shell script, which only a run can check")
	}
	found := l.locate(ctx, subject, words[0], absent, "correct the command")
	if found.Level == OK && len(words) > 1 && interpreter.MatchString(path.Base(words[0])) && !path.IsAbs(words[1]) {
		return l.file(ctx, subject, words[1], false, absent)
	}
	return found
}

// locate finds a program by its name or path. otherwise is the remedy besides installing it.
func (l lane) locate(ctx context.Context, subject, program string, absent Level, otherwise string) Finding {
	switch {
	case path.IsAbs(program) && executable(program):
		return Find(subject, OK, "%s", program)
	case path.IsAbs(program):
		return Find(subject, Fatal, "%s is not found, or is not executable: install it, or %s", program, otherwise)
	case strings.Contains(program, "/"):
		return l.file(ctx, subject, program, true, absent)
	}
	if found := l.machine.Host.lookPath(program); found != "" {
		return Find(subject, OK, "%s", found)
	}
	if l.machine.Shell.lookPath(program) != "" {
		return Find(subject, Fatal, "%s is on your PATH, and not on the server's: %s", program, restart)
	}
	return Find(subject, Fatal, "%s is not found on PATH: install it, or %s", program, otherwise)
}

// leadingWords returns the program and its arguments, as far as they can be known without running the shell.
func leadingWords(command, home string) []string {
	firstLine, _, _ := strings.Cut(strings.TrimSpace(command), "\n")
	words, err := shellwords.NewParser().Parse(firstLine)
	if err != nil {
		return nil
	}
	for len(words) > 0 && (words[0] == "exec" || assignment.MatchString(words[0]) && !strings.HasPrefix(words[0], "PATH=")) {
		words = words[1:]
	}
	for i, word := range words {
		if rest, ok := strings.CutPrefix(word, "~/"); ok {
			words[i] = path.Join(home, rest)
		}
		if !literal.MatchString(words[i]) || assignment.MatchString(word) {
			return words[:i]
		}
	}
	return words
}
