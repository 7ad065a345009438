package adapter

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/transcript"
)

// rolloutTail is how much of a rollout's end is searched for its latest count.
const rolloutTail = 256 << 10

// codexUsage counts from the start of the conversation. Its input includes what was cached.
type codexUsage struct {
	Input  int64 `json:"input_tokens"`
	Cached int64 `json:"cached_input_tokens"`
	Output int64 `json:"output_tokens"`
}

func (u codexUsage) usage() *v1.Usage {
	return &v1.Usage{InputTokens: max(0, u.Input-u.Cached), CachedTokens: u.Cached, OutputTokens: u.Output}
}

// codexRollout is Codex's own file of a conversation. It counts tokens after each request, while the stream does so
// only at the end of a turn that goes well.
type codexRollout struct {
	t                  *transcript.Transcript
	home, thread, path string
}

// read settles the latest count, if there is a thread and its file has one.
func (r *codexRollout) read() {
	if r.thread == "" {
		return
	}
	if r.path == "" {
		if found, _ := fs.Glob(os.DirFS(r.home), "sessions/*/*/*/rollout-*-"+r.thread+".jsonl"); len(found) > 0 {
			r.path = filepath.Join(r.home, found[0])
		}
	}
	file, err := os.Open(r.path)
	if err != nil {
		return
	}
	defer file.Close()
	// A file that is shorter refuses the seek, and is read whole.
	_, _ = file.Seek(-rolloutTail, io.SeekEnd)
	var latest *codexUsage
	eachLine(file, func(line []byte) {
		if !bytes.Contains(line, []byte(`"token_count"`)) {
			return
		}
		if record, _ := decode[codexRecord](line); record.Payload.Info.Total != nil {
			latest = record.Payload.Info.Total
		}
	})
	if latest != nil {
		r.t.SettleTotal(latest.usage())
	}
}

type codexRecord struct {
	Payload struct {
		Info struct {
			Total *codexUsage `json:"total_token_usage"`
		}
	}
}
