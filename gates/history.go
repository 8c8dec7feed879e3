package gates

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates/internal/inputs"
	"github.com/universal-agent-harness/uah/internal/own"
)

// maxVersions bounds the files that a scan of the whole history copies out of git.
const maxVersions = 1_000_000

// wholeHistory returns every commit's message, and each content that a file has had, once, under its first name.
func (a *attempt) wholeHistory(ctx context.Context) ([]inputs.Input, error) {
	versions, messages, err := a.repo.WholeHistory(ctx, own.Key{})
	if err != nil {
		return nil, err
	}
	// Content that is passed over under one name must still be scanned under another.
	exclude := excluded(a.gate.Gate)
	scanned := func(file tree.File) bool {
		return file.Regular() && a.source.Under(file.Path) && !exclude.Match(file.Path)
	}
	seen := map[string]bool{}
	for _, file := range a.snapshot.Files {
		seen[file.Blob] = seen[file.Blob] || scanned(file)
	}
	versions = slices.DeleteFunc(versions, func(file tree.File) bool {
		if seen[file.Blob] || !scanned(file) {
			return true
		}
		seen[file.Blob] = true
		return false
	})
	if len(versions)+len(messages) > maxVersions {
		return nil, gateErrorf("history-too-long", "the history has more than %d commits and versions of files; leave folders out with config.exclude", maxVersions)
	}
	files, err := a.source.Spooled(ctx, versions)
	if err != nil {
		return nil, err
	}
	// An empty file with this role tells the check that old commits are not a branch's own.
	marker, err := a.source.Copy("history", "history", strings.NewReader(""))
	if err != nil {
		return nil, err
	}
	spool, err := a.source.NewSpool()
	if err != nil {
		return nil, err
	}
	written := make([]inputs.Input, len(messages))
	for i, message := range messages {
		if written[i], err = spool.Add("(commit message)", message.Commit, strings.NewReader(message.Text)); err != nil {
			break
		}
	}
	return append(slices.Concat(files, written), marker), errors.Join(err, spool.Close())
}
