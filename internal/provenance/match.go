package provenance

import (
	"context"
	"maps"
	"slices"
)

// matcher finds the commits that hold the work of records which were made for others.
type matcher struct {
	trust Trust
	blobs *Blobs
	// loose holds those records in a stable order, and known the same by their lines.
	loose []*candidate
	known map[string]*candidate
	paths map[string]*pathIndex
}

// candidate is a record in search of its commit.
type candidate struct {
	*sealed
	// copies are the listed commits whose notes hold it.
	copies []*Commit
	// free is false if its own commit is part of the history. It then counts only where somebody has copied it.
	free bool
	// best is the commit that holds most of its work, and covered what it covers of that one and of the copies.
	best    *Commit
	covered map[*Commit][]File
}

// pathIndex holds what the candidates say of one path.
type pathIndex struct {
	byBlob   map[string][]claim
	byDigest map[string][]claim
	sizes    map[int]bool
}

type claim struct {
	*candidate
	file  *File
	block Block
}

func newMatcher(trust Trust) *matcher {
	return &matcher{trust: trust, known: map[string]*candidate{}, paths: map[string]*pathIndex{}}
}

// take handles a line from the note of a commit, which is nil if it is not listed.
func (m *matcher) take(s *sealed, on *Commit, free bool) {
	switch {
	case on != nil && (s.fault != nil || s.record.Commit == on.ID):
		on.Records = append(on.Records, s.check(m.trust, s.record.Files))
		return
	case s.fault != nil || on == nil && !free:
		return
	}
	c := m.known[string(s.line)]
	if c == nil {
		c = &candidate{sealed: s, free: free, covered: map[*Commit][]File{}}
		m.known[string(s.line)], m.loose = c, append(m.loose, c)
		m.index(c)
	}
	if on != nil {
		c.copies = append(c.copies, on)
	}
}

func (m *matcher) index(c *candidate) {
	for i := range c.record.Files {
		file := &c.record.Files[i]
		index := m.paths[file.Path]
		if index == nil {
			index = &pathIndex{map[string][]claim{}, map[string][]claim{}, map[int]bool{}}
			m.paths[file.Path] = index
		}
		index.byBlob[file.After] = append(index.byBlob[file.After], claim{candidate: c, file: file})
		for _, block := range file.Blocks {
			index.byDigest[block.Digest] = append(index.byDigest[block.Digest], claim{c, file, block})
			index.sizes[block.Size] = true
		}
	}
}

// match gives each candidate to one commit: the one that holds most of its work, and of those the oldest.
func (m *matcher) match(ctx context.Context, root string, commits []Commit) (err error) {
	if len(m.loose) == 0 {
		return nil
	}
	if m.blobs, err = OpenBlobs(ctx, root); err != nil {
		return err
	}
	defer m.blobs.Close()
	for i := range slices.Backward(commits) {
		if err := m.weigh(&commits[i]); err != nil {
			return err
		}
	}
	for _, c := range m.loose {
		if c.best != nil && !slices.Contains(c.copies, c.best) {
			c.copies = append(c.copies, c.best)
		}
		for _, commit := range c.copies {
			found := c.check(m.trust, c.covered[commit])
			if found.ByContent = len(c.covered[commit]) > 0; !found.ByContent || !commit.supersedes(c) {
				commit.Records = append(commit.Records, found)
			}
		}
	}
	return nil
}

// supersedes reports whether the same key has recorded the candidate's session for this very commit, as after an amend.
func (c *Commit) supersedes(other *candidate) bool {
	return slices.ContainsFunc(c.Records, func(f Found) bool {
		return f.Status == Verified && !f.ByContent && f.Key == other.envelope.Key &&
			f.Record.Runtime == other.record.Runtime && f.Record.Session == other.record.Session
	})
}

func (m *matcher) weigh(commit *Commit) error {
	covered := map[*candidate][]File{}
	for _, change := range commit.Changes {
		found, err := m.search(change)
		if err != nil {
			return err
		}
		for c, lines := range found {
			change.Lines = lines
			covered[c] = append(covered[c], change)
		}
	}
	for c, files := range covered {
		better := c.free && weight(files) > weight(c.covered[c.best])
		if better {
			c.best = commit
		}
		if better || slices.Contains(c.copies, commit) {
			c.covered[commit] = files
		}
	}
	return nil
}

func weight(files []File) (sum int) {
	for _, file := range files {
		sum += 1 + file.Count()
	}
	return sum
}

// search returns the candidates that had a part in the change of one file, each with its lines.
func (m *matcher) search(change File) (map[*candidate][]Range, error) {
	index := m.paths[change.Path]
	if index == nil {
		return nil, nil
	}
	before, err := m.blobs.text(change.Before)
	if err != nil {
		return nil, err
	}
	after, err := m.blobs.text(change.After)
	if err != nil {
		return nil, err
	}
	marks := index.markBlocks(newFilled(change.Path, before), newFilled(change.Path, after))
	found := map[*candidate][]Range{}
	for _, claim := range index.byBlob[change.After] {
		if file := claim.file; file.Before == change.Before || len(file.Lines) == 0 && change.Before != change.After {
			found[claim.candidate] = file.Lines
			delete(marks, claim.candidate)
		} else if len(file.Lines) > 0 {
			marks[claim.candidate] = file.Lines
		}
	}
	if len(marks) > 0 {
		maps.Copy(found, onlyAdded(marks, Trace(before, after)))
	}
	return found, nil
}

// markBlocks returns where each candidate's blocks lie in a file that did not hold them before.
func (p *pathIndex) markBlocks(before, after filled) map[*candidate][]Range {
	marks := map[*candidate][]Range{}
	for size := range p.sizes {
		after.newWindows(before, size, func(digest string, from int) {
			for _, claim := range p.byDigest[digest] {
				lines := marks[claim.candidate]
				if own := claim.block.Own; own != (Range{}) && claim.block.Size == size {
					lines = append(lines, Range{after.index[from+own[0]-1] + 1, after.index[from+own[1]-1] + 1})
				}
				marks[claim.candidate] = lines
			}
		})
	}
	return marks
}

// onlyAdded narrows each candidate's lines to those that the commit adds. One that had lines and keeps none is left out.
func onlyAdded(marks map[*candidate][]Range, sources []int) map[*candidate][]Range {
	for c, ranges := range marks {
		added := make([]bool, len(sources))
		for _, r := range ranges {
			for line := r[0]; line <= min(r[1], len(sources)); line++ {
				added[line-1] = sources[line-1] == New
			}
		}
		if marks[c] = Ranges(added); len(ranges) > 0 && len(marks[c]) == 0 {
			delete(marks, c)
		}
	}
	return marks
}
