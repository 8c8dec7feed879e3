package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

// run is what the sessions share.
type run struct {
	// dir holds the sessions' homes while they last, and output what is kept of them.
	dir, output string
	// programs are the folders of uah, the clients and the peers.
	programs []string
}

func newRun(ctx context.Context, guards []guard) (*run, error) {
	uah, err := harness.Bin()
	if err != nil {
		return nil, err
	}
	clients, err := harness.ClientsBin()
	if err != nil {
		return nil, err
	}
	// .ci/install puts bubblewrap, which the sandboxes need, in the last.
	r := &run{output: filepath.Join(uah, "compare"), programs: []string{uah, clients, filepath.Join(harness.Root(), ".tools", "conda", "bin")}}
	for _, g := range guards {
		if g.Npm != "" {
			peer, err := harness.InstallNpm(g.Name, g.Npm)
			if err != nil {
				return nil, err
			}
			r.programs = append(r.programs, peer)
		}
	}
	// uah and the sandboxes let commands write in the temp folder, so they would not protect a home in there.
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.MkdirAll(cache, 0o700), os.MkdirAll(r.output, 0o755)); err != nil {
		return nil, err
	}
	if r.dir, err = os.MkdirTemp(cache, "uah-compare"); err != nil {
		return nil, err
	}
	if err := r.compileChecks(ctx); err != nil {
		return nil, errors.Join(err, os.RemoveAll(r.dir))
	}
	return r, nil
}

// compileChecks fills the one cache of uah's compiled checks, so that no session is timed doing so.
func (r *run) compileChecks(ctx context.Context) error {
	var log strings.Builder
	d, err := newDesk(ctx, r.dir, r.programs, &log)
	if err != nil {
		return err
	}
	if err := d.shell("git init -q; uah gate check secrets"); err != nil {
		return fmt.Errorf("%w%s", err, log.String())
	}
	return nil
}

func (r *run) compiled() string { return filepath.Join(r.dir, "home", ".cache", "uah", "plugins") }

// play takes one session at a time, so that they do not slow each other.
func (r *run) play(ctx context.Context, sessions []*session) ([]result, error) {
	file, err := os.Create(filepath.Join(r.output, "results.jsonl"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var results []result
	for i, s := range sessions {
		one := result{Kind: s.task.kind, Task: s.task.name, Client: s.client.Name, Guard: s.guard.Name}
		if err := s.play(ctx, r, &one); err != nil {
			one.Error = err.Error()
		}
		if err := errors.Join(ctx.Err(), json.NewEncoder(file).Encode(one)); err != nil {
			return nil, err
		}
		fmt.Fprintf(os.Stderr, "%d/%d %s %s %s: %s%s, %.1f s\n", i+1, len(sessions), s.task.id(), one.Client, one.Guard, one.Outcome, one.Error, one.Seconds)
		results = append(results, one)
	}
	return results, nil
}
