package main

import (
	"context"
	"fmt"
	"os"
	"time"
)

const (
	// repeats is how many times each command is timed.
	repeats = 5
	// chainLength leaves one card in a hundred ready.
	chainLength = 100
)

// timing times a command once. Its argument counts the repeats.
type timing struct {
	name string
	take func(repeat int) (time.Duration, error)
}

func reportCommands(ctx context.Context, m machine) error {
	up := func(empty bool) func(int) (time.Duration, error) {
		return func(int) (time.Duration, error) {
			_, err := m.drainboard(ctx, "down")
			if err == nil && empty {
				err = os.RemoveAll(m.home())
			}
			if err != nil {
				return 0, err
			}
			return m.drainboard(ctx, "up", "--detach")
		}
	}
	timings := []timing{{"`up`, in an empty home", up(true)}}
	for _, cards := range []int{100, 10000} {
		timings = append(timings, boardTimings(ctx, m, cards)...)
	}
	timings = append(timings, timing{"`up`, with all those boards", up(false)})

	fmt.Println("| Command | Median |")
	fmt.Println("|---|--:|")
	for _, t := range timings {
		var samples []time.Duration
		for repeat := range repeats {
			sample, err := t.take(repeat)
			if err != nil {
				return err
			}
			samples = append(samples, sample)
		}
		fmt.Printf("| %s | %s |\n", t.name, milliseconds(median(samples)))
	}
	return nil
}

// boardTimings gives each repeat a board of its own, which the first timing makes.
func boardTimings(ctx context.Context, m machine, cards int) []timing {
	key := func(repeat int) string { return fmt.Sprintf("cards%d-%d", cards, repeat) }
	apply := func(repeat int) (time.Duration, error) {
		return m.apply(ctx, object{
			"agents": []object{{"name": "idle", "kind": "command", "command": "true"}},
			"board":  object{"key": key(repeat)},
			"cards":  chains(cards, chainLength),
		})
	}
	command := func(args ...string) func(int) (time.Duration, error) {
		return func(repeat int) (time.Duration, error) {
			return m.drainboard(ctx, append(args, "--board", key(repeat))...)
		}
	}
	return []timing{
		{fmt.Sprintf("`apply`, %d new cards", cards), apply},
		{fmt.Sprintf("`apply`, %d unchanged cards", cards), apply},
		{fmt.Sprintf("`card list --ready`, of %d cards", cards), command("card", "list", "--ready")},
		{fmt.Sprintf("`status`, of %d cards", cards), command("status")},
	}
}
