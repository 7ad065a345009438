package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/drainboard/drainboard/pkg/client"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

const (
	floodAgents = 20
	// Edits come at a person's or a script's pace, so that they are no load themselves.
	editInterval = 20 * time.Millisecond
	idleEdits    = 250
	// editsPerLook is how seldom memory and the board are looked at.
	editsPerLook = 25
)

// flood is a board whose agents all print as fast as they can, with one more card that is edited meanwhile.
type flood struct {
	server
	key   string
	edits int
}

func reportFlood(ctx context.Context, m machine) error {
	fmt.Printf("| %d agents, %d MB each | Drained in | Server's memory | Largest supervisor or driver | Edit, idle | Edit, flooded | Ratio | 95th percentile, idle | Flooded | Ratio |\n",
		floodAgents, printed/1_000_000)
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|")
	for _, kind := range []string{"command", "claude"} {
		if err := measureFlood(ctx, m, kind); err != nil {
			return err
		}
	}
	return nil
}

// measureFlood has a new server in an empty home, so that neither its memory nor its tables carry anything over.
func measureFlood(ctx context.Context, m machine, kind string) (err error) {
	if m.root, err = os.MkdirTemp(m.root, "flood"); err != nil {
		return err
	}
	defer func() {
		_, stopErr := m.drainboard(context.WithoutCancel(ctx), "down")
		err = errors.Join(err, stopErr, os.RemoveAll(m.root))
	}()
	f := flood{key: "flood"}
	if f.server, err = m.start(ctx); err != nil {
		return err
	}
	defer f.owner.Close()
	if err := f.prepare(ctx, m, kind); err != nil {
		return err
	}
	idle, err := f.timeEdits(ctx, idleEdits)
	if err != nil {
		return err
	}
	start := time.Now()
	flooded, memory, err := f.drain(ctx, m)
	if err != nil {
		return err
	}
	compare := func(of func([]time.Duration) time.Duration) string {
		return fmt.Sprintf("%.1f ms | %.1f ms | %.2f", of(idle).Seconds()*1000, of(flooded).Seconds()*1000, of(flooded).Seconds()/of(idle).Seconds())
	}
	fmt.Printf("| `%s` | %.0f s | %s | %s | %s | %s |\n", kind, time.Since(start).Seconds(),
		megabytes(memory.server), megabytes(memory.other), compare(median), compare(percentile95))
	return f.checkSucceeded(ctx)
}

func (f *flood) prepare(ctx context.Context, m machine, kind string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	repository, program := filepath.Join(m.root, "repository"), filepath.Join(m.root, "agent")
	script := fmt.Sprintf("#!/bin/sh\nexec %s %s %s\n", quote(self), printVerb, kind)
	if err := errors.Join(makeRepository(ctx, m, repository, filesInFolder), os.WriteFile(program, []byte(script), 0o700)); err != nil {
		return err
	}
	agent := object{"name": f.key, "kind": kind, "program": program}
	if kind == "command" {
		agent = object{"name": f.key, "kind": kind, "command": quote(program)}
	}
	_, err = m.apply(ctx, object{
		"workspace": object{"repository": repository, "landing": "merge"},
		"agents":    []object{agent},
		"board":     object{"key": f.key, "lanes": floodAgents},
		"cards":     append(chains(floodAgents, 1), object{"key": "edited", "title": "Edited", "column": "backlog"}),
	})
	return err
}

// drain times edits from the board's connection until it is idle, by when every log is stored.
func (f *flood) drain(ctx context.Context, m machine) (samples []time.Duration, memory peaks, err error) {
	if _, err := f.owner.ConnectBoard(ctx, &v1.ConnectBoardRequest{Board: f.key}); err != nil {
		return nil, memory, err
	}
	for {
		more, editErr := f.timeEdits(ctx, editsPerLook)
		samples = append(samples, more...)
		memory.look(m.program, f.PID)
		status, err := f.owner.GetBoardStatus(ctx, &v1.GetBoardStatusRequest{Board: f.key})
		if err := errors.Join(editErr, err); err != nil || status.GetIdle() {
			return samples, memory, err
		}
	}
}

func (f *flood) timeEdits(ctx context.Context, count int) (samples []time.Duration, err error) {
	for range count {
		time.Sleep(editInterval)
		f.edits++
		start := time.Now()
		if _, err := f.owner.UpdateCard(ctx, &v1.UpdateCardRequest{Board: f.key, Card: &v1.Card{Key: "edited", Title: fmt.Sprint("Edit ", f.edits)}}); err != nil {
			return nil, err
		}
		samples = append(samples, time.Since(start))
	}
	return samples, nil
}

// checkSucceeded makes sure that the flood did come: each agent printed all that it had, the first time.
func (f *flood) checkSucceeded(ctx context.Context) error {
	list, err := client.AllPages(ctx, f.owner.ListRuns, &v1.ListRunsRequest{Board: f.key})
	if err != nil {
		return err
	}
	for _, run := range list.GetRuns() {
		if !run.GetOutcome().GetSucceeded() {
			return fmt.Errorf("a run of card %s did not succeed: %s", run.GetCard(), run.GetOutcome().GetMessage())
		}
	}
	if len(list.GetRuns()) != floodAgents {
		return fmt.Errorf("there were %d runs, not %d", len(list.GetRuns()), floodAgents)
	}
	return nil
}

func percentile95(samples []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(samples))[len(samples)*95/100]
}
