package undo

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/git"
)

// maxRehashed bounds the processes that one call spends on files whose line endings or filters differ from git's copy.
const maxRehashed = 100

// owner finds out whose work a call would throw away. Whatever it cannot find out is somebody else's.
type owner struct {
	Store
	session Session
	// known is false if no work counts as the session's.
	known bool

	// events holds the changes that are surely the session's, once they have been read.
	events   map[Place][]event
	rehashed int
}

// unsaved is a file that no commit holds as it is.
type unsaved struct {
	path Path
	// committed and staged are git's ids for it. They are empty where git has none.
	committed, staged              string
	isStaged, isUnstaged, isDelete bool
	isUntracked, isIgnored         bool
}

func (o *owner) assess(ctx context.Context, facts *Facts, e effects.Effects, holds func(Path) bool) {
	o.assessDiscards(ctx, facts, e.Losses.Discards)
	if names := e.Facts["lose-file"]; len(names) > 0 && len(o.history()) > 0 {
		files, _ := o.status(ctx, o.Repo.Root, nil, true) // then none is the session's
		for _, file := range files {
			if _, lost := slices.BinarySearch(names, string(file.path)); lost && o.owns(ctx, file, true) {
				facts.Own = append(facts.Own, string(file.path))
			}
		}
	}
	for _, name := range e.Losses.Created {
		// The session made it, but somebody may have worked on it since.
		if len(o.history()[Place{Files, Path(name)}]) > 0 && !o.owns(ctx, unsaved{path: Path(name)}, false) {
			facts.Lost = append(facts.Lost, name)
		}
	}
	for _, name := range e.Losses.Overwrites {
		if !holds(Path(name)) && !slices.Contains(e.Facts["lose-file"], name) && o.wouldLose(ctx, Path(name), e.Losses.Made) {
			facts.Lost = append(facts.Lost, name)
		}
	}
}

func (o *owner) assessDiscards(ctx context.Context, facts *Facts, discards []effects.Discard) {
	var own []string
	rulesChange := false
	for _, discard := range discards {
		files, err := o.discarded(ctx, discard)
		// After .gitignore has changed, a clean removes other files than it would now.
		if err != nil || discard.Untracked && rulesChange {
			return
		}
		for _, file := range files {
			rulesChange = rulesChange || path.Base(string(file.path)) == ".gitignore"
			if !o.owns(ctx, file, discard.Staged) && len(facts.Foreign) < maxListed {
				facts.Foreign = append(facts.Foreign, string(file.path))
			}
		}
		own = append(own, discard.Subject)
	}
	slices.Sort(facts.Foreign)
	if facts.Foreign = slices.Compact(facts.Foreign); len(facts.Foreign) == 0 {
		facts.Own = own
	}
}

// discarded lists the work that a git command would throw away.
func (o *owner) discarded(ctx context.Context, discard effects.Discard) ([]unsaved, error) {
	if repo, err := tree.Find(discard.Dir); err != nil || repo.Root != o.Repo.Root {
		return nil, cmp.Or(err, tree.ErrNoRepository)
	}
	files, err := o.status(ctx, discard.Dir, discard.Pathspecs, discard.Untracked || discard.Ignored)
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(f unsaved) bool {
		switch {
		case f.isUntracked:
			return !discard.Untracked || isOutput(f.path, "")
		case f.isIgnored:
			return !discard.Ignored || isOutput(f.path, Ignored)
		}
		goes := f.isStaged && discard.Staged || f.isUnstaged && discard.Unstaged
		return !goes
	})
	for i, file := range files {
		if !discard.Staged && !file.isUntracked && !file.isIgnored {
			files[i].committed = file.staged // it goes back only to what is staged
		}
	}
	if discard.ResetTo == "" {
		return files, nil
	}
	return o.withDroppedCommits(ctx, discard.ResetTo, files)
}

// withDroppedCommits adds the work of the commits that a reset would leave on no branch.
func (o *owner) withDroppedCommits(ctx context.Context, revision string, files []unsaved) ([]unsaved, error) {
	target, err := o.Repo.Resolve(ctx, revision)
	if err != nil {
		return nil, err
	}
	now, err := o.readHead(ctx)
	if err != nil {
		return nil, err
	}
	dropped := func(commit string) (string, error) {
		return o.git().Line(ctx, "rev-list", "--abbrev-commit", "-1", commit, "--not", target, "--tags", "--remotes",
			"--exclude="+strings.TrimPrefix(now.branch, "refs/heads/"), "--branches")
	}
	if commit, err := dropped(now.commit); err != nil || commit == "" {
		return files, err
	}
	tips := rewind(value(now.commit), o.history()[Place{Refs, Path(cmp.Or(now.branch, headRef))}])
	if commit, err := dropped(tips[len(tips)-1].ID); err != nil || commit != "" {
		return append(files, unsaved{path: Path("commit " + commit), isUnstaged: true, isIgnored: true}), err
	}
	// The commits are the session's, but it may have put somebody else's work in them.
	out, err := o.git().Run(ctx, nil, "diff", "--raw", "-z", "--no-abbrev", "--no-renames", target+"..."+now.commit, "--")
	for record := range slices.Chunk(git.Records(out), 2) {
		file := unsaved{path: Path(record[1]), committed: blobID(strings.Fields(record[0])[2])}
		if i := slices.IndexFunc(files, func(f unsaved) bool { return f.path == file.path }); i >= 0 {
			files[i].committed = file.committed
		} else {
			files = append(files, file)
		}
	}
	return files, err
}

// wouldLose reports whether overwriting a file that no snapshot holds would lose somebody else's work.
func (o *owner) wouldLose(ctx context.Context, name Path, made func(name string) bool) bool {
	if st, _ := o.stampInside(name); !st.mode.IsRegular() || st.size == 0 || isOutput(name, "") {
		return false
	}
	// The file may be in a repository of its own, inside this one.
	file := o.inWorktree(string(name))
	repo, err := tree.Find(filepath.Dir(file))
	if err != nil {
		return true
	}
	files, err := Store{Repo: repo}.status(ctx, filepath.Dir(file), []string{":(literal)" + filepath.Base(file)}, true)
	switch {
	case err != nil:
		return true
	case len(files) == 0, files[0].isIgnored && isOutput(name, Ignored):
		return false
	case len(o.history()[Place{Files, name}]) == 0:
		// No scan looks inside an ignored folder, so only the journal can say.
		return made == nil || !made(string(name))
	}
	files[0].path = name
	return !o.owns(ctx, files[0], false)
}

// status lists what is not committed. Untracked and ignored files take longer, and are listed only on request.
func (s Store) status(ctx context.Context, dir string, pathspecs []string, others bool) ([]unsaved, error) {
	args := []string{"status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=none", "--untracked-files=no"}
	if others {
		args = append(args, "--untracked-files=all", "--ignored=matching")
	}
	status := s.git().Command(ctx, slices.Concat(args, []string{"--"}, pathspecs)...)
	status.Dir = dir
	out, err := status.Output()
	var files []unsaved
	for _, record := range git.Records(out) {
		switch kind, rest, _ := strings.Cut(record, " "); kind {
		case "?", "!":
			files = append(files, unsaved{path: Path(strings.TrimSuffix(rest, "/")), isUntracked: kind == "?", isIgnored: kind == "!"})
		case "1": // XY, submodule, three modes, two ids, path
			f := strings.SplitN(rest, " ", 8)
			files = append(files, unsaved{
				path: Path(f[7]), committed: blobID(f[5]), staged: blobID(f[6]),
				isStaged: f[0][0] != '.', isUnstaged: f[0][1] != '.', isDelete: f[4] == "000000",
			})
		case "u": // XY, submodule, four modes, three ids, path
			f := strings.SplitN(rest, " ", 10)
			files = append(files, unsaved{path: Path(f[9]), committed: blobID(f[7]), staged: blobID(f[7]), isUnstaged: true})
		}
	}
	return files, err
}

func blobID(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

// history leaves out what an unreported call did not name, since a person may have done that meanwhile.
func (o *owner) history() map[Place][]event {
	if o.events == nil && o.known {
		h, _ := o.Store.history(o.session) // then nothing is the session's
		o.events = h.byPlace(func(e event) bool { return len(e.rivals) == 0 && !e.unconfirmed() })
	}
	return o.events
}

// owns reports whether all that separates a file from its commit is the session's work.
func (o *owner) owns(ctx context.Context, file unsaved, withStaged bool) bool {
	place := Place{Files, file.path}
	stagedToo := withStaged && file.isStaged && file.staged != ""
	if file.isDelete && !stagedToo {
		return true // bringing a file back loses nothing
	}
	events := o.history()[place]
	if len(events) == 0 {
		return false
	}
	now, _, _ := o.look(file.path, never)
	if last := events[len(events)-1].After; last.Uncovered != "" {
		st, _ := o.stampInside(file.path)
		now = st.version("", last.Uncovered)
	}
	versions := rewind(now, events)
	if now.Kind == Folder || len(versions) == 1 {
		return false
	}
	reached := slices.IndexFunc(versions, func(v Version) bool {
		return v.Kind == Absent && now.Kind != Absent || o.isBlob(ctx, file.path, v, file.committed)
	})
	if reached < 0 && versions[len(versions)-1].Kind == Absent {
		reached = len(versions) - 1
	}
	if reached < 0 || stagedToo && !slices.ContainsFunc(versions[:reached], func(v Version) bool { return o.isBlob(ctx, file.path, v, file.staged) }) {
		return false
	}
	return versions[reached].Kind != Absent || !o.cameFromElsewhere(ctx, file, versions)
}

// isBlob reports whether git would store the version under the id, after its line endings and filters.
func (o *owner) isBlob(ctx context.Context, name Path, v Version, id string) bool {
	if id == "" || !v.hasContent() || v.ID == id {
		return id != "" && v.ID == id
	}
	if o.events[Place{Files, name}][0].Before != v && !o.wasStagedOrCommitted(name, id) || o.rehashed >= maxRehashed {
		return false
	}
	o.rehashed++
	var content bytes.Buffer
	if o.Content(ctx, v, &content) != nil {
		return false
	}
	out, err := o.git().Run(ctx, append([]byte{}, content.Bytes()...), "hash-object", "--stdin", "--path="+string(name))
	return err == nil && strings.TrimSpace(string(out)) == id
}

// wasStagedOrCommitted reports whether the session put the id in the index, so that it may be any of its versions.
func (o *owner) wasStagedOrCommitted(name Path, id string) bool {
	return slices.ContainsFunc(o.events[Place{Index, name}], func(e event) bool { return strings.Contains(e.After.ID, id) })
}

// cameFromElsewhere reports whether a file that the session made is somebody else's work under a new name.
func (o *owner) cameFromElsewhere(ctx context.Context, file unsaved, versions []Version) bool {
	for place, events := range o.events {
		origin := events[0].Before
		if place.Area != Files || place.Path == file.path || !origin.hasContent() || events[len(events)-1].After.Kind != Absent {
			continue
		}
		// The file that is gone may have been edited before it was moved.
		moved := slices.ContainsFunc(events, func(e event) bool {
			return e.After.Kind == Absent && slices.ContainsFunc(versions, func(v Version) bool { return v.hasContent() && v.ID == e.Before.ID })
		})
		if moved {
			committed, _ := o.git().Lookup(ctx, "rev-parse", "--quiet", "--verify", "HEAD:"+string(place.Path))
			if !o.isBlob(ctx, place.Path, origin, committed) {
				return true
			}
		}
	}
	return false
}
