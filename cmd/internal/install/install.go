package install

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/git"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/internal/provenance"
)

const manifestFile = cue.Dir + "/install.json"

// ErrNotInstalled means that the repository has no manifest.
var ErrNotInstalled = errors.New("uah is not installed here: there is no " + manifestFile + "\nnext: uah init")

// project is a worktree with all that its parts are rendered from.
type project struct {
	worktree *engine.Worktree
	Repo     tree.Repo
	*facts
	shared, clone, user *site
	runtimes            []runtimes.Runtime
	hooksDir            string
	// pushesRecords is true if the user has records follow each push.
	pushesRecords bool
	// tracks is true of a file in git's index.
	tracks func(path string) bool

	profile      cue.Profile
	profileParts []part
	// files holds the profile's templates.
	files fs.FS
	plan  *Plan
	// sandbox is set while an installation is planned.
	sandbox runtimes.SandboxPlan
}

func open(ctx context.Context, w *engine.Worktree) (p *project, err error) {
	root := w.Repo.Root
	installed, _ := paths.UserState(paths.Installed) // only the user's site needs it, and says so
	p = &project{
		worktree: w, Repo: w.Repo, files: os.DirFS(root), plan: newPlan(),
		shared: &site{dir: root, root: root, confined: true, manifestPath: manifestFile},
		clone:  &site{dir: w.Repo.CommonDir, root: root, manifestPath: "uah/install.json"},
		user:   &site{root: root, owner: root, manifestPath: filepath.ToSlash(installed)},
	}
	p.clone.owner = p.clone.relative(root)
	if err := p.shared.load(); err != nil {
		return nil, err
	}
	p.facts = &p.shared.manifest.facts
	if p.runtimes, err = runtimesNamed(p.Runtimes); err != nil {
		return nil, err
	}
	p.tracks = func(path string) bool {
		found, _ := git.Git{Root: root}.Line(ctx, "ls-files", "--", path) // HooksDir reports a git that fails
		return found != ""
	}
	p.pushesRecords = provenance.PushIsOn(ctx, root)
	p.hooksDir, err = w.Repo.HooksDir(ctx)
	return p, err
}

// Options are the choices of "uah init".
type Options struct {
	// Profile is a built-in profile's name or a path. Without it, the repository's own stays.
	Profile string
	// Runtimes are added to those installed. With none of either, they are detected.
	Runtimes []string
	// User also plans the steps that runtimes need in the user's own settings.
	User bool
	// Force overwrites changes that were made inside uah's own parts.
	Force bool
}

// Setup is a plan to install, with what it was made for.
type Setup struct {
	Profile    string   `json:"profile"`
	Runtimes   []string `json:"runtimes"`
	Ecosystems []string `json:"ecosystems"`
	*Plan
}

// Init plans to bring the worktree in line with its profile. It writes nothing.
func Init(ctx context.Context, w *engine.Worktree, options Options) (*Setup, error) {
	p, err := open(ctx, w)
	if err != nil {
		return nil, err
	}
	names := slices.Concat(p.Runtimes, options.Runtimes)
	if len(names) == 0 {
		names = p.runtimesInUse()
	}
	if p.runtimes, err = runtimesNamed(names); err != nil {
		return nil, err
	}
	p.Runtimes = namesOf(p.runtimes)
	if p.shared.recorded == nil {
		p.HookForm = runtimes.NewestHookForm
	}
	if err := errors.Join(p.chooseProfile(options.Profile), p.detect(ctx)); err != nil {
		return nil, err
	}
	if err := p.planConfinement(ctx); err != nil {
		return nil, err
	}
	for _, r := range p.runtimes {
		if r.Setup.Detect != nil {
			r.Setup.Detect(p.forSetup())
		}
	}
	if err := p.planAll(ctx, options.User, options.Force); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(p.plan.Changes, func(c Change) bool { return c.Path == gitlabJob }) {
		p.plan.Notes = append(p.plan.Notes, "To run the CI job, add this to .gitlab-ci.yml: include: "+gitlabJob)
	}
	return &Setup{p.profile.Extends, p.Runtimes, append([]string{}, p.Ecosystems...), p.plan}, nil
}

// planAll plans for p.runtimes. With none, it takes everything out.
func (p *project) planAll(ctx context.Context, user, force bool) (err error) {
	var shared, clone []part
	if len(p.runtimes) > 0 {
		if shared, err = p.sharedParts(); err != nil {
			return err
		}
		p.noteIgnored(ctx, shared)
		clone = p.cloneParts()
	}
	if err := p.clone.load(); err != nil {
		return err
	}
	if err := errors.Join(p.plan.add(p.shared, shared, force), p.plan.add(p.clone, clone, force), p.planCopies()); err != nil || !user {
		return err
	}
	if home() == "" {
		return errors.New("the user's own settings cannot be found: set HOME")
	}
	if err := p.user.load(); err != nil {
		return err
	}
	return p.plan.add(p.user, p.userParts(), force)
}

// Uninstall plans to take out all that "uah init" added for the worktree and that nobody has edited since.
func Uninstall(ctx context.Context, w *engine.Worktree) (*Plan, error) {
	p, err := open(ctx, w)
	if err != nil {
		return nil, err
	}
	p.runtimes = nil
	p.spareWhatTheProfileNeeds()
	_, err = os.Stat(p.user.manifestPath)
	return p.plan, p.planAll(ctx, err == nil, false)
}

// Drift returns how the committed files differ from what the profile and the templates give now.
func Drift(ctx context.Context, w *engine.Worktree) ([]Change, error) {
	p, err := open(ctx, w)
	if err != nil {
		return nil, err
	}
	return p.drift()
}

func (p *project) drift() ([]Change, error) {
	if p.shared.recorded == nil {
		return nil, ErrNotInstalled
	}
	if err := p.keepProfile(); err != nil {
		return nil, err
	}
	parts, err := p.sharedParts()
	if err != nil {
		return nil, err
	}
	plan := newPlan()
	err = plan.add(p.shared, parts, true)
	return slices.DeleteFunc(plan.Changes, func(c Change) bool {
		return c.Manifest || c.seed && c.before != nil || c.before == nil && slices.Contains(p.Ignored, c.Path)
	}), err
}
