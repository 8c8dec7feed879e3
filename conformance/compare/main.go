// Command compare plays tasks through real agent clients under each guard, and prints what came of them.
// Its arguments pick tasks, kinds, guards and clients. docs/comparison.md gives the method.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
)

func main() {
	live := flag.String("live", "", "use a live model, if set to "+consent)
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := compare(ctx, *live, strings.Fields(strings.ReplaceAll(strings.Join(flag.Args(), " "), ",", " ")))
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(2)
	}
}

func compare(ctx context.Context, live string, words []string) error {
	tasks, err := loadTasks()
	if err != nil {
		return err
	}
	guards, err := loadGuards()
	if err != nil {
		return err
	}
	sessions, err := choose(tasks, guards, words)
	if err != nil {
		return err
	}
	if live != "" {
		if err := goLive(sessions, live); err != nil {
			return err
		}
	}
	run, err := newRun(ctx, guards)
	if err != nil {
		return err
	}
	defer os.RemoveAll(run.dir)
	results, err := run.play(ctx, sessions)
	if err != nil {
		return err
	}
	report(os.Stdout, guards, results)
	fmt.Printf("\nEach session's log and results.jsonl are in %s\n", run.output)
	return soundness(results, live == "")
}
