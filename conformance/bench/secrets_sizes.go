package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

func init() {
	benchmarks["secrets-tiny"] = benchTinyFiles
	benchmarks["secrets-large"] = benchLargeFile
	benchmarks["secrets-tenfold"] = benchTenfold
}

// benchTinyFiles scans 100,000 files of one line, of which the last holds a secret.
func benchTinyFiles(b *bench) error {
	const count = 100_000
	files := map[string]string{lastFile: oneSecret()}
	for i := range count - 1 {
		files[fmt.Sprintf("%d/%d.txt", i/100, i)] = fmt.Sprintf("line %d of a small file\n", i)
	}
	dir, err := b.repo("tiny", files)
	if err != nil {
		return err
	}
	if err := b.compileChecks(); err != nil {
		return err
	}
	scan, err := b.median(3, secretsCheck(dir))
	if err != nil {
		return err
	}
	atMost("100,000 files, processor time", scan.cpu.Seconds(), 5, "s")
	note("time", scan.wall.Seconds(), "s")
	note("memory", scan.memory, "MB")
	return expectSecret(scan, lastFile, 1)
}

const lastFile = "z.txt"

func oneSecret() string { return plainSecrets()["planted/0/prod.env"] }

// expectSecret makes sure that a scan reached the end of what it was given.
func expectSecret(scan sample, path string, line int) error {
	findings, err := secretsFindings(scan)
	if err == nil && (len(findings) != 1 || findings[0].Path != path || findings[0].Line != line) {
		err = fmt.Errorf("the one secret is at %s:%d, but the findings are %v", path, line, findings)
	}
	return err
}

// benchLargeFile scans one file whose last line holds a secret. Git reads a file in another way in each of its states.
func benchLargeFile(b *bench) error {
	if err := b.compileChecks(); err != nil {
		return err
	}
	small, err := b.scanLargeFile(50)
	if err != nil {
		return err
	}
	large, err := b.scanLargeFile(500)
	if err != nil {
		return err
	}
	for i, state := range []string{"untracked", "committed", "edited", "in history"} {
		note("500 MB, "+state+": time", large[i].wall.Seconds(), "s")
		note("  memory", large[i].memory, "MB")
		atMost("  memory, against a file of 50 MB", large[i].memory/small[i].memory, 1.2, "x")
	}
	return nil
}

func (b *bench) scanLargeFile(megabytes int) (scans []sample, err error) {
	dir, err := b.repo(fmt.Sprint("large", megabytes), nil)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	// Linux would count this process's memory as the scan's, so the file is written a megabyte at a time.
	const line = "func (c *client) send(token string) error { return c.post(c.url, token) } // 80\n"
	const perMegabyte = 1_000_000 / len(line)
	file, block := filepath.Join(dir, lastFile), strings.Repeat(line, perMegabyte)
	for range megabytes {
		err = errors.Join(err, appendText(file, block))
	}
	if err := errors.Join(err, appendText(file, oneSecret())); err != nil {
		return nil, err
	}
	commit := func() error {
		// Packed, as a clone has it.
		_, addErr := b.run(process{dir: dir, args: []string{"git", "-c", "core.bigFileThreshold=1m", "-c", "pack.compression=0", "add", "-A"}})
		_, err := b.run(process{dir: dir, args: []string{"git", "commit", "-q", "-m", "add"}})
		return errors.Join(addErr, err)
	}
	for _, step := range []struct {
		prepare func() error
		flags   []string
	}{
		{prepare: func() error { return nil }},
		{prepare: commit},
		{prepare: func() error { return appendText(file, line) }},
		{prepare: func() error { return os.Remove(file) }, flags: []string{"--history"}},
	} {
		if err := step.prepare(); err != nil {
			return nil, err
		}
		scan, err := b.run(secretsCheck(dir, step.flags...))
		if err == nil {
			err = expectSecret(scan, lastFile, megabytes*perMegabyte+1)
		}
		if err != nil {
			return nil, err
		}
		scans = append(scans, scan)
	}
	return scans, nil
}

func appendText(name, text string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// benchTenfold scans Go's sources, and then ten copies of them.
func benchTenfold(b *bench) error {
	dir, _, err := b.plantedTree()
	if err != nil {
		return err
	}
	once, err := b.median(3, secretsCheck(dir))
	if err != nil {
		return err
	}
	if dir, err = b.tenfold(dir); err != nil {
		return err
	}
	large, err := b.run(secretsCheck(dir))
	if err != nil {
		return err
	}
	atMost("time at ten times the size", large.wall.Seconds()/once.wall.Seconds(), 11, "x")
	atMost("memory at ten times the size", large.memory, 300, "MB")
	return nil
}

// tenfold makes a repository of ten hard-linked copies of another's files.
func (b *bench) tenfold(dir string) (string, error) {
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".git" {
			return fs.SkipDir
		}
		for i := 0; i < 10 && err == nil; i++ {
			if target := filepath.Join(b.dir, "tenfold", strconv.Itoa(i), name); entry.IsDir() {
				err = os.MkdirAll(target, 0o755)
			} else {
				err = os.Link(filepath.Join(dir, name), target)
			}
		}
		return err
	})
	if err != nil {
		return "", err
	}
	return b.repo("tenfold", nil)
}
