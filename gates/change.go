package gates

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates/internal/checkout"
	"github.com/universal-agent-harness/uah/internal/checks"
	"github.com/universal-agent-harness/uah/internal/git"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// findBase returns the commit that changes are measured against, or "" if none are.
func (c *check) findBase(ctx context.Context) (string, error) {
	if c.Base != "" {
		if err := c.refuseShadowedBase(ctx); err != nil {
			return "", err
		}
		return c.repo.MergeBase(ctx, c.Base)
	}
	if c.Goal == nil {
		return "", nil
	}
	ref, err := c.repo.Upstream(ctx)
	if err != nil {
		return "", err
	}
	c.note(fmt.Sprintf("Changes are measured against %s; name another ref with --base.", cmp.Or(ref, "HEAD")))
	if head, err := c.repo.Head(ctx); ref == "" || head == "" {
		return head, err
	}
	return c.repo.MergeBase(ctx, ref)
}

// refuseShadowedBase catches a tag or a local branch called "origin/main", which git prefers to the remote's branch.
// Whoever may push a tag could otherwise choose the rules.
func (c *check) refuseShadowedBase(ctx context.Context) error {
	if !strings.Contains(c.Base, "/") {
		return nil
	}
	refs := []string{"refs/heads/" + c.Base, "refs/remotes/" + c.Base, "refs/tags/" + c.Base}
	listed, err := git.Git{Root: c.repo.Root}.Line(ctx, append([]string{"for-each-ref", "--format=%(refname)"}, refs...)...)
	found := slices.DeleteFunc(strings.Fields(listed), func(ref string) bool { return !slices.Contains(refs, ref) })
	if len(found) > 1 && slices.Contains(found, refs[1]) {
		return fmt.Errorf("%s could be %s: give --base the full name", c.Base, strings.Join(found, " or "))
	}
	return err
}

// judgeChange runs the two gates that no profile lists. They need no plugin: their findings are the changed paths.
func (c *check) judgeChange(ctx context.Context) error {
	if c.Base != "" && c.First {
		c.noteFirstRules()
	}
	if c.Base != "" {
		findings, err := c.changedRules(ctx)
		if err != nil {
			return err
		}
		if len(findings) > 0 {
			c.judge(ctx, checks.RulesChanged.Name, map[string]any{"accepted": c.AcceptRules, "base": c.Base}, findings)
		}
	}
	if c.Goal != nil {
		c.judge(ctx, checks.Scope.Name, map[string]any{"goal": c.Goal.ID, "changed": len(c.allChanges())}, c.outOfScope())
	}
	return nil
}

// warnOfChange adds a gate only if it has something to show, and only to a check of every gate.
func (c *check) warnOfChange(ctx context.Context) {
	if c.Base == "" || len(c.Names) > 0 {
		return
	}
	if findings := c.change.Notable(); len(findings) > 0 {
		c.judge(ctx, checks.ChangeWarnings.Name, map[string]any{}, findings)
	}
}

func (c *check) judge(ctx context.Context, name string, config map[string]any, findings []sdk.Finding) {
	// No waiver applies, since the gate has no name in the profile.
	a := c.begin(planned{name: name, Gate: cue.Gate{Plugin: name, Config: config}})
	a.out.Evidence = measured
	a.keep(sdk.Report{Findings: findings})
	c.result.Gates = append(c.result.Gates, a.decide(ctx))
}

// isRule reports whether a file has a say in how gates are run or judged.
func (c *check) isRule(name string) bool {
	// Some file systems would give .UAH to whoever asks for .uah.
	lower := strings.ToLower(name)
	if rest, inside := strings.CutPrefix(lower, cue.Dir+"/"); inside && !strings.HasPrefix(rest, "assets/") || lower == cue.Dir {
		return true
	}
	for _, gate := range c.Profile.Gates {
		if gate.Plugin == name || cue.Globs(acceptedFiles(gate)).Match(name) {
			return true
		}
	}
	return slices.Contains(c.Profile.Files, name)
}

// ruleFiles lists the rules that may lie outside .uah/.
func (c *check) ruleFiles() []string {
	files := slices.Clone(c.Profile.Files)
	for _, gate := range c.Profile.Gates {
		files = append(files, acceptedFiles(gate)...)
		if !builtin(gate.Plugin) {
			files = append(files, gate.Plugin)
		}
	}
	return files
}

func (c *check) changedRules(ctx context.Context) ([]sdk.Finding, error) {
	var findings []sdk.Finding
	for _, folder := range c.inner.Unknown {
		if !c.First && !c.isRule(folder) && checkout.Enters(c.ruleFiles(), folder) {
			findings = append(findings, sdk.Finding{Rule: checks.RulesChanged.Name, Path: folder, Message: "this holds files of rules, and has changed"})
		}
	}
	for _, change := range slices.Concat(c.changes, c.inner.Changes) {
		if !c.First && c.isRule(change.Path) {
			findings = append(findings, sdk.Finding{Rule: checks.RulesChanged.Name, Path: change.Path, Message: "this file of rules is " + change.Kind})
		}
	}
	lost, err := c.lostTests(ctx)
	slices.SortFunc(lost, compareFindings)
	return append(findings, slices.CompactFunc(lost, func(a, b sdk.Finding) bool { return compareFindings(a, b) == 0 })...), err
}

// lostTests finds the projects that are still there but whose tests are no longer
// detected. Deleting a "test" script weakens a gate as surely as editing the profile does.
func (c *check) lostTests(ctx context.Context) ([]sdk.Finding, error) {
	var findings []sdk.Finding
	for name, gate := range c.Profile.Gates {
		if !detects(gate) || slices.Contains(c.result.Omitted, name) {
			continue
		}
		files, err := c.repo.Files(ctx, c.base)
		if err != nil {
			return nil, err
		}
		now := c.workspaces(name, c.checkout.FS(ctx), c.snapshot.Files)
		before := c.workspaces(name, c.repo.FS(ctx, c.base), files)
		for _, old := range before {
			// A project may change its tool, or join a workspace above it, and keep its tests.
			covers := func(p planned) bool {
				return p.Dir == old.Dir && p.ecosystem == old.ecosystem || under(old.Dir, p.Dir) && !slices.ContainsFunc(before, func(b planned) bool {
					return b.Dir == p.Dir && b.ecosystem == p.ecosystem
				})
			}
			remains := slices.ContainsFunc(c.snapshot.Files, func(file tree.File) bool { return under(file.Path, old.Dir) })
			if remains && !slices.ContainsFunc(now, covers) {
				findings = append(findings, sdk.Finding{
					Rule: checks.RulesChanged.Name, Path: old.Dir, Message: "these tests are no longer detected: " + strings.Join(old.Command, " "),
				})
			}
		}
	}
	return findings, nil
}

func under(name, dir string) bool {
	return dir == "" || name == dir || strings.HasPrefix(name, dir+"/")
}
