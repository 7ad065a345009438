package mirror

import (
	"context"
	"strings"
	"sync"
)

// tags remembers the mirror's tags from one fetch to the next.
type tags struct {
	mu      sync.Mutex
	objects map[string]string
}

// Tags maps the repository's tags, as of the last fetch, to their objects. The caller must not change it.
func (m *Mirror) Tags(ctx context.Context) (map[string]string, error) {
	m.tags.mu.Lock()
	defer m.tags.mu.Unlock()
	if m.tags.objects != nil {
		return m.tags.objects, nil
	}
	out, err := m.Git.Run(ctx, "for-each-ref", "--format=%(refname) %(objectname)", "refs/tags")
	if err != nil {
		return nil, err
	}
	m.tags.objects = map[string]string{}
	for line := range strings.SplitSeq(out, "\n") {
		if ref, object, ok := strings.Cut(line, " "); ok {
			m.tags.objects[ref] = object
		}
	}
	return m.tags.objects, nil
}

func (t *tags) forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.objects = nil
}
