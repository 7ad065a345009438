// Bench measures the drainboard program from outside, through its CLI and its API, and prints Markdown tables.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 && os.Args[1] == agentVerb {
		if err := agent(os.Args[2:]); err != nil {
			log.Fatal(err)
		}
		return
	}
	program := flag.String("program", "bin/drainboard", "the program to measure")
	hops := flag.Int("hops", 15, "how many hops to time in each chain")
	cards := flag.Int("cards", 5000, "how many cards outside agents claim from each board")
	only := flag.String("only", "", "measure only this `part`: hop, claims or commands")
	flag.Parse()
	if err := run(*program, *hops, *cards, *only); err != nil {
		log.Fatal(err)
	}
}

func run(program string, hops, cards int, only string) (err error) {
	if hops < 1 || cards < 1 || !slices.Contains([]string{"", "hop", "claims", "commands"}, only) {
		return errors.New("-hops and -cards must be at least 1, and -only must be hop, claims or commands")
	}
	ctx, release := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer release()
	if program, err = filepath.Abs(program); err != nil {
		return err
	}
	root, err := os.MkdirTemp("", "drainboard-bench-")
	if err != nil {
		return err
	}
	m := machine{root: root, program: program}
	defer func() {
		_, stopErr := m.drainboard(context.WithoutCancel(ctx), "down")
		err = errors.Join(err, stopErr, os.RemoveAll(root))
	}()
	for _, part := range []struct {
		name   string
		report func() error
	}{
		{"hop", func() error { return reportHops(ctx, m, hops) }},
		{"claims", func() error { return reportClaims(ctx, m, cards) }},
		{"commands", func() error { return reportCommands(ctx, m) }},
	} {
		if only != "" && only != part.name {
			continue
		}
		if err := part.report(); err != nil {
			return err
		}
		fmt.Println()
	}
	return nil
}
