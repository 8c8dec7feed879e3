package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

func init() { benchmarks["secrets"] = benchSecrets }

const installBetterleaks = "go install github.com/betterleaks/betterleaks@v1.10.1"

// benchSecrets scans a copy of the Go toolchain's sources, with secrets planted in it, beside betterleaks.
func benchSecrets(b *bench) error {
	dir, planted, err := b.plantedTree()
	if err != nil {
		return err
	}
	fmt.Println("  Go's src tree")
	ours, err := b.compareScans(secretsCheck(dir), "dir", planted)
	if err != nil {
		return err
	}
	// betterleaks unpacks without limit, so part of its time goes on bytes that uah only lists as not scanned.
	findings, err := secretsFindings(ours)
	for _, f := range findings {
		if f.Rule == "not-scanned" {
			err = errors.Join(err, os.Remove(filepath.Join(dir, f.Path)))
		}
	}
	if err != nil {
		return err
	}
	fmt.Println("  The same, without the files that uah could not scan whole")
	_, err = b.compareScans(secretsCheck(dir), "dir", planted)
	return err
}

// plantedTree commits the Go toolchain's sources, and the files of planted secrets that it also returns.
func (b *bench) plantedTree() (dir string, planted map[string]string, err error) {
	goroot, err := b.run(process{dir: b.dir, args: []string{"go", "env", "GOROOT"}})
	if err != nil {
		return "", nil, err
	}
	if err := os.CopyFS(filepath.Join(b.dir, "src"), os.DirFS(filepath.Join(strings.TrimSpace(string(goroot.stdout)), "src"))); err != nil {
		return "", nil, err
	}
	if planted, err = plantedSecrets(); err != nil {
		return "", nil, err
	}
	dir, err = b.repo("src", planted)
	return dir, planted, errors.Join(err, b.compileChecks())
}

// compileChecks keeps the one compilation of the checks out of the figures.
func (b *bench) compileChecks() error {
	dir, err := b.repo("empty", nil)
	if err == nil {
		_, err = b.run(process{dir: dir, args: []string{"uah", "gate", "check", "secrets"}})
	}
	return err
}

// secretsCheck is a scan that must find something.
func secretsCheck(dir string, flags ...string) process {
	return process{dir: dir, args: append([]string{"uah", "gate", "check", "secrets", "--format", "json"}, flags...), exit: 1}
}

// compareScans lets a check and a command of betterleaks take turns, prints how their middle runs compare, and returns the check's.
func (b *bench) compareScans(check process, command string, planted map[string]string) (sample, error) {
	program, err := exec.LookPath("betterleaks")
	if err != nil {
		return sample{}, fmt.Errorf("%w; get it with: %s", err, installBetterleaks)
	}
	// It opens archives by default.
	peer := process{dir: check.dir, args: []string{program, command, ".", "--validation=false", "--redact", "-f", "json", "-r", "-"}, exit: 1}
	const turns = 3
	var runs [2][]sample
	for turn := range 2 * turns {
		run, err := b.run([]process{check, peer}[turn%2])
		if err != nil {
			return sample{}, err
		}
		runs[turn%2] = append(runs[turn%2], run)
	}
	for _, side := range runs {
		slices.SortFunc(side, func(a, b sample) int { return cmp.Compare(a.wall, b.wall) })
	}
	ours, theirs := runs[0][turns/2], runs[1][turns/2]
	note("betterleaks "+command, theirs.wall.Seconds(), "s")
	note("uah", ours.wall.Seconds(), "s")
	atLeast("times faster", theirs.wall.Seconds()/ours.wall.Seconds(), 8, "x")
	note("the same, in processor time", theirs.cpu.Seconds()/ours.cpu.Seconds(), "x")
	atMost("memory", ours.memory, 300, "MB")
	return ours, compareFindings(planted, ours, theirs)
}

type secretsFinding struct {
	Rule, Path, Status string
	Line               int
}

func secretsFindings(check sample) ([]secretsFinding, error) {
	var result struct {
		Gates []struct{ Findings []secretsFinding }
	}
	if err := json.Unmarshal(check.stdout, &result); err != nil {
		return nil, err
	}
	return result.Gates[0].Findings, nil
}

// compareFindings counts every finding outside the planted files as another finding, real or not.
func compareFindings(planted map[string]string, ours, theirs sample) error {
	findings, err := secretsFindings(ours)
	var leaks []struct{ File string }
	if err := errors.Join(err, json.Unmarshal(theirs.stdout, &leaks)); err != nil {
		return err
	}
	found, others := [2]map[string]bool{{}, {}}, [2]float64{}
	count := func(tool int, path string) {
		if planted[path] != "" {
			found[tool][path] = true
		} else {
			others[tool]++
		}
	}
	var unscanned float64
	for _, f := range findings {
		if f.Status == "failing" {
			count(0, f.Path)
		} else if f.Rule == "not-scanned" {
			unscanned++
		}
	}
	for _, leak := range leaks {
		file, _, _ := strings.Cut(leak.File, "!") // A member follows its archive.
		count(1, filepath.ToSlash(file))
	}
	atLeast(fmt.Sprintf("found of %d planted secrets, beside betterleaks", len(planted)), float64(len(found[0])), float64(len(found[1])), "")
	atMost("other findings, beside half of betterleaks'", others[0], others[1]/2, "")
	note("files that uah lists as not scanned whole", unscanned, "")
	return nil
}
