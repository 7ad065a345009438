package mirror

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestSignerThatNeverAnswersIsGivenUpOn(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.repo.Write("signer", "#!/bin/sh\nexec tail -f /dev/null\n")
	b.signer = signerOf(map[string]string{"commit.gpgsign": "true", "gpg.program": filepath.Join(b.repo.Dir, "signer")})
	b.signer.limit = 100 * time.Millisecond

	_, err := b.Commit(t.Context(), b.work.Commit+"^{tree}", "Land\n", b.work.Base)

	if !errors.Is(err, ErrUnsigned) || !strings.Contains(err.Error(), "did not answer in 100ms") {
		t.Errorf("got %v", err)
	}
}
