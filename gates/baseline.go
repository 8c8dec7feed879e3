package gates

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates/internal/inputs"
	"github.com/universal-agent-harness/uah/internal/checks"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/plugins/sdk"
	"github.com/universal-agent-harness/uah/plugins/secrets"
)

// acceptedFiles names, from the root, the gate's lists of findings that are let
// pass. Adding to one weakens the gate, so they are rules, and read where the rules are.
func acceptedFiles(gate cue.Gate) []string {
	descriptor := checks.Of(gate.Plugin)
	if !descriptor.Accepts {
		return nil
	}
	var names []string
	for _, glob := range gate.Reads["baseline"] {
		names = append(names, inputs.FromRoot(gate.Dir, glob)...)
	}
	if names == nil && descriptor.Baseline != "" {
		return []string{descriptor.Baseline}
	}
	return names
}

func (a *attempt) isAccepted(role string) bool {
	return role == "baseline" && acceptedFiles(a.gate.Gate) != nil
}

// readAccepted passes over a list that is missing, which accepts nothing.
func (a *attempt) readAccepted() ([]inputs.Input, error) {
	if a.fromBase(a.gate) {
		return nil, nil
	}
	var files []inputs.Input
	for _, glob := range acceptedFiles(a.gate.Gate) {
		names, err := doublestar.Glob(a.Files, glob, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			content, err := fs.ReadFile(a.Files, name)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			}
			if err != nil {
				return nil, err
			}
			file, err := a.source.Copy(name, "baseline", bytes.NewReader(content))
			if err != nil {
				return nil, err
			}
			files = append(files, file)
		}
	}
	return files, nil
}

// WriteBaselines makes each secrets gate's baseline accept the secrets that are
// there now, and no others. It returns the files' paths from the root.
func WriteBaselines(ctx context.Context, repo tree.Repo, rules Rules) ([]string, error) {
	return writeBaselines(ctx, repo, rules, Options{})
}

// WriteHistoryBaselines is [WriteBaselines], and accepts the secrets in the whole history too.
func WriteHistoryBaselines(ctx context.Context, repo tree.Repo, rules Rules, _ own.Key) ([]string, error) {
	return writeBaselines(ctx, repo, rules, Options{History: true})
}

func writeBaselines(ctx context.Context, repo tree.Repo, rules Rules, options Options) ([]string, error) {
	found := map[string][]sdk.Finding{}
	// With no files of rules, no old baseline hides anything.
	rules.Files = embed.FS{}
	for name, gate := range rules.Profile.Gates {
		if checks.Of(gate.Plugin).Baseline == "" {
			continue
		}
		gate.Needs = nil
		alone := rules
		alone.Profile.Gates = map[string]cue.Gate{name: gate}
		result, err := Check(ctx, repo, alone, options)
		if err != nil {
			return nil, err
		}
		scan, file := result.Gates[0], acceptedFiles(gate)[0]
		if scan.Verdict == Error {
			return nil, fmt.Errorf("no baseline was written, because gate %s could not run: %s", name, strings.Join(scan.Reasons, "; "))
		}
		found[file] = slices.Grow(found[file], len(scan.Findings))
		for _, finding := range scan.Findings {
			found[file] = append(found[file], finding.Finding)
		}
	}
	if len(found) == 0 {
		return nil, errors.New("the profile has no secrets gate to write a baseline for")
	}
	root, err := os.OpenRoot(repo.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for file, findings := range found {
		if err := errors.Join(root.MkdirAll(path.Dir(file), 0o755), root.WriteFile(file, secrets.Baseline(findings), 0o644)); err != nil {
			return nil, fmt.Errorf("write the baseline: %w", err)
		}
	}
	return slices.Sorted(maps.Keys(found)), nil
}
