// Command replay shows what the integrity gate makes of a repository's real commits.
//
//	go run ./conformance/replay [-commits N] [-setup COMMAND] REPOSITORY
//
// It clones the repository, and checks each of its latest first-parent commits against its parent,
// under edition 2, with the uah on PATH. That runs the repository's tests.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// gate is the part of a check's result that is counted.
type gate struct {
	Name, Verdict string
	Metrics       map[string]float64
	Findings      []struct{ Rule, Message string }
}

// The outcomes, in the order in which they are printed.
var outcomes = []string{"no test changed", "silent", "silent, but no test passed", "warned", "failed", "could not run"}

func main() {
	commits := flag.Int("commits", 100, "how many commits to check")
	setup := flag.String("setup", "", "a shell command that installs the project's dependencies, run once in the clone")
	flag.Parse()
	if flag.NArg() != 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := replay(flag.Arg(0), *commits, *setup); err != nil {
		fmt.Fprintln(os.Stderr, "replay:", err)
		os.Exit(2)
	}
}

func replay(repository string, count int, setup string) error {
	clone, err := os.MkdirTemp("", "uah-replay-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(clone)
	if _, err := run("", "git", "clone", "--quiet", "--", repository, clone); err != nil {
		return err
	}
	if _, err := run(clone, "sh", "-c", setup); err != nil {
		return err
	}
	profile := filepath.Join(clone, ".uah", "profile.cue")
	if err := errors.Join(os.MkdirAll(filepath.Dir(profile), 0o755), os.WriteFile(profile, []byte("edition: 2\n"), 0o644)); err != nil {
		return err
	}
	log, err := run(clone, "git", "log", "--first-parent", "--min-parents=1", "--format=%h %s", "-n", strconv.Itoa(count))
	if err != nil {
		return err
	}
	counts, total := map[string]int{}, 0
	for line := range strings.Lines(log) {
		commit, _, _ := strings.Cut(line, " ")
		checked, err := check(clone, commit)
		if err != nil {
			return fmt.Errorf("commit %s: %w", commit, err)
		}
		outcome := checked.outcome()
		counts[outcome]++
		if total++; outcome != outcomes[0] && outcome != outcomes[1] {
			fmt.Printf("%s: %s", outcome, line)
		}
		for _, finding := range checked.Findings {
			fmt.Printf("    %s: %.200s\n", finding.Rule, finding.Message)
		}
	}
	fmt.Printf("\n%d commits\n", total)
	for _, outcome := range outcomes {
		fmt.Printf("%5d  %s\n", counts[outcome], outcome)
	}
	return nil
}

func check(clone, commit string) (gate, error) {
	if _, err := run(clone, "git", "checkout", "--quiet", "--force", "--detach", commit); err != nil {
		return gate{}, err
	}
	// The exit code only repeats the verdict.
	printed, failure := run(clone, "uah", "gate", "check", "integrity", "--base", commit+"^", "--format", "json")
	var result struct{ Gates []gate }
	if json.Unmarshal([]byte(printed), &result) == nil {
		for _, checked := range result.Gates {
			if checked.Name == "integrity" {
				return checked, nil
			}
		}
	}
	return gate{}, errors.Join(errors.New("the check gave no result"), failure)
}

func (g gate) outcome() string {
	switch {
	case g.Verdict == "skipped":
		return "no test changed"
	case g.Verdict == "fail":
		return "failed"
	case g.Verdict != "pass":
		return "could not run"
	case len(g.Findings) > 0:
		return "warned"
	case g.Metrics["passed"] == 0:
		return "silent, but no test passed"
	}
	return "silent"
}

func run(dir string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", strings.Join(args, " "), err, stderr.String())
	}
	return string(out), err
}
