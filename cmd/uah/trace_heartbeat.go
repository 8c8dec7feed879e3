package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/universal-agent-harness/uah/cmd/internal/telemetry"
	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
)

type traceHeartbeatCmd struct {
	Dirs     []string `arg:"" optional:"" name:"dir" help:"The worktrees. Of several, any that is not a repository's root is passed over. The default is this one."`
	Endpoint string   `placeholder:"URL" help:"The collector's base URL, in place of OTEL_EXPORTER_OTLP_ENDPOINT."`
	DryRun   bool     `help:"Send nothing, and print each heartbeat's attributes as a line of JSON."`
}

func (traceHeartbeatCmd) Help() string {
	return `Run it on a timer: a hook server sends heartbeats too, but none runs where hooks are silent.

Examples:

  uah trace heartbeat --dry-run
  uah trace heartbeat ~/src/*`
}

func (c traceHeartbeatCmd) Run(in *invocation) error {
	if len(c.Dirs) == 0 {
		c.Dirs = []string{"."}
	}
	var worktrees, failures int
	for _, dir := range c.Dirs {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil && len(c.Dirs) > 1 {
			continue
		}
		worktrees++
		if err := c.report(in, dir); len(c.Dirs) == 1 {
			return err
		} else if err != nil { // one that fails must not hide the others
			failures++
			in.err.Printf("uah: %s: %s: %s\n", term.Bad.Of("error"), dir, err)
		}
	}
	switch {
	case worktrees == 0:
		return errors.New("none of these folders is a repository's root")
	case failures > 0:
		return term.Failed
	}
	return nil
}

func (c traceHeartbeatCmd) report(in *invocation, dir string) error {
	w, err := engine.Open(dir)
	if err != nil {
		return err
	}
	defer w.Close()
	heartbeat := telemetry.Heartbeat{Worktree: w, Endpoints: telemetry.EndpointsOf(w, c.Endpoint)}
	if c.DryRun {
		attributes, err := heartbeat.Attributes(in.ctx)
		if err != nil {
			return err
		}
		return json.NewEncoder(in.out).Encode(attributes)
	}
	collector, err := heartbeat.Send(in.ctx)
	if err == nil {
		in.out.Printf("%s has a heartbeat of %s.\n", collector, w.Repo.Root)
	}
	return err
}
