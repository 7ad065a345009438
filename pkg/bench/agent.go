package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const (
	agentVerb = "agent"
	// trail is the file to which every card adds its key, so that it shows whose work a checkout holds.
	trail = "trail.txt"
)

// agent is the agent of both Drainboard and the plain script. Its arguments are the folder in which
// it notes when it started and when it ended, and how long to work.
func agent(args []string) error {
	start := time.Now()
	if len(args) != 2 {
		return errors.New("usage: bench agent FOLDER DURATION")
	}
	work, err := time.ParseDuration(args[1])
	if err != nil {
		return err
	}
	card := os.Getenv("DRAINBOARD_CARD")
	before, err := os.ReadFile(trail)
	if err != nil {
		return err
	}
	time.Sleep(work)
	return errors.Join(
		os.WriteFile(trail, fmt.Appendln(before, card), 0o644),
		os.WriteFile(card+".txt", []byte(card), 0o644),
		os.WriteFile(filepath.Join(args[0], card), fmt.Appendln(nil, start.UnixNano(), time.Now().UnixNano()), 0o600),
	)
}

// readHops returns the time from each agent's end to the next one's start.
func readHops(stamps string, cards int) (hops []time.Duration, err error) {
	var lastEnd int64
	for i := range cards {
		content, err := os.ReadFile(filepath.Join(stamps, cardKey(i)))
		if err != nil {
			return nil, err
		}
		var start, end int64
		if _, err := fmt.Sscan(string(content), &start, &end); err != nil {
			return nil, err
		}
		if i > 0 {
			hops = append(hops, time.Duration(start-lastEnd))
		}
		lastEnd = end
	}
	return hops, nil
}
