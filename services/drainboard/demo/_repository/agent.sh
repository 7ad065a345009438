#!/bin/sh
# Stands in for a coding agent: it reads its prompt, edits the lane, and declares what it did.
set -eu
prompt=$(cat)

declare_summary() { printf '{"summary": "%s"}\n' "$1" >"$DRAINBOARD_RESULT"; echo "$1"; }

write_split() {
	cat >split.go <<'GO'
package words

import (
	"strings"
	"unicode"
)

// Split returns the words of a text, without punctuation.
func Split(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
}
GO
	write_test split Split 'Split("Drain, the board!")' '[Drain the board]'
}

# This first draft forgets about letter case, so its test fails.
write_count() {
	cat >count.go <<'GO'
package words

// Count says how often each word of a text occurs.
func Count(text string) map[string]int {
	counts := map[string]int{}
	for _, word := range Split(text) {
		counts[word]++
	}
	return counts
}
GO
	write_test count Count 'Count("The card, the lane")' 'map[card:1 lane:1 the:2]'
}

repair_count() {
	awk '{ sub(/Split\(text\)/, "Split(strings.ToLower(text))"); print } NR == 1 { print "\nimport \"strings\"" }' count.go >count.new
	mv count.new count.go
}

write_top() {
	cat >top.go <<'GO'
package words

import "sort"

// Top returns the n most frequent words of a text, with ties in alphabetical order.
func Top(text string, n int) []string {
	counts := Count(text)
	var words []string
	for word := range counts {
		words = append(words, word)
	}
	sort.Strings(words)
	sort.SliceStable(words, func(i, j int) bool { return counts[words[i]] > counts[words[j]] })
	return words[:min(n, len(words))]
}
GO
	write_test top Top 'Top("run lane Run card", 2)' '[run card]'
}

# write_test FILE NAME CALL WANT
write_test() {
	cat >"$1_test.go" <<GO
package words

import (
	"fmt"
	"testing"
)

func Test$2(t *testing.T) {
	if got, want := fmt.Sprint($3), "$4"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
GO
}

review() {
	if unformatted=$(gofmt -l "$1.go") && [ -z "$unformatted" ]; then
		printf '{"summary": "%s.go reads well.", "verdict": "pass"}\n' "$1"
	else
		printf '{"verdict": "changes", "findings": ["Run gofmt on %s.go."]}\n' "$1"
	fi | tee "$DRAINBOARD_RESULT"
}

case $DRAINBOARD_CARD:$prompt in
review-*) review "${DRAINBOARD_CARD#review-}" ;;
count:*'--- FAIL: TestCount'*) repair_count && declare_summary "Made Count ignore letter case, as the failing test asks." ;;
*) "write_$DRAINBOARD_CARD" && declare_summary "Wrote $DRAINBOARD_CARD.go and its test." ;;
esac
