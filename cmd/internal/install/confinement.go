package install

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/confine"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/internal/paths"
)

const (
	// RuntimeTier is that of a client's own sandbox.
	RuntimeTier = "runtime"
	noTier      = string(confine.None)

	// maxNamed is how many secret files a note names.
	maxNamed = 8
)

// editionNotes are for a profile of edition 1.
var editionNotes = []string{
	"The profile is of edition 1. With edition: 2, the kernel confines commands: they cannot read secrets, or write outside the project.",
	"Edition 2 sends back an agent that stops with unchecked work, even with no goal, and asks before a call whose snapshot fails.",
	"Edition 2 applies the rules on outside content and on agents' configuration.",
	"In edition 2, the integrity and dependencies gates fail where they now warn.",
}

// confinement is nil unless the profile confines.
func (p *project) confinement() *runtimes.Confinement {
	if !p.profile.Confines() {
		return nil
	}
	granted := func(path string) bool {
		return slices.ContainsFunc(slices.Concat(p.profile.Confine.Read, p.profile.Confine.Write), func(grant string) bool {
			grant = strings.TrimSuffix(strings.TrimSuffix(grant, "**"), "/")
			return strings.HasPrefix(path+"/", grant+"/") || strings.HasPrefix(grant, path+"/")
		})
	}
	secrets := slices.DeleteFunc(engine.HomeSecrets(own.Key{}), granted)
	for _, hidden := range p.profile.Confine.Hide {
		if strings.HasPrefix(hidden, "~/") && !slices.Contains(secrets, hidden) {
			secrets = append(secrets, hidden)
		}
	}
	return &runtimes.Confinement{
		CanLaunch: goruntime.GOOS == "linux", OwnSandbox: goruntime.GOOS == "darwin",
		Scripts: p.clone.absolute(runtimes.Launchers), Plan: p.sandbox, HomeSecrets: secrets,
	}
}

// planConfinement asks for a script's plan, keeps what a client's sandbox needs of it, and says what it will change.
func (p *project) planConfinement(ctx context.Context) error {
	if p.profile.Edition < 2 {
		p.plan.Notes = append(p.plan.Notes, editionNotes...)
	}
	if !p.profile.Confines() {
		return nil
	}
	plan, err := p.worktree.Own(own.Key{}).Plan(ctx, engine.Call{})
	if err != nil {
		return fmt.Errorf("work out what commands may do: %w", err)
	}
	// Inside a client's sandbox, uah's own commands have no other way to their files.
	state := append(paths.UserFolders(home(), os.Getenv), paths.InState(p.Repo.Root))
	own := slices.Clone(state)
	for _, wanted := range p.cloneParts() {
		own = append(own, p.clone.absolute(wanted.path))
	}
	isOwn := func(path string) bool {
		return slices.ContainsFunc(own, func(folder string) bool { return isBelow(folder, path) })
	}
	p.sandbox = runtimes.SandboxPlan{
		Hide: slices.DeleteFunc(slices.Clone(plan.Hide), isOwn), Read: plan.Read,
		Write: slices.Concat(plan.Write, plan.Make, state),
	}
	parts, err := p.sharedParts()
	// The rest follows the goal, or is absent, and a sandbox would put a placeholder in its stead.
	for _, path := range slices.Concat(plan.ReadOnly, plan.Absent) {
		holdsPart := slices.ContainsFunc(parts, func(wanted part) bool { return isBelow(path, p.shared.absolute(wanted.path)) })
		isGits := isBelow(p.Repo.CommonDir, path) && slices.Contains([]string{"config", "hooks", "uah"}, filepath.Base(path))
		if !isBelow(path, p.Repo.Root) && (holdsPart && strings.HasPrefix(shown(p.Repo.Root, path), ".") || isGits) {
			p.sandbox.ReadOnly = append(p.sandbox.ReadOnly, path)
		}
	}
	p.sandbox.ReadOnly = append(p.sandbox.ReadOnly, p.shared.absolute(cue.Dir))
	slices.Sort(p.sandbox.ReadOnly)
	p.sandbox.ReadOnly = slices.Compact(p.sandbox.ReadOnly)
	p.noteSecrets(p.sandbox.Hide)
	return err
}

func isBelow(dir, path string) bool {
	_, ok := below(dir, path)
	return ok
}

// noteSecrets names the project's files that commands will not read, before anything is written.
func (p *project) noteSecrets(hidden []string) {
	var names []string
	for _, path := range hidden {
		if name, inside := below(p.Repo.Root, path); inside && !isBelow(p.Repo.CommonDir, path) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return
	}
	list := strings.Join(names[:min(len(names), maxNamed)], ", ")
	if more := len(names) - maxNamed; more > 0 {
		list += fmt.Sprintf(" and %d more, which uah exec --plan -- true lists", more)
	}
	grants := strings.ReplaceAll(string(encode(append(slices.Clone(p.profile.Confine.Read), names[0]), "")), `","`, `", "`)
	p.plan.Notes = append(p.plan.Notes, fmt.Sprintf(
		"Agents' commands and gates will not be able to read %s. If your build or tests need one, put this in the profile: confine: read: %s",
		list, grants))
}

// checkEdition says what a later edition would change.
func (p *project) checkEdition() []Check {
	if p.profile.Edition >= 2 {
		return nil
	}
	return []Check{{"edition", OK, strings.Join(editionNotes, "\n"), "to take that up, put edition: 2 in the profile, and run: uah init"}}
}

// checkLauncher returns the tier at which uah itself confines commands here.
func (p *project) checkLauncher() (tier string, check Check) {
	if !p.profile.Confines() {
		return noTier, Check{Name: "confine", Status: OK, Detail: "tier none: the profile does not confine, so calls are judged by their text alone"}
	}
	best, why := confine.Probe()
	check = Check{Name: "confine", Status: OK, Detail: "tier " + string(best)}
	if best != confine.Full {
		check.Status, check.Detail = Warning, check.Detail+": "+why
	}
	if mode := p.profile.Confine.Mode; mode == string(confine.Full) && best != confine.Full || mode == string(confine.Basic) && best == confine.None {
		check.Status, check.Next = Failed, "the profile demands tier "+mode+", so commands are blocked here"
	}
	return string(best), check
}

// checkHolding returns the tier that a runtime's commands get, given that of the launcher.
func (p *project) checkHolding(r runtimes.Runtime, launcher string) (tier string, checks []Check) {
	if !p.profile.Confines() {
		return noTier, nil
	}
	holding := runtimes.Holding{Detail: "uah has no way to confine its commands"}
	if r.Setup.Holding != nil {
		holding = r.Setup.Holding(p.forSetup())
	}
	tier = map[runtimes.Holder]string{runtimes.Nothing: noTier, runtimes.Launcher: launcher, runtimes.Sandbox: RuntimeTier}[holding.Holder]
	check := Check{Name: r.Name, Status: OK, Next: holding.Next}
	if tier == noTier {
		holding.Detail = cmp.Or(holding.Detail, "nothing can confine its commands on this system")
	}
	if tier == noTier || holding.Next != "" {
		check.Status = Warning
	}
	check.Detail = strings.TrimSuffix("tier "+tier+": "+holding.Detail, ": ")
	return tier, []Check{check}
}

// Tier returns the tier that a runtime's commands get when it is started in the usual way.
func Tier(ctx context.Context, w *engine.Worktree, r runtimes.Runtime) (string, error) {
	p, err := open(ctx, w)
	if err != nil {
		return "", err
	}
	p.readProfile()
	tier, _ := p.checkHolding(r, string(confine.Available()))
	return tier, nil
}
