package judge

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"

	"github.com/drainboard/drainboard/pkg/glob"
	"github.com/drainboard/drainboard/pkg/words"
)

// maxWeakened bounds the tests that an outcome names.
const maxWeakened = 100

var (
	// testName finds where a test is declared, in Go, Python, Rust, JavaScript and Ruby.
	testName = regexp.MustCompile("^\\s*(?:func (Test\\w+)\\(|(?:async )?(?:def|fn) (test\\w*)\\(|(?:it|test)[( ]\\s*['\"`]([^'\"`]+))")
	testSkip = regexp.MustCompile(`\b[tb]\.Skip(f|Now)?\(|\b(it|test|describe)\.(skip|todo|only)\b|\bx(it|describe)[( ]|` +
		`@pytest\.mark\.(skip|xfail)|\bpytest\.skip\(|@(unittest\.)?skip|@(Disabled|Ignore)\b|#\[ignore`)
)

// weakenedTests names the tests that a patch deletes or skips. A test that moves is not named. It reads patterns
// and runs nothing, so it is a pointer for a person and decides nothing.
func weakenedTests(patch []byte) []string {
	type removal struct{ path, test string }
	var found []string
	var removed []removal
	added, path, inHunk := map[string]bool{}, "", false
	for raw := range bytes.Lines(patch) {
		switch line := strings.TrimRight(text(raw[:min(len(raw), 1000)]), "\r\n"); {
		case strings.HasPrefix(line, "diff --git "):
			inHunk = false
		case strings.HasPrefix(line, "@@"):
			inHunk = true
		case !inHunk && line == "+++ /dev/null":
			if glob.IsTest(path) {
				found = append(found, path+" is deleted")
				path = ""
			}
		case !inHunk && (strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")):
			_, path, _ = strings.Cut(strings.Trim(line[len("--- "):], "\"\t"), "/")
		case inHunk && strings.HasPrefix(line, "+"):
			if added[declaredTest(line[1:])] = true; testSkip.MatchString(line) && (glob.IsTest(path) || strings.HasSuffix(path, ".rs")) {
				found = append(found, path+" gains "+strings.TrimSpace(line[1:]))
			}
		case inHunk && strings.HasPrefix(line, "-") && path != "":
			if name := declaredTest(line[1:]); name != "" {
				removed = append(removed, removal{path, name})
			}
		}
	}
	for _, each := range removed {
		if !added[each.test] {
			found = append(found, each.path+" loses "+each.test)
		}
	}
	found = found[:min(len(found), maxWeakened)]
	for i := range found {
		found[i] = words.Excerpt(found[i])
	}
	return found
}

func declaredTest(line string) string {
	if match := testName.FindStringSubmatch(line); match != nil {
		return cmp.Or(match[1:]...)
	}
	return ""
}
