package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func init() {
	benchmarks["confine"] = confineStart
	benchmarks["confine-suite"] = confineSuite
}

const editionTwo = "edition: 2\n"

// confining makes a repository with what most have: a secret, a lock file and ignored output. The home gets credentials.
func (b *bench) confining(name string, files map[string]string) (string, error) {
	files[".uah/profile.cue"], files[".gitignore"], files[".env"] = editionTwo, ".env\n", "A=b\n"
	for _, name := range []string{".ssh/id_ed25519", ".ssh/known_hosts", ".aws/credentials", ".netrc", ".bashrc"} {
		path := filepath.Join(b.dir, "home", name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return "", err
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return "", err
		}
	}
	dir, err := b.repo(name, files)
	if err != nil {
		return "", err
	}
	// A command that is not confined is always fast.
	plan, err := b.run(process{dir: dir, args: []string{"uah", "exec", "--plan", "--format", "json", "--", "true"}})
	if err == nil && !strings.Contains(strings.Join(strings.Fields(string(plan.stdout)), ""), `"tier":"full"`) {
		err = fmt.Errorf("the tier here is not full: %.300s", plan.stdout)
	}
	return dir, err
}

func always(dir string, args ...string) func(int) process {
	return func(int) process { return process{dir: dir, args: args} }
}

func confineStart(b *bench) error {
	small, err := b.confining("small", map[string]string{"src/app.py": "print(1)\n"})
	if err != nil {
		return err
	}
	files := map[string]string{}
	for i := range 100_000 {
		files[fmt.Sprintf("src/%d/%d/%d.py", i/2500, i/50%50, i)] = "print(1)\n"
	}
	large, err := b.confining("large", files)
	if err != nil {
		return err
	}
	// npm needs the user's own settings to find its registry.
	if out, err := exec.Command("npm", "install", "--silent", "--ignore-scripts", "--prefix", b.dir, "@anthropic-ai/sandbox-runtime@0.0.78").CombinedOutput(); err != nil {
		return fmt.Errorf("install srt: %w: %s", err, out)
	}
	confined := always(small, "uah-hook", "exec", "--", "true")
	t, err := b.race(300, confined, always(large, "uah-hook", "exec", "--", "true"),
		always(small, "bwrap", "--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind", small, small, "true"),
		always(small, "bwrap", "--ro-bind", "/", "/", "true"))
	if err != nil {
		return err
	}
	note("uah-hook exec -- true, median", t[0].at(0.5), "ms")
	note("bubblewrap, with every namespace, median", t[2].at(0.5), "ms")
	atMost("against it", t[0].at(0.5)/t[2].at(0.5), 2, "x")
	note("against bubblewrap with one read-only mount and no more", t[0].at(0.5)/t[3].at(0.5), "x")
	atMost("with 100,000 files, against 3", t[1].at(0.5)/t[0].at(0.5), 1.1, "x")
	if t, err = b.race(15, confined, always(small, filepath.Join(b.dir, "node_modules/.bin/srt"), "true")); err == nil {
		atLeast("faster than srt 0.0.78", t[1].at(0.5)/t[0].at(0.5), 20, "x")
	}
	return err
}

// confineSuite links and runs tests of Go's own library, which every machine that builds uah has.
func confineSuite(b *bench) error {
	dir, err := b.confining("suite", map[string]string{})
	if err != nil {
		return err
	}
	const (
		suite = "go test -count=1 -short archive/tar encoding/json go/parser net/url text/template >/dev/null"
		churn = "git init -q $TMPDIR/r && cp -r $(go env GOROOT)/src/net $TMPDIR/r && git -C $TMPDIR/r add -A && rm -rf $TMPDIR/r"
	)
	if err := os.WriteFile(filepath.Join(dir, "Makefile"), []byte("test:\n\t@"+suite+"\nchurn:\n\t@"+strings.ReplaceAll(churn, "$", "$$")+"\n"), 0o644); err != nil {
		return err
	}
	for _, target := range []string{"test", "churn"} {
		t, err := b.race(11, always(dir, "make", "-s", target), always(dir, "uah-hook", "exec", "--", "make", "-s", target))
		if err != nil {
			return err
		}
		extra := 100 * (t[1].at(0.5)/t[0].at(0.5) - 1)
		if target == "test" {
			note("five packages' tests, unconfined, median", t[0].at(0.5), "ms")
			atMost("confined, slower by", extra, 5, "%")
		} else {
			note("only creating and deleting files, slower by", extra, "%")
		}
	}
	return nil
}
