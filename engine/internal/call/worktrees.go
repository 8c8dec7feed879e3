package call

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/engine/internal/effects"
	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/session"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/policies"
)

// worktrees are the checkouts that one call can work in. Their roots are written as effects has them.
type worktrees struct {
	// origin is where the session began, and own holds the call's folder.
	origin, own tree.Repo
	listed      []home.Worktree
	reaches     func(tree.Repo) bool
	// reached holds each listed one that has been looked at. It is the zero value if the rules do not follow there.
	reached map[string]tree.Repo
	// shares is nil unless the call works in others than its own.
	shares []effects.Share
}

func (d *Decider) worktreesAround(ctx context.Context, dir string) *worktrees {
	origin := d.Home.Repo
	w := &worktrees{origin: origin, own: origin, listed: d.Home.Worktrees(), reached: map[string]tree.Repo{filepath.ToSlash(origin.Root): origin}}
	if w.listed == nil {
		return w
	}
	w.reaches = func(other tree.Repo) bool { return d.Cycle.Reaches(ctx, other) }
	resolved := (&places.Map{Root: filepath.ToSlash(origin.Root)}).Resolve(origin.Root, dir, true)
	if root := w.rootOf(resolved); root != "" {
		w.own = w.reached[root]
	}
	// A session that began in a linked worktree works in the main one only by going there.
	w.listed = slices.DeleteFunc(w.listed, func(listed home.Worktree) bool {
		return listed.ID == home.MainWorktree && listed.Root != w.own.Root && listed.Root != origin.Root
	})
	return w
}

// rootOf returns the innermost checkout that holds a path, if the session's rules follow it there.
func (w *worktrees) rootOf(path string) string {
	var holder home.Worktree
	for _, listed := range w.listed {
		if len(listed.Root) > len(holder.Root) && places.Within(filepath.ToSlash(listed.Root), path) {
			holder = listed
		}
	}
	root := filepath.ToSlash(holder.Root)
	if _, seen := w.reached[root]; root != "" && !seen {
		w.reached[root] = tree.Repo{}
		if repo, linked := holder.Open(); linked && w.reaches(repo) {
			w.reached[root] = repo
		}
	}
	return filepath.ToSlash(w.reached[root].Root)
}

func (w *worktrees) branchAt(root string) string { return w.reached[root].Branch() }

// ids is input.repository.worktrees. One that the call has yet to add has no id.
func (w *worktrees) ids() []string {
	if w.own == w.origin && w.shares == nil {
		return nil
	}
	ids := []string{home.WorktreeID(w.own)}
	for _, share := range w.shares {
		if repo := w.reached[share.Root]; repo.Root != "" && repo != w.own {
			ids = append(ids, home.WorktreeID(repo))
		}
	}
	return ids
}

// WorktreesOf returns those that a judged call works in, its own first. It is nil for one that keeps to where its session began.
func (d *Decider) WorktreesOf(decision policies.Record) (repos []tree.Repo) {
	ids := gjson.GetBytes(decision.Input, "repository.worktrees").Array()
	if len(ids) == 0 {
		return nil
	}
	listed := d.Home.Worktrees()
	for _, id := range ids {
		if i := slices.IndexFunc(listed, func(w home.Worktree) bool { return w.ID == id.Str }); i >= 0 {
			if repo, linked := listed[i].Open(); linked {
				repos = append(repos, repo)
			}
		}
	}
	return repos
}

// created reports whether the session has made the file at a resolved path.
func (d *Decider) created(ctx context.Context, id, file string) bool {
	origin := &places.Map{Root: filepath.ToSlash(d.Home.Repo.Root)}
	return d.Sessions.Created(ctx, id, origin.Name(file)) || d.Sessions.Created(ctx, id, file)
}

// shares returns the call's effects in each worktree that it works in.
func (j *judgement) shares() []effects.Share {
	if w := j.input.worktrees; w.shares == nil {
		return []effects.Share{{Root: filepath.ToSlash(w.own.Root), Effects: j.input.Effects}}
	}
	return j.input.worktrees.shares
}

// noteWorktrees tells the session of each worktree but its own that the call is about to change.
func (d *Decider) noteWorktrees(ctx context.Context, j *judgement) {
	w := j.input.worktrees
	for _, share := range j.shares() {
		if repo := w.reached[share.Root]; repo == w.origin {
			continue
		}
		if _, _, changes := j.intentIn(share.Effects); changes {
			d.Sessions.Enter(ctx, j.from, filepath.FromSlash(share.Root), w.reached[share.Root])
		}
	}
}

// createsInOrigin lists the files that the call makes in the worktree where its session began.
func (j *judgement) createsInOrigin() []string {
	for _, share := range j.shares() {
		if w := j.input.worktrees; w.reached[share.Root] == w.origin {
			return share.Creates
		}
	}
	return nil
}

// countInWorktrees remembers the files that the call makes in the others.
func (j *judgement) countInWorktrees(ctx context.Context, tx *journal.Tx) error {
	var files []string
	for _, share := range j.shares() {
		if w := j.input.worktrees; w.reached[share.Root] != w.origin && j.event.Outcome == policies.Allow {
			for _, name := range share.Creates {
				files = append(files, share.Root+"/"+name)
			}
		}
	}
	return session.KeepCreated(ctx, tx, j.session.ID, files)
}
