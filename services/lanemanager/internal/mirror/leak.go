package mirror

import (
	"bytes"
	"context"
	"slices"
)

// Introduced returns those of texts that are anywhere in what tips reach and known does not (files of any kind,
// their names, and messages), and that no file of the commits in known has. Each text is one line.
func (m *Mirror) Introduced(ctx context.Context, texts, tips, known []string) ([]string, error) {
	objects, err := m.Git.Input(revisions(tips, known)).Run(ctx, "rev-list", "--objects", "--no-object-names", "--stdin")
	if err != nil || objects == "" {
		return nil, err
	}
	s := search{wanted: slices.Clone(texts)}
	if err := m.Git.Input(objects+"\n").Stream(ctx, &s, "cat-file", "--batch"); err != nil {
		return nil, err
	}
	if err := m.streamLFS(ctx, &s, tips, known); err != nil {
		return nil, err
	}
	var introduced []string
	for _, text := range s.found {
		// The text goes by stdin, since anyone can read a command line.
		old, err := m.Git.Input(text+"\n").Test(ctx, slices.Concat([]string{"grep", "--quiet", "--fixed-strings", "-f", "-"}, known, []string{"--"})...)
		if err != nil {
			return nil, err
		}
		if !old {
			introduced = append(introduced, text)
		}
	}
	return introduced, nil
}

// search moves each text that is written to it from wanted to found.
type search struct {
	wanted, found []string
	// last is enough of the earlier writes to find a text that spans two.
	last []byte
}

func (s *search) Write(p []byte) (int, error) {
	s.last = append(s.last, p...)
	longest := 0
	s.wanted = slices.DeleteFunc(s.wanted, func(text string) bool {
		found := bytes.Contains(s.last, []byte(text))
		if longest = max(longest, len(text)); found {
			s.found = append(s.found, text)
		}
		return found
	})
	s.last = append(s.last[:0], s.last[max(0, len(s.last)-longest):]...)
	return len(p), nil
}
