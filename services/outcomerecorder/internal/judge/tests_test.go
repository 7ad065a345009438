package judge

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestWeakenedTestsAreThoseDeletedOrSkipped(t *testing.T) {
	t.Parallel()
	edit := func(from, to string, lines ...string) string {
		return fmt.Sprintf("diff --git a/x b/x\n--- %s\n+++ %s\n@@ -1 +1 @@\n%s\n", from, to, strings.Join(lines, "\n"))
	}
	patch := edit("a/old_test.go", "/dev/null", "-func TestGone(t *testing.T) {") +
		edit("a/old.go", "/dev/null", "-func helper() {") +
		edit("a/a_test.go", "b/a_test.go", "-func TestMoved(t *testing.T) {", "-func TestDropped(t *testing.T) {", `+	t.Skip("later")`) +
		edit("/dev/null", "b/b_test.go", "+func TestMoved(t *testing.T) {") +
		edit("a/tests/my api.py\t", "b/tests/my api.py\t", "--- a comment", "+@pytest.mark.skip\r", "-    def test_login(self):") +
		edit("a/ui.spec.ts", "b/ui.spec.ts", "-it('logs in', () => {", "+it.skip('logs in', () => {") +
		edit("a/README.md", "b/README.md", "+Never call t.Skip(...)")

	want := []string{
		"old_test.go is deleted", `a_test.go gains t.Skip("later")`, "tests/my api.py gains @pytest.mark.skip", "ui.spec.ts gains it.skip('logs in', () => {",
		"a_test.go loses TestDropped", "tests/my api.py loses test_login", "ui.spec.ts loses logs in",
	}
	if got := weakenedTests([]byte(patch)); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
