package gates

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates/internal/change"
	"github.com/universal-agent-harness/uah/gates/internal/inputs"
	"github.com/universal-agent-harness/uah/plugins/sdk"
	"github.com/universal-agent-harness/uah/plugins/secrets"
)

// gatherSources returns the sources that config.exclude leaves.
func (a *attempt) gatherSources(ctx context.Context) ([]inputs.Input, error) {
	files, err := a.sources(ctx)
	exclude := excluded(a.gate.Gate)
	files = slices.DeleteFunc(files, func(file inputs.Input) bool {
		excluded := exclude.Match(file.Path)
		if excluded && file.Role == inputs.SourceRole && file.Commit == "" {
			a.facts.Metrics["excluded"]++
		}
		return excluded
	})
	return files, err
}

// sources returns what is to be scanned: the staged files or the worktree's and,
// against a base, every version that the change's commits have had.
func (a *attempt) sources(ctx context.Context) ([]inputs.Input, error) {
	if a.Staged {
		staged, err := a.repo.Staged(ctx)
		if err != nil {
			return nil, err
		}
		return a.source.Stored(ctx, staged)
	}
	files, submodules, err := a.source.Worktree(ctx)
	// The job that saved the results did not scan them, and the two must agree.
	own := cue.Globs(a.ownFiles())
	files = slices.DeleteFunc(files, func(file inputs.Input) bool {
		return own.Match(file.Path) && slices.ContainsFunc(a.snapshot.LeftOut, func(out tree.File) bool { return out.Path == file.Path && out.Untracked })
	})
	if err != nil {
		return nil, err
	}
	inside, err := a.submoduleSources(ctx, submodules)
	for _, name := range a.snapshot.Closed {
		a.notScanned(name, "this folder cannot be opened, so its files were not scanned")
	}
	if err != nil || a.Base == "" {
		return append(files, inside...), err
	}
	history, err := a.repo.History(ctx, a.base)
	if err != nil {
		return nil, err
	}
	changed := map[string]bool{}
	for _, file := range a.changes {
		changed[file.Path] = true
	}
	for _, file := range history {
		changed[file.Path] = true
	}
	past, err := a.source.Stored(ctx, inputs.Unseen(slices.Clone(history), a.snapshot.Files))
	if err != nil {
		return nil, err
	}
	before, err := a.source.Before(ctx, a.base, changed)
	if err != nil {
		return nil, err
	}
	// What the base already had is no reason to refuse the change that brings its first baseline.
	if a.fromBase(a.gate) {
		files = slices.DeleteFunc(files, func(file inputs.Input) bool { return !changed[file.Path] })
	}
	written, err := a.commitTexts(ctx, history)
	return slices.Concat(files, past, before, written, inside), err
}

// commitTexts returns what the change's commits publish beside their files' content.
func (a *attempt) commitTexts(ctx context.Context, history []tree.File) ([]inputs.Input, error) {
	tags, err := change.TagMessages(ctx, a.repo)
	if err != nil {
		return nil, err
	}
	names := map[string][]string{}
	for _, file := range history {
		names[file.Commit] = append(names[file.Commit], file.Path)
	}
	var texts []inputs.Input
	for _, commit := range a.change.Commits {
		for _, part := range [][2]string{
			{"(commit message)", fmt.Sprintf("%s\n%s\n%s", commit.Message, commit.Author, commit.Committer)},
			{"(file names)", strings.Join(names[commit.ID], "\n")},
			{"(tag message)", tags[commit.ID]},
		} {
			if part[1] == "" {
				continue
			}
			text, err := a.source.Copy(part[0], inputs.SourceRole, strings.NewReader(part[1]))
			if err != nil {
				return nil, err
			}
			text.Commit = commit.ID
			texts = append(texts, text)
		}
	}
	return texts, nil
}

func (a *attempt) notScanned(name, why string) {
	if a.source.Under(name) && !excluded(a.gate.Gate).Match(name) {
		a.facts.Metrics["not_scanned"]++
		a.facts.Findings = append(a.facts.Findings, sdk.Finding{Rule: "not-scanned", Path: name, Message: why})
	}
}

// joinScans makes one report of those of the shards.
func (a *attempt) joinScans(reports []sdk.Report) sdk.Report {
	joined := sdk.Report{Metrics: maps.Clone(a.facts.Metrics), Details: map[string]any{}}
	for _, report := range reports {
		joined.Error = cmp.Or(joined.Error, report.Error)
		joined.Findings = append(joined.Findings, report.Findings...)
		for name, value := range report.Metrics {
			joined.Metrics[name] += value
		}
		for name, value := range report.Details {
			if list, ok := joined.Details[name].([]any); ok {
				more, _ := value.([]any)
				joined.Details[name] = append(list, more...)
				continue
			}
			joined.Details[name] = value
		}
	}
	joined.Details["summary"] = secrets.Summary(joined.Metrics)
	return joined
}
