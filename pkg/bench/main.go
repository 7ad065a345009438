// Bench measures the drainboard program from outside, through its CLI, and prints Markdown tables.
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
	only := flag.String("only", "", "measure only `hop` or only commands")
	flag.Parse()
	if err := run(*program, *hops, *only); err != nil {
		log.Fatal(err)
	}
}

func run(program string, hops int, only string) (err error) {
	if hops < 1 || (only != "" && only != "hop" && only != "commands") {
		return errors.New("-hops must be at least 1, and -only must be hop or commands")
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
	if only != "commands" {
		if err := reportHops(ctx, m, hops); err != nil {
			return err
		}
		fmt.Println()
	}
	if only != "hop" {
		return reportCommands(ctx, m)
	}
	return nil
}
