package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

func init() { benchmarks["gate"] = benchGate }

// benchGate times all three default gates on 1,000 real source files, with a test command that costs nothing.
func benchGate(b *bench) error {
	files, bytes, err := b.goSources(1000)
	if err != nil {
		return err
	}
	files[".uah/profile.cue"] = `gates: tests: command: ["printf", "1..1\nok 1\n"]`
	dir, err := b.repo("gate", files)
	if err != nil {
		return err
	}
	check := process{dir: dir, args: []string{"uah", "gate", "check"}}
	first, err := b.run(check)
	if err != nil {
		return err
	}
	later, err := b.median(11, check)
	if err != nil {
		return err
	}
	check.args = append(check.args, "--base", "main")
	based, err := b.median(11, check)
	if err != nil {
		return err
	}
	note("the repository's 1,000 files", float64(bytes)/1e6, "MB")
	atMost("first run ever", first.wall.Seconds(), 4, "s")
	atMost("later runs, median", later.wall.Seconds(), 0.3, "s")
	note("the processor time of that run", later.cpu.Seconds(), "s")
	note("later runs with --base, median", based.wall.Seconds(), "s")
	note("first run, largest process", first.memory, "MB")
	note("later runs, largest process", later.memory, "MB")
	return nil
}

// goSources takes files from the Go toolchain's library, leaving out tests and the keys in them.
func (b *bench) goSources(n int) (files map[string]string, bytes int, err error) {
	root, err := b.run(process{args: []string{"go", "env", "GOROOT"}})
	if err != nil {
		return nil, 0, err
	}
	src := os.DirFS(filepath.Join(strings.TrimSpace(string(root.stdout)), "src"))
	files = map[string]string{}
	err = fs.WalkDir(src, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case len(files) == n:
			return fs.SkipAll
		case name == "cmd" || name == "crypto" || entry.Name() == "testdata":
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		text, err := fs.ReadFile(src, name)
		files[name], bytes = string(text), bytes+len(text)
		return err
	})
	if err == nil && len(files) < n {
		err = fmt.Errorf("the Go toolchain has only %d source files", len(files))
	}
	return files, bytes, err
}
