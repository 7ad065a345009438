package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const (
	filesInFolder = 20
	linesInFile   = 60
)

// makeRepository makes a packed repository of distinct files, about 2 KB each, with main checked out.
func makeRepository(ctx context.Context, m machine, dir string, files int) error {
	for i := range files {
		folder := i / filesInFolder
		path := filepath.Join(dir, fmt.Sprintf("part%d/package%d/file%d.go", folder/filesInFolder, folder, i))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		content := strings.Repeat(fmt.Sprintf("// This is a line of file %d.\n", i), linesInFile)
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			return err
		}
	}
	_, err := m.run(ctx, dir, "sh", "-ec", "touch "+trail+
		"; git init -q -b main; git config gc.auto 0; git add -A; git commit -qm Begin; git repack -adq")
	return err
}

// checkLanded makes sure that the checkout holds every card's work, each built on the one before.
func checkLanded(dir string, cards int) error {
	var want []byte
	for i := range cards {
		want = fmt.Appendln(want, cardKey(i))
	}
	got, err := os.ReadFile(filepath.Join(dir, trail))
	if err == nil && string(got) != string(want) {
		return fmt.Errorf("the checkout holds the work of %q, not of all %d cards in order", got, cards)
	}
	return err
}
