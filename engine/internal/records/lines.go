package records

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/universal-agent-harness/uah/engine/internal/undo"
	"github.com/universal-agent-harness/uah/internal/provenance"
)

// tracer works out which of a commit's lines come from the versions that sessions wrote.
type tracer struct {
	store  undo.Store
	writes map[undo.Path][]undo.Written
	log    reflog
	blobs  *provenance.Blobs
}

// version is a file's content, with the session that wrote each line. That is nil for anybody else.
type version struct {
	id      string
	content []byte
	text    provenance.Text
	authors []*undo.Session
}

func newVersion(id string, content []byte) *version {
	text := provenance.NewText(content)
	return &version{id, content, text, make([]*undo.Session, len(text))}
}

// step is a change that a session made itself.
type step struct {
	session       undo.Session
	before, after *version
}

// past is what is known of one file: its versions, the latest last, and the steps between some of them.
type past struct {
	versions []*version
	steps    []step
}

// work returns each session's part in a commit.
func (t *tracer) work(ctx context.Context, commit provenance.Commit) (map[undo.Session][]provenance.File, error) {
	work := map[undo.Session][]provenance.File{}
	for _, change := range commit.Changes {
		path := t.writtenAs(change)
		if len(t.writes[path]) == 0 {
			continue
		}
		known, err := t.replay(ctx, path)
		if err != nil {
			return nil, err
		}
		parents, committed, err := t.sides(commit, change)
		if err != nil {
			return nil, err
		}
		for session, written := range known.credit(change, parents, committed) {
			change.Lines, change.Blocks = provenance.Ranges(written), provenance.Blocks(change.Path, parents[0].text, committed.text, written)
			work[session] = append(work[session], change)
		}
	}
	return work, nil
}

// writtenAs is the file's path or, if somebody has renamed it since a session wrote it, the one that it had.
func (t *tracer) writtenAs(change provenance.File) undo.Path {
	if len(t.writes[undo.Path(change.Path)]) > 0 || change.Before != "" {
		return undo.Path(change.Path)
	}
	for path, writes := range t.writes {
		if writes[len(writes)-1].After.ID != change.After {
			continue
		}
		if _, err := os.Lstat(filepath.Join(t.store.Repo.Root, string(path))); err != nil {
			return path
		}
	}
	return undo.Path(change.Path)
}

// sides reads a file as each of the commit's parents has it, and as the commit does. A renamed file counts as its own parent.
func (t *tracer) sides(commit provenance.Commit, change provenance.File) (parents []*version, committed *version, err error) {
	before, err := t.blobs.Read(change.Before, provenance.MaxTextBytes)
	if err != nil {
		return nil, nil, err
	}
	after, err := t.blobs.Read(change.After, provenance.MaxTextBytes)
	parents, committed = []*version{newVersion(change.Before, before)}, newVersion(change.After, after)
	renamed := func(other provenance.File) bool { return other.After == "" && other.Before == change.After }
	if change.Before == "" && slices.ContainsFunc(commit.Changes, renamed) {
		parents = append(parents, committed)
	}
	for i, parent := range commit.Parents {
		if i > 0 && !strings.Contains(change.Path, "\n") {
			content, _ := t.blobs.Read(parent+":"+change.Path, provenance.MaxTextBytes) // that side may not have the file
			parents = append(parents, newVersion("", content))
		}
	}
	return parents, committed, err
}

// replay follows a file's lines through each call, and through what others did between the calls.
func (t *tracer) replay(ctx context.Context, path undo.Path) (known past, err error) {
	writes := t.writes[path]
	var brought map[string]bool
	if slices.ContainsFunc(writes, func(w undo.Written) bool { return w.Point.MovedHead() }) {
		if brought, err = t.log.brought(ctx, t.store.Repo, string(path)); err != nil {
			return known, err
		}
	}
	for _, w := range writes {
		author := &w.Point.Session
		if w.Point.Undid != "" || w.Point.MovedHead() && brought[w.After.ID] {
			author = nil
		}
		before, _ := known.reach(w.Before.ID, nil, func() []byte { return t.content(ctx, w.Before) })
		after, fresh := known.reach(w.After.ID, author, func() []byte { return t.content(ctx, w.After) })
		// Putting somebody's work aside and bringing it back does not make it the session's.
		if author != nil && (fresh || !strings.Contains(w.Point.Summary, "git stash")) {
			known.steps = append(known.steps, step{*author, before, after})
		}
	}
	return known, nil
}

// content is empty for a version that undo no longer holds.
func (t *tracer) content(ctx context.Context, v undo.Version) []byte {
	var content bytes.Buffer
	if t.store.Content(ctx, v, &content) != nil {
		return nil
	}
	return content.Bytes()[:min(content.Len(), provenance.MaxTextBytes+1)]
}

// reach makes a version the latest. If it has not been seen before, its new lines are the author's.
func (p *past) reach(id string, author *undo.Session, read func() []byte) (v *version, fresh bool) {
	if i := slices.IndexFunc(p.versions, func(v *version) bool { return v.id == id }); i >= 0 {
		v = p.versions[i]
		p.versions = append(slices.Delete(p.versions, i, i+1), v)
		return v, false
	}
	v, last := newVersion(id, read()), &version{}
	if len(p.versions) > 0 {
		last = p.versions[len(p.versions)-1]
	}
	for i, source := range provenance.Trace(last.text, v.text) {
		if v.authors[i] = author; source != provenance.New {
			v.authors[i] = last.authors[source]
		}
	}
	p.versions = append(p.versions, v)
	return v, true
}

// added marks the lines that no parent has.
func (v *version) added(parents []*version) []bool {
	added := slices.Repeat([]bool{true}, len(v.text))
	for _, parent := range parents {
		for i, source := range provenance.Trace(parent.text, v.text) {
			added[i] = added[i] && source == provenance.New
		}
	}
	return added
}

// credit returns the sessions that had a part in the change of a file, each with the lines that it wrote.
func (p past) credit(change provenance.File, parents []*version, committed *version) map[undo.Session][]bool {
	credited, telling := map[undo.Session][]bool{}, map[undo.Session]bool{}
	enter := func(session undo.Session, tells bool) []bool {
		if telling[session] = telling[session] || tells; credited[session] == nil {
			credited[session] = make([]bool, len(committed.text))
		}
		return credited[session]
	}
	exact := slices.ContainsFunc(p.versions, func(v *version) bool { return v.id == committed.id })
	for i, author := range p.authorsOf(parents, committed) {
		if author != nil {
			// In a version that no session saw, a blank line or a bracket could be anybody's.
			enter(*author, exact || strings.ContainsFunc(committed.text[i], isWordy))[i] = true
		}
	}
	isMerge := len(parents) > 1 && parents[1] != committed
	for _, s := range p.steps {
		whole := s.after.id == change.After && (s.before.id == change.Before || !provenance.IsText(committed.content) && len(parents) == 1)
		if !isMerge && !telling[s.session] && (whole || s.removalShows(parents[0], committed)) {
			enter(s.session, true)
		}
	}
	maps.DeleteFunc(credited, func(session undo.Session, _ []bool) bool { return !telling[session] })
	return credited
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// authorsOf takes each line that the commit adds from the latest version which has it and the parents do not.
// An older version matters when it was staged, and the session went on.
func (p past) authorsOf(parents []*version, committed *version) []*undo.Session {
	open, authors := committed.added(parents), make([]*undo.Session, len(committed.text))
	versions := p.versions
	if i := slices.IndexFunc(versions, func(v *version) bool { return v.id == committed.id }); i >= 0 {
		versions = versions[i : i+1]
	}
	for _, v := range slices.Backward(versions) {
		if !slices.Contains(open, true) {
			break
		}
		uncommitted := v.added(parents)
		for i, source := range provenance.Trace(v.text, committed.text) {
			if open[i] && source != provenance.New && uncommitted[source] {
				open[i], authors[i] = false, v.authors[source]
			}
		}
	}
	return authors
}

// removalShows reports whether the commit removes or reformats some lines just as the step did.
func (s step) removalShows(parent, committed *version) bool {
	before, after := s.before.lines(), s.after.lines()
	inParent, inCommit, inAfter := count(parent.lines()), count(committed.lines()), count(after)
	gone := func(line string) bool { return inParent[line] > inAfter[line] && inCommit[line] <= inAfter[line] }
	missing := func(line string) bool { return inCommit[line] == 0 }
	return slices.ContainsFunc(lcs.DiffLines(before, after), func(hunk lcs.Diff) bool {
		return slices.ContainsFunc(before[hunk.Start:hunk.End], func(line string) bool { return strings.ContainsFunc(line, isWordy) && gone(line) }) &&
			!slices.ContainsFunc(after[hunk.ReplStart:hunk.ReplEnd], missing)
	})
}

// lines are as written, but for their ends, which git may convert.
func (v *version) lines() []string {
	if len(v.text) == 0 {
		return nil
	}
	return strings.Split(strings.ReplaceAll(string(v.content), "\r\n", "\n"), "\n")
}

func count(lines []string) map[string]int {
	counts := make(map[string]int, len(lines))
	for _, line := range lines {
		counts[line]++
	}
	return counts
}
