package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

const (
	queueLanes = 8
	queueFiles = 300
	// queueCheck takes as long as a small test suite, and no processor, so that the figure is the queue's own.
	queueCheck = "sleep 2"
	queueAgent = `echo "$DRAINBOARD_CARD" > "$DRAINBOARD_CARD.txt"`
)

// branchScript does each card's work on a branch of its own. It takes the agent's command and the number of cards.
const branchScript = `
i=0
while [ $i -lt $2 ]; do
	git switch -qc c$i main
	DRAINBOARD_CARD=c$i sh -c "$1"
	git add -A
	git commit -qm c$i
	i=$((i + 1))
done
git switch -q main`

// mergeScript lands those branches one at a time, each after its check. It takes the check and the number of cards.
const mergeScript = `
i=0
while [ $i -lt $2 ]; do
	git merge -q --no-ff --no-commit c$i
	sh -c "$1"
	git commit -qm "Land c$i"
	i=$((i + 1))
done`

// lander lands independent cards in a repository, and returns how long that took.
type lander func(ctx context.Context, m machine, repository string, cards int) (time.Duration, error)

func reportQueue(ctx context.Context, m machine, cards int) error {
	ours, err := measureQueue(ctx, m, cards, inBatches)
	if err != nil {
		return err
	}
	plain, err := measureQueue(ctx, m, cards, oneAtATime)
	if err != nil {
		return err
	}
	fmt.Println("| Cards | Lanes | Check | One at a time | Drainboard | Times as fast |")
	fmt.Println("|--:|--:|---|--:|--:|--:|")
	fmt.Printf("| %d | %d | `%s` | %.1f s | %.1f s | %.1f |\n", cards, queueLanes, queueCheck, plain.Seconds(), ours.Seconds(), plain.Seconds()/ours.Seconds())
	return nil
}

// measureQueue lands the cards in a new repository, and makes sure that its checkout then has the work of each.
func measureQueue(ctx context.Context, m machine, cards int, land lander) (time.Duration, error) {
	repository, err := os.MkdirTemp(m.root, "queue")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(repository)
	if err := makeRepository(ctx, m, repository, queueFiles); err != nil {
		return 0, err
	}
	took, err := land(ctx, m, repository, cards)
	if err != nil {
		return 0, err
	}
	for i := range cards {
		if _, err := os.Stat(filepath.Join(repository, cardKey(i)+".txt")); err != nil {
			return 0, fmt.Errorf("card %s did not land: %w", cardKey(i), err)
		}
	}
	return took, nil
}

// oneAtATime times the merges and checks alone: its branches are made beforehand.
func oneAtATime(ctx context.Context, m machine, repository string, cards int) (time.Duration, error) {
	if _, err := m.run(ctx, repository, "sh", "-ec", branchScript, "sh", queueAgent, strconv.Itoa(cards)); err != nil {
		return 0, err
	}
	return m.run(ctx, repository, "sh", "-ec", mergeScript, "sh", queueCheck, strconv.Itoa(cards))
}

// inBatches times the whole drain, with its lanes and agents. It then stops the server, so that the script has
// the machine to itself.
func inBatches(ctx context.Context, m machine, repository string, cards int) (time.Duration, error) {
	key := filepath.Base(repository)
	if _, err := m.apply(ctx, object{
		"workspace": object{"repository": repository, "target": "main", "landing": "merge", "check": queueCheck},
		"agents":    []object{{"name": key, "kind": "command", "command": queueAgent}},
		"board":     object{"key": key, "lanes": queueLanes},
		"cards":     chains(cards, 1),
	}); err != nil {
		return 0, err
	}
	took, err := m.drainboard(ctx, "drain", "--board", key)
	if err != nil {
		return 0, err
	}
	_, err = m.drainboard(ctx, "down")
	return took, err
}
