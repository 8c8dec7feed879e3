package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/launch"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/internal/resources"
)

type assetsFetchCmd struct {
	Sources []string `arg:"" optional:"" name:"source" help:"Only these sources."`
	formatFlag
}

func (c assetsFetchCmd) Run(in *invocation) error {
	if workingForAgent() {
		return term.Refusal{What: "only a person can fetch a source", Next: "ask a person to run, in a terminal of their own: uah assets fetch"}
	}
	w, err := in.worktree()
	if err != nil {
		return err
	}
	sources := w.Own(own.Key{}).Sources()
	names := sources.Names()
	if sources.Err != nil {
		return c.failed(in, sources.Err)
	} else if len(names) == 0 {
		return c.failed(in, errors.New("the register names no source: add one under sources in "+cue.Dir+"/claims.cue"))
	}
	for _, name := range c.Sources {
		if !slices.Contains(names, name) {
			return c.failed(in, fmt.Errorf("the register has no source %q: %s", name, cue.Suggest(name, names)))
		}
	}
	var view term.SourcesFetched
	for _, name := range names {
		if len(c.Sources) == 0 || slices.Contains(c.Sources, name) {
			view.Sources = append(view.Sources, sources.Fetch(in.ctx, name))
		}
	}
	if err := c.print(in, view); err != nil || !slices.ContainsFunc(view.Sources, func(f resources.Fetched) bool { return f.Error != "" }) {
		return err
	}
	return term.Failed
}

// renewSources fetches the copies that are out of date, for a person at a terminal. An agent only ever reads them.
func (in *invocation) renewSources(w *engine.Worktree) {
	if in.prompt() == nil || workingForAgent() {
		return
	}
	sources := w.Own(own.Key{}).Sources()
	for _, name := range sources.Due(time.Now()) {
		term.SourcesFetched{Sources: []resources.Fetched{sources.Fetch(in.ctx, name)}}.Print(in.err)
	}
}

// workingForAgent is also true where uah runs outside confinement for a command that is inside.
func workingForAgent() bool {
	return runtimes.Enclosing(os.Getenv) != "" || os.Getenv(launch.ChannelVariable)+os.Getenv(launch.CallerVariable)+os.Getenv("UAH_ROLE") != ""
}
