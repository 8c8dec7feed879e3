package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/universal-agent-harness/uah/cmd/internal/authoring"
	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/policies"
)

// policyFolder is the argument of each command that works on a folder of rules.
type policyFolder struct {
	Dir string `arg:"" optional:"" help:"A folder of policies. The default is .uah/policies."`
}

// open gives the folder a name from the worktree's root where it can, since findings show it.
func (p policyFolder) open(in *invocation) (w *engine.Worktree, fsys fs.FS, dir string, err error) {
	if w, err = in.worktree(); err != nil {
		return nil, nil, "", err
	}
	if p.Dir == "" {
		return w, os.DirFS(w.Repo.Root), engine.PoliciesDir, nil
	}
	if info, err := os.Stat(p.Dir); err != nil || !info.IsDir() {
		return nil, nil, "", fmt.Errorf("%s is not a folder", p.Dir)
	}
	if dir, err = fromRoot(w.Repo.Root, p.Dir); filepath.IsAbs(dir) {
		return w, os.DirFS(filepath.Dir(dir)), filepath.Base(dir), err
	}
	return w, os.DirFS(w.Repo.Root), dir, err
}

type policyNewCmd struct {
	ID      string `arg:"" help:"The rule's id, such as no-terraform."`
	Program string `help:"The program that it refuses. The default is the id, less any \"no-\"."`
}

func (c policyNewCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	files, err := authoring.Scaffold(filepath.Join(w.Repo.Root, engine.PoliciesDir), c.ID, c.Program)
	if err != nil {
		return err
	}
	for _, file := range files {
		in.out.Printf("Wrote %s/%s\n", engine.PoliciesDir, file)
	}
	in.out.Printf("next: edit them, then: uah policy lint && uah policy test\n")
	return nil
}

type policyLintCmd struct {
	policyFolder
	formatFlag
}

func (c policyLintCmd) Run(in *invocation) error {
	_, fsys, dir, err := c.open(in)
	if err != nil {
		return err
	}
	findings, err := engine.LintPolicies(fsys, dir, own.Key{})
	if err != nil {
		return err
	}
	faulty := slices.ContainsFunc(findings, func(f policies.Finding) bool { return !f.Warning })
	return refusedIf(faulty, c.print(in, term.Lint{Dir: dir, Findings: term.OrEmpty(findings)}))
}

type policyTestCmd struct {
	policyFolder
	Coverage    bool    `help:"List the lines that no test ran."`
	MinCoverage float64 `placeholder:"PERCENT" help:"Fail below this coverage."`
	formatFlag
}

func (c policyTestCmd) Run(in *invocation) error {
	w, fsys, dir, err := c.open(in)
	if err != nil {
		return err
	}
	report, err := w.TestPolicies(in.ctx, fsys, dir)
	if err != nil {
		return err
	}
	if c.json() {
		err = in.out.JSON(report)
	} else {
		in.out.PolicyTests(report, c.Coverage || report.Coverage < c.MinCoverage)
	}
	if err == nil && report.Failed == 0 && report.Coverage < c.MinCoverage {
		return term.Refusal{What: fmt.Sprintf("coverage is below %g%%", c.MinCoverage), Next: "add a case for each line that no test ran"}
	}
	return refusedIf(report.Failed > 0, err)
}

type policyReplayCmd struct {
	Paths []string `arg:"" optional:"" name:"path" help:"A folder of candidate policies; evidence bundles and exported journals. The defaults are .uah/policies and this worktree's journal."`
	formatFlag
}

func (policyReplayCmd) Help() string {
	return "It exits with 0 whether or not anything would change."
}

func (c policyReplayCmd) Run(in *invocation) error {
	backtest, err := c.replay(in)
	if err != nil {
		return err
	}
	if c.json() {
		return in.out.JSON(backtest)
	}
	for _, change := range backtest.Changes {
		in.out.Printf("%5d  %-5s -> %-5s  %s  %s\n", change.Count, change.Was, term.Strong.Of(change.Now), change.Summary, term.Faint.Of(fmt.Sprint(change.Rules)))
	}
	in.out.Printf("%d of %d recorded decisions would change.\n", backtest.Changed, backtest.Decisions)
	return nil
}

func (c policyReplayCmd) replay(in *invocation) (backtest authoring.Backtest, err error) {
	var folder policyFolder
	var files []string
	for _, path := range c.Paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() && folder.Dir == "" {
			folder.Dir = path
		} else {
			files = append(files, path)
		}
	}
	w, fsys, dir, err := folder.open(in)
	if err != nil {
		return backtest, err
	}
	candidate, err := w.Candidate(fsys, dir)
	for i := 0; err == nil && i < len(files); i++ {
		err = backtest.Replay(in.ctx, candidate, files[i], authoring.History(files[i]))
	}
	if err != nil || len(files) > 0 {
		return backtest, err
	}
	j, err := in.existingJournal()
	if err == nil {
		err = backtest.Replay(in.ctx, candidate, "journal", j.Events(in.ctx, journal.Filter{}))
	}
	return backtest, err
}

type policySuggestCmd struct {
	Limit    int  `default:"10" help:"How many lines at most."`
	Programs bool `help:"Print only the drafted entries, as lines for .uah/policies/programs.txt."`
	formatFlag
}

func (c policySuggestCmd) Run(in *invocation) error {
	rules, err := in.rules()
	if err != nil {
		return err
	}
	j, err := in.existingJournal()
	if err != nil {
		return err
	}
	suggestions, err := authoring.Suggest(in.ctx, j.Events(in.ctx, journal.Filter{Kinds: []string{journal.KindCall}}), rules.Asks)
	if err != nil {
		return err
	}
	unknown, err := authoring.UnknownPrograms(j.Events(in.ctx, journal.Filter{Kinds: []string{journal.KindCall}}))
	if err != nil {
		return err
	}
	drafts, err := engine.DraftPrograms(rules, unknown, own.Key{})
	if err != nil {
		return err
	}
	suggestions, drafts = suggestions[:max(0, min(len(suggestions), c.Limit))], drafts[:max(0, min(len(drafts), c.Limit))]
	err = c.print(in, term.Suggestions{Suggestions: suggestions, Entries: drafts, OnlyEntries: c.Programs})
	switch {
	case c.Programs && len(drafts) == 0:
		c.remark(in, "Every recorded program is in the table.\n")
	case c.Programs:
		c.remark(in, "Each fact is a guess from a subcommand's name. Check it, then add the entry to .uah/policies/programs.txt.\n")
	case len(suggestions) == 0:
		c.remark(in, "No recorded ask has a profile line that would answer it.\n")
	default:
		c.remark(in, "Check each level, then copy the lines that you agree with to .uah/profile.cue.\n")
	}
	return err
}
