package mirror

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/drainboard/drainboard/pkg/gitrepo"
)

// runRefs is where the work of runs is kept.
const runRefs = "refs/drainboard/runs/"

// RunRef names a ref of a run's own.
func RunRef(run, name string) string { return runRefs + run + "/" + name }

// RefName makes text into one component of a ref.
func RefName(text string) string {
	// This leaves room in a file name of 255 bytes for a prefix, a suffix and ".lock".
	const longest = 200
	name := strings.Map(func(r rune) rune {
		if r == '.' || r == '_' || unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) {
			return r
		}
		return '-'
	}, text)
	name = strings.ReplaceAll(strings.ToValidUTF8(name[:min(len(name), longest)], ""), "..", "--")
	if name == "" || name[0] == '.' {
		name = "_" + name
	}
	if strings.HasSuffix(name, ".") || strings.HasSuffix(name, ".lock") {
		name += "_"
	}
	return name
}

// IsObjectID reports whether text is the full name of a git object.
func IsObjectID(text string) bool {
	return (len(text) == 2*sha1.Size || len(text) == 2*sha256.Size) && strings.Trim(text, "0123456789abcdef") == ""
}

// ReadLine returns the first line of one of git's small files, or "" if there is no such file.
func ReadLine(path ...string) string {
	line, _, _ := strings.Cut(ReadText(path...), "\n")
	return line
}

// ReadText returns the content of a regular file, or "" if there is none to read.
func ReadText(path ...string) string {
	name := filepath.Join(path...)
	if stat, err := os.Stat(name); err != nil || !stat.Mode().IsRegular() {
		return ""
	}
	data, _ := os.ReadFile(name)
	return string(data)
}

// resolve returns the object that a ref names, or "" if there is no such ref. It runs no git for a loose ref.
func resolve(ctx context.Context, git gitrepo.Git, gitDir, ref string) (string, error) {
	if loose := ReadLine(gitDir, ref); IsObjectID(loose) {
		return loose, nil
	}
	out, err := git.Run(ctx, "for-each-ref", "--format=%(refname) %(objectname)", ref)
	if object, ok := strings.CutPrefix(out, ref+" "); ok {
		return object, err
	}
	return "", err
}

// setRefs points refs at objects, all or none.
func setRefs(ctx context.Context, git gitrepo.Git, refs map[string]string) error {
	var commands strings.Builder
	for ref, object := range refs {
		commands.WriteString("update " + ref + " " + object + "\n")
	}
	return git.Input(commands.String()).Do(ctx, durably("update-ref", "--stdin")...)
}
