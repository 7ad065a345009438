package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

const (
	printVerb = "print"
	// printed is what each agent of the flood prints, in bytes.
	printed = 200_000_000
)

// printer is the flood's agent. Its first argument is the kind of agent to be: a command prints lines, and
// claude prints that program's events, a tool call and its result by turns.
func printer(args []string) error {
	if len(args) == 0 {
		return errors.New("usage: bench print KIND")
	}
	if _, err := io.Copy(io.Discard, os.Stdin); err != nil {
		return err
	}
	first, each, last := "", "%s", ""
	if args[0] == "claude" {
		first = `{"type":"system","subtype":"init","session_id":"flood"}` + "\n"
		each = `{"type":"assistant","message":{"id":"m","content":[{"type":"tool_use","name":"Bash","input":{"command":"make"}}]}}` + "\n" +
			`{"type":"user","message":{"content":[{"type":"tool_result","content":"%s"}]}}` + "\n"
		last = `{"type":"result","subtype":"success","result":"Done."}` + "\n"
	}
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	fmt.Fprint(out, first)
	blocks := buildOutput(args[0] == "claude")
	for size, i := 0, 0; size < printed; i++ {
		n, err := fmt.Fprintf(out, each, blocks[i%len(blocks)])
		if size += n; err != nil {
			return err
		}
	}
	fmt.Fprint(out, last)
	return errors.Join(out.Flush(), os.WriteFile(os.Getenv("DRAINBOARD_CARD")+".txt", nil, 0o644))
}

// buildOutput returns blocks of about 16 KB. Their lines differ, so that they compress no better than a build's.
func buildOutput(inJSON bool) []string {
	const blocks, lines = 64, 200
	newline := "\n"
	if inJSON {
		newline = `\n`
	}
	all := make([]string, blocks)
	for i := range all {
		var block strings.Builder
		for line := range lines {
			n := uint64(i*lines + line)
			fmt.Fprintf(&block, "ok  example.com/project/part%d/package%d  %016x  compiled in %d ms%s", n%97, n, n*0x9e3779b97f4a7c15, n%997, newline)
		}
		all[i] = block.String()
	}
	return all
}
