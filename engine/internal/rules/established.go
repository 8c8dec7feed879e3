package rules

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/internal/cijob"
	"github.com/universal-agent-harness/uah/internal/filetime"
)

// Established returns whom the profile let approve before the change under way: on the branch that the change is
// for or, with no other branch, at the commit start, which may be empty for HEAD.
//
// A key that is not committed yet counts too, if it was written before firstCall, when an agent first acted in this
// worktree. It is then the user's own word, so it counts only where personal keys do.
func (l *Loader) Established(ctx context.Context, start string, firstCall time.Time) (cue.Approvals, error) {
	repo := l.home.Repo
	base, err := repo.Upstream(ctx)
	switch {
	case err != nil:
		return cue.Approvals{}, err
	case base == "" && cijob.Find(os.Getenv).PullRequest != "":
		return cue.Approvals{}, errors.New("this checkout of a pull request lacks the main branch, whose profile says who may approve\n" +
			"next: fetch the main branch, as origin/main")
	case base == "" || base == repo.Branch():
		base = cmp.Or(start, "HEAD")
	}
	established, committed := l.approvalsAt(ctx, base), l.approvalsAt(ctx, "HEAD")
	if !established.PersonalKeys {
		return established, nil
	}
	if established.Keys == nil {
		established.Keys = map[string]string{}
	}
	for name, key := range l.profileIn(writtenBefore{l.Files(), firstCall}, "").Approvals.Keys {
		if committed.Keys[name] != key {
			established.Keys[name] = key
		}
	}
	return established, nil
}

func (l *Loader) approvalsAt(ctx context.Context, ref string) cue.Approvals {
	commit, err := l.home.Repo.Resolve(ctx, ref)
	if err != nil {
		head, err := l.home.Repo.Head(ctx)
		return cue.Approvals{PersonalKeys: err == nil && head == ""} // before the first commit, nothing has forbidden them
	}
	return l.profileIn(baseFiles{l.home.Repo.FS(ctx, commit), l.Files()}, "").Approvals
}

// writtenBefore holds only the files that have not changed since a time.
type writtenBefore struct {
	files fs.FS
	time  time.Time
}

func (w writtenBefore) Open(name string) (fs.File, error) {
	file, err := w.files.Open(name)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.IsDir() && !filetime.Changed(info).Before(w.time) {
		return nil, errors.Join(errors.New(name+" has changed"), err, file.Close())
	}
	return file, nil
}
