// Package gates checks a worktree. For each gate it runs the command, if there is
// one; a sandboxed plugin turns files into metrics and findings; and Rego gives the verdict.
package gates

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates/internal/change"
	"github.com/universal-agent-harness/uah/gates/internal/checkout"
	"github.com/universal-agent-harness/uah/gates/internal/report"
	"github.com/universal-agent-harness/uah/internal/checks"
	"github.com/universal-agent-harness/uah/internal/launch"
	"github.com/universal-agent-harness/uah/policies"
)

type (
	// Result is one check of one tree. docs/gates/README.md describes its fields.
	Result = report.Result
	// Gate is one gate's part of a [Result].
	Gate = report.Gate
	// Finding is a plugin's finding, with what the policy made of it.
	Finding = report.Finding
	// Verdict is what a gate, or a whole check, comes to. The zero value is [Error].
	Verdict = report.Verdict
)

// Verdicts, worst first.
const (
	Error   = report.Error
	Fail    = report.Fail
	Pass    = report.Pass
	Skipped = report.Skipped
)

// Rules are what a worktree is checked against.
type Rules struct {
	Profile  cue.Profile
	Policies *policies.Set
	// Files is where the profile was read, and where its plugins and accepted findings are.
	Files fs.FS
	// First is true when the base has no rules. Bringing some is then no change to them, but the default gates still apply.
	First bool
	// BaseProfile is the base's where Profile is the change's own. Only its keys vouch for records and reviews.
	BaseProfile cue.Profile
	// Goal, if set, has its scope and frozen files checked. GoalFile never counts as a change.
	Goal     *cue.Goal
	GoalFile string
	// Notes are shown with the result, such as a policy source that is out of reach.
	Notes []string
	// Earlier, if set, visits the results of earlier checks, newest first. Claims may rest on them.
	Earlier func(visit func(*Result, time.Time)) error
	// Confine and Preview are set together, by the engine, if the profile confines commands.
	Confine launch.Confiner
	Preview launch.Previewer
	// AcceptedTests holds the fingerprints of the changed tests that a person has accepted in an earlier check of this work.
	AcceptedTests []string

	// earlierTree is set for a check of a scratch copy. hidden then lists the credentials of the worktree that it stands for.
	earlierTree bool
	hidden      []string
}

// Options say how to check. The zero value runs every gate on every file.
type Options struct {
	// Names selects gates. Those that they need are run too.
	Names []string
	// Base is the ref that the change will be merged into.
	Base string
	// AcceptRules lets a change to the rules pass.
	AcceptRules bool
	// AcceptTests lets pass the tests that the change drops or rewrites. It is a person's to set.
	AcceptTests bool
	// Since is the commit where local work began. With no Base, it is that commit's tests that the work may not hide.
	Since string
	// Staged scans the index for secrets, instead of the worktree.
	Staged bool
	// History also scans for secrets all that any branch or tag has held. It is not for use with Base or Staged.
	History bool
	// NoRun runs no command, and reads the reports that are there.
	NoRun bool
	// Save is a folder in which to leave the commands' results, and From one that NoRun reads them from.
	Save, From string
	// Signing says that the result will be signed. Cached native code is then not
	// used, and with a Base no command may run.
	Signing bool
	// Replaces is an earlier bundle that the new one will overwrite. Like a report, it is no part of the tree.
	Replaces string
	// Progress, if set, is told each gate's stage, and "" when it ends. Calls may overlap.
	Progress func(gate, stage string)
}

// check is one call of [Check].
type check struct {
	Rules
	Options
	redactor
	repo     tree.Repo
	now      time.Time
	scratch  string
	modules  *modules
	leaveOut []string
	snapshot *tree.Snapshot
	// base is "" when there is nothing to measure changes against.
	base    string
	changes []tree.Change
	// change is nil unless there is one to describe. changeFacts is its form for the policies.
	change      *change.Change
	changeFacts json.RawMessage
	// inner is what has changed inside the submodules that some rule could be about.
	inner     checkout.Inner
	checkout  *checkout.Checkout
	baseGates map[string]baseGate
	// unasked names the gates that the profile does not list.
	unasked []string
	result  *Result

	// testChange is worked out once, when a gate first asks.
	testChange func() (*testChange, error)

	preview func() (launch.Preview, error)
	// confinement is prepared by the first gate that has a command, which sets commandsBegan.
	confinement   func() (*confinement, error)
	commandsBegan atomic.Bool

	mu sync.Mutex
	// latest is the worktree as the last command to end left it.
	latest *tree.Snapshot
}

// Check runs the gates side by side. A gate that cannot be measured has the
// verdict [Error]; the error is for a check that could not begin, or was interrupted.
func Check(ctx context.Context, repo tree.Repo, rules Rules, options Options) (*Result, error) {
	if options.From != "" && !options.NoRun {
		return nil, errors.New("--from reads saved results in place of running commands: add --no-run")
	}
	rules.Files = &serialFS{files: rules.Files}
	c := &check{Rules: rules, Options: options, redactor: newRedactor(repo.Root), repo: repo, now: time.Now().UTC().Truncate(time.Second)}
	if err := c.addBaseGates(); err != nil {
		return nil, err
	}
	c.addUnaskedGates()
	selected, omitted, err := selectGates(c.Profile, c.Names)
	if err != nil {
		return nil, err
	}
	c.result = &Result{Version: report.Version, Staged: options.Staged, Omitted: omitted, Notes: slices.Clone(rules.Notes), Policies: rules.Policies}
	removeScratch, err := c.makeScratch()
	if err != nil {
		return nil, err
	}
	defer removeScratch()
	c.preview = sync.OnceValues(func() (launch.Preview, error) { return c.Preview(ctx) })
	c.testChange = sync.OnceValues(func() (*testChange, error) { return c.findTestChange(ctx) })
	c.confinement = sync.OnceValues(func() (*confinement, error) { return c.prepareConfinement(ctx) })

	// Loading a module takes longest, so it starts first. The tree is hashed and the Rego compiled meanwhile.
	c.modules = newModules(rules.Files, options.Signing)
	defer c.modules.close()
	for _, name := range selected {
		if gate := c.Profile.Gates[name]; !checks.Of(gate.Plugin).ExitCodeOnly && !slices.Contains(c.unasked, name) {
			c.modules.get(gate)
		}
	}
	if err := c.takeSnapshot(ctx); err != nil {
		return nil, err
	}
	defer c.snapshot.Close()
	if err := c.findChanges(ctx); err != nil {
		return nil, err
	}
	go rules.Policies.Decide(ctx, subject, facts{}) //nolint:errcheck // Every gate gets the same error.
	policies.Warm(checkSubject)

	plan, err := c.plan(ctx, c.withoutIdleGates(ctx, selected))
	if err != nil {
		return nil, err
	}
	if c.Signing {
		if c.result.Source, err = c.snapshot.Source(ctx, c.base); err != nil {
			return nil, err
		}
	}
	if err := c.describeChange(ctx, plan); err != nil {
		return nil, err
	}
	if err := c.judgeChange(ctx); err != nil {
		return nil, err
	}
	c.judgeOrigins(ctx)
	c.runAll(ctx, plan)
	if ctx.Err() != nil {
		return nil, errors.New("the check was interrupted")
	}
	c.warnOfChange(ctx)
	c.noteUntrackedOutput()
	c.decideCheck(ctx)
	return c.result, nil
}

// takeSnapshot takes the snapshot that every gate is given.
func (c *check) takeSnapshot(ctx context.Context) (err error) {
	if c.base, err = c.findBase(ctx); err != nil {
		return err
	}
	c.leaveOut = slices.Concat(Reports(c.Profile), c.ownFiles())
	if c.snapshot, err = c.repo.Snapshot(ctx, c.leaveOut...); err != nil {
		return err
	}
	c.latest, c.result.Tree, c.result.Base = c.snapshot, c.snapshot.ID, c.base
	if c.snapshot.WorkID != c.snapshot.ID {
		c.result.Work = []string{c.snapshot.WorkID}
	}
	return nil
}

// findChanges compares the snapshot with the disk, and with the base.
func (c *check) findChanges(ctx context.Context) (err error) {
	if c.checkout, err = checkout.Compare(ctx, c.repo, c.snapshot); err != nil {
		return err
	}
	if c.base == "" && c.Goal == nil {
		return nil
	}
	if c.changes, err = c.snapshot.Changes(ctx, c.base); err != nil {
		return err
	}
	c.changes = slices.DeleteFunc(c.changes, func(file tree.Change) bool { return file.Path == c.GoalFile })
	globs := c.ruleFiles()
	for _, gate := range c.Profile.Gates {
		globs = append(globs, gate.Paths...)
	}
	if c.Goal != nil {
		globs = slices.Concat(globs, c.Goal.Frozen, c.Goal.Scope.Include, c.Goal.Scope.Exclude)
	}
	c.inner, err = c.checkout.Inside(ctx, c.base, globs)
	return err
}

func (c *check) note(text string) { c.result.Notes = append(c.result.Notes, text) }

func (c *check) progress(gate, stage string) {
	if c.Progress != nil {
		c.Progress(gate, stage)
	}
}

// serialFS lets gates share a file system that is not safe for concurrent use.
type serialFS struct {
	mu    sync.Mutex
	files fs.FS
}

func (s *serialFS) Open(name string) (fs.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.files.Open(name)
}
