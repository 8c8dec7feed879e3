package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	xterm "golang.org/x/term"

	"github.com/universal-agent-harness/uah/cmd/internal/install"
	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/term"
)

func init() {
	register("init", forDevelopers, "Put your agents' tool calls under uah.", &initCmd{})
}

type initCmd struct {
	Profile string   `placeholder:"NAME|PATH" help:"minimal, software, expert, or a team's profile. The default is the repository's, or minimal with a CI job."`
	Runtime []string `placeholder:"NAME" help:"The agents to govern. The default is those in use."`
	User    bool     `help:"Also take the steps that runtimes need in your own settings, such as trusting the hooks."`
	Force   bool     `help:"Overwrite edits that were made inside uah's own parts."`
	planFlags
}

// planFlags are those of a command that shows a plan and then applies it.
type planFlags struct {
	DryRun bool `help:"Show the plan, and write nothing."`
	Yes    bool `short:"y" help:"Do not ask. With no terminal, nothing is asked."`
	formatFlag
}

func (initCmd) Help() string {
	return `Runtimes: ` + strings.Join(runtimes.Names(), ", ") + `.
A second run changes nothing, and "uah uninstall" takes it all out again.

Examples:

  uah init
  uah init --runtime claude,codex --user
  uah init --profile ../packs/health --dry-run`
}

func (c initCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	setup, err := install.Init(in.ctx, w, install.Options{Profile: c.Profile, Runtimes: c.Runtime, User: c.User, Force: c.Force})
	if err != nil {
		return err
	}
	if !c.json() {
		in.out.Setup(setup)
	}
	steps := []install.Check{}
	applied, err := c.apply(in, setup.Plan)
	if applied {
		steps, err = install.Obstacles(in.ctx, w)
	}
	if err != nil {
		return err
	}
	if c.json() {
		return in.out.JSON(term.Installed{Applied: applied, Setup: setup, Steps: steps})
	}
	if !applied {
		return nil
	}
	in.out.Steps(steps)
	forUser := slices.ContainsFunc(steps, func(step install.Check) bool { return strings.HasPrefix(step.Next, install.UserStep) })
	if forUser && !c.User && c.asks(in) && in.confirm("See what uah would add to your own settings for that?") {
		return initCmd{User: true, planFlags: c.planFlags}.Run(in)
	}
	if len(c.Runtime) == 0 && slices.Equal(setup.Runtimes, []string{"universal"}) {
		in.out.Printf("No agent was found, so only commits and pushes are checked. To add yours: uah init --runtime NAME\n")
	}
	in.out.Printf("Each commit that holds an agent's work gets a signed record, which stays in this clone until you run: uah records push\n")
	if slices.ContainsFunc(setup.Plan.Changes, isShared) {
		in.out.Printf("next: commit the new files, and run: uah doctor\n")
	} else {
		in.out.Printf("next: uah doctor\n")
	}
	return nil
}

// isShared reports whether a change is to a file that teammates get through git.
func isShared(change install.Change) bool {
	return filepath.IsLocal(change.Path) && !strings.HasPrefix(change.Path, "~") &&
		!strings.HasPrefix(change.Path, ".git/") && !strings.Contains(change.Path, ".local.")
}

func (f planFlags) asks(in *invocation) bool {
	return !f.Yes && !f.json() && in.out.Terminal && xterm.IsTerminal(int(os.Stdin.Fd()))
}

// apply shows the plan and, unless this is a dry run, makes its changes.
func (f planFlags) apply(in *invocation, plan *install.Plan) (applied bool, err error) {
	if !f.json() {
		in.out.Plan(plan)
	}
	if f.DryRun {
		in.err.Printf("This was a dry run: nothing was written.\n")
		return false, nil
	}
	if len(plan.Changes) > 0 && f.asks(in) && !in.confirm("Make these changes?") {
		return false, term.Refusal{What: "the plan was not confirmed, so it was not applied"}
	}
	return true, plan.Apply()
}
