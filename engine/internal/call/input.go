package call

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/approval"
	"github.com/universal-agent-harness/uah/engine/internal/cycle"
	"github.com/universal-agent-harness/uah/engine/internal/effects"
	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/engine/internal/undo"
	"github.com/universal-agent-harness/uah/internal/paths"
)

const toolInputVersion = 1

// toolInput is what policies see of a call, and what the journal keeps.
// policies/schema/tool/input.json describes it for their authors.
type toolInput struct {
	Version     int               `json:"version"`
	Now         time.Time         `json:"now"`
	Edition     int               `json:"edition"`
	Guards      guardsInput       `json:"guards,omitzero"`
	Call        callInput         `json:"call"`
	Repository  repositoryInput   `json:"repository"`
	Goal        *goalInput        `json:"goal,omitempty"`
	Permissions cue.Permissions   `json:"permissions"`
	Effects     effects.Effects   `json:"effects"`
	Cycle       *cycle.CallFacts  `json:"cycle,omitempty"`
	Session     *sessionInput     `json:"session,omitempty"`
	Confinement *confinementInput `json:"confinement,omitempty"`
	Undo        *undo.Facts       `json:"undo,omitempty"`
	// Dependencies is nil unless the call installs packages by name.
	Dependencies *packagesInput `json:"dependencies,omitempty"`
	// ApprovedPrograms is nil unless a yes to an unknown program of this call would stand for good.
	ApprovedPrograms []string `json:"approved_programs,omitzero"`
	// TurnedDown is nil unless the call would ask for what a person has just refused.
	TurnedDown *approval.Standing `json:"turned_down,omitempty"`
	// Secrets stands in for the values that were taken out.
	Secrets []secretInput `json:"secrets,omitempty"`

	worktrees *worktrees
}

type callInput struct {
	Runtime string `json:"runtime"`
	// Tool is "SERVER/TOOL" for an MCP call.
	Tool      string         `json:"tool"`
	Kind      Kind           `json:"kind"`
	Arguments map[string]any `json:"arguments,omitempty"`
	Delegates bool           `json:"delegates,omitempty"`
}

type repositoryInput struct {
	Name   string `json:"name"`
	Branch string `json:"branch"`
	// Worktrees is nil for a call that keeps to the worktree where its session began.
	Worktrees []string `json:"worktrees,omitempty"`
}

type goalInput struct {
	ID     string    `json:"id"`
	Scope  cue.Scope `json:"scope"`
	Frozen cue.Globs `json:"frozen"`
}

// input gathers the facts about a call. It holds no secret, no file's contents
// and no path that names the user.
func (d *Decider) input(ctx context.Context, call Call, inForce *rules.Rules, now time.Time) (*toolInput, error) {
	if err := call.checkSize(); err != nil {
		return nil, err
	}
	around := d.worktreesAround(ctx, call.Dir)
	machine, err := d.places(call, around)
	if err != nil {
		return nil, err
	}
	machine.Hidden = hiddenBy(inForce.Profile.Confine.Hide, machine)
	table, err := rules.Programs(inForce.Policies)
	if err != nil {
		return nil, err
	}
	in := &toolInput{
		Version: toolInputVersion, Now: now.UTC(), Edition: max(inForce.Profile.Edition, 1), Permissions: inForce.Profile.Permissions,
		Guards:     guardsOf(inForce.Profile),
		Call:       callInput{Runtime: call.Runtime, Tool: call.name(), Kind: cmp.Or(call.Kind, "unknown"), Delegates: call.Delegates},
		Repository: repositoryInput{Name: filepath.Base(d.Home.Repo.Root), Branch: around.own.Branch()},
		worktrees:  around,
	}
	analysis := effects.New(effects.Env{
		Places: machine, Dir: call.Dir, Branch: in.Repository.Branch, HasGoal: inForce.Goal != nil, Table: table, Getenv: call.getenv,
		BranchAt: around.branchAt, Created: func(name string) bool { return d.created(ctx, call.Session, machine.Path(name)) },
	})
	if call.DirUnknown {
		analysis.ForgetFolder()
	}
	call.analyse(analysis)
	in.Effects = analysis.Effects()
	if goal := inForce.Goal; goal != nil {
		in.Goal = &goalInput{ID: goal.ID, Scope: goal.Scope, Frozen: goal.Frozen}
		compareWithGoal(&in.Effects, goal, machine)
	}
	around.shares = in.Effects.Divide(machine)
	in.Repository.Worktrees = around.ids()
	if in.ApprovedPrograms, err = d.approvedPrograms(ctx, in, inForce.Profile.Approvals); err != nil {
		return nil, err
	}
	d.noteCopies(call, &in.Effects, now)
	in.redact(call, machine)
	in.Dependencies = d.checkPackages(ctx, in.Effects.Runs, inForce.Profile, machine.Home)
	return in, nil
}

func (c Call) name() string {
	if c.Kind != KindMCP || c.MCP.Tool == "" {
		return c.Tool
	}
	return strings.TrimPrefix(c.MCP.Server+"/"+c.MCP.Tool, "/")
}

func (c Call) analyse(a *effects.Analysis) {
	each := func(targets []string, f func(string)) {
		if len(targets) == 0 || slices.Contains(targets, "") {
			a.Fact("unresolved", "what "+c.name()+" acts on")
		}
		for _, target := range targets {
			f(target)
		}
	}
	switch c.Kind {
	case KindShell:
		a.Command(c.Language, c.Command)
	case KindRead:
		each(c.Paths, a.Read)
	case KindSearch:
		if len(c.Paths) == 0 {
			c.Paths = []string{"."}
		}
		each(c.Paths, func(dir string) { a.Search(dir, c.Glob, c.Pattern) })
	case KindList, KindBookkeeping:
	case KindWrite:
		each(c.Paths, func(path string) { a.Overwrite(path, c.Content) })
	case KindEdit:
		each(c.Paths, func(path string) { a.Edit(path, c.Replacements) })
	case KindDelete:
		each(c.Paths, a.Delete)
	case KindPatch:
		a.Patch(c.Patch)
	case KindFetch:
		if len(c.URLs) == 0 {
			a.WebSearch(c.name())
		}
		for _, url := range c.URLs {
			a.Fetch(url)
		}
	case KindMCP:
		a.MCP(c.name(), cmp.Or(c.MCP.Tool, c.Tool), c.MCP.Arguments)
	case KindCode:
		a.Code(cmp.Or(c.Language, "python"), c.Content)
	default:
		a.Fact("unknown-tool", c.name())
	}
}

// places maps the machine as the agent's environment describes it.
func (d *Decider) places(call Call, around *worktrees) (*places.Map, error) {
	home := call.getenv("HOME")
	if home == "" {
		home, _ = os.UserHomeDir()
	}
	if !filepath.IsAbs(home) {
		return nil, errors.New("the home folder is unknown, so paths cannot be judged: set HOME for the agent")
	}
	own := paths.UserFolders(home, call.getenv)
	machine := places.New(around.own.Root, home, cmp.Or(call.getenv("TMPDIR"), os.TempDir()), own)
	machine.Worktrees = places.Worktrees{Find: around.rootOf, Origin: filepath.ToSlash(around.origin.Root)}
	return machine, nil
}

// getenv returns a variable as the agent has it.
func (c Call) getenv(name string) string {
	if value, ok := c.Env[name]; ok {
		return value
	}
	return os.Getenv(name)
}
