package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/cue"
)

func init() {
	register("plugin", forCI, "Write and try a check of your own.", &pluginCmd{})
}

type pluginCmd struct {
	New pluginNewCmd `cmd:"" help:"Write a small working plugin in .uah/plugins/NAME."`
	Run pluginRunCmd `cmd:"" help:"Run a plugin in the sandbox, as a gate would."`
}

type pluginNewCmd struct {
	Name     string `arg:"" help:"A short name for the check."`
	Language string `enum:"go,c" default:"go" help:"The language to write it in: go or c."`
	formatFlag
}

func (pluginNewCmd) Help() string { return "Example:\n\n  uah plugin new conflicts" }

func (c pluginNewCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	dir, err := w.DraftPlugin(c.Name, c.Language)
	if err != nil {
		return err
	}
	return c.print(in, term.PluginDraft{Name: c.Name, Dir: dir, Build: "sh " + dir + "/build.sh", Plugin: dir + ".wasm"})
}

type pluginRunCmd struct {
	Plugin  string        `arg:"" help:"A .wasm file."`
	Files   []string      `arg:"" optional:"" name:"file" help:"Files, folders or globs that it may read, each with an optional ROLE= before it. The default is this folder."`
	Config  string        `default:"{}" placeholder:"JSON" help:"The gate's config."`
	Timeout time.Duration `placeholder:"30s" help:"Stop the plugin after this long."`
	Verbose bool          `short:"v" help:"List every finding."`
	formatFlag
}

func (pluginRunCmd) Help() string {
	return `Example:

  uah plugin run .uah/plugins/conflicts.wasm src --config '{"mark": "TODO"}'`
}

func (c pluginRunCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	gate, err := c.gate(w.Repo.Root)
	if err != nil {
		return err
	}
	result, err := w.TryGate(in.ctx, strings.TrimSuffix(filepath.Base(c.Plugin), ".wasm"), gate)
	if err != nil {
		return err
	}
	return gateCheckCmd{Format: c.Format, Verbose: c.Verbose}.report(in, result)
}

func (c pluginRunCmd) gate(root string) (gate cue.Gate, err error) {
	if !strings.HasSuffix(c.Plugin, ".wasm") {
		return gate, fmt.Errorf("%s is not a .wasm file; a built-in check is run by: uah gate check %[1]s", c.Plugin)
	}
	gate.Timeout.Duration, gate.Reads = c.Timeout, map[string]cue.Globs{}
	if err := json.Unmarshal([]byte(c.Config), &gate.Config); err != nil {
		return gate, fmt.Errorf("--config must be a JSON object: %w", err)
	}
	if c.Files == nil {
		c.Files = []string{"."}
	}
	for _, file := range c.Files {
		role, typed, named := strings.Cut(file, "=")
		if !named {
			role, typed = "", file
		}
		glob, err := fromRoot(root, filepath.Join(typed, "*"))
		if glob = path.Dir(glob); err != nil || filepath.IsAbs(glob) {
			return gate, fmt.Errorf("%s is outside the repository, where plugins may not read", typed)
		}
		if glob == "." {
			glob = "**"
		}
		role = cmp.Or(role, "files")
		gate.Reads[role] = append(gate.Reads[role], glob)
	}
	gate.Plugin, err = fromRoot(root, c.Plugin)
	return gate, err
}
