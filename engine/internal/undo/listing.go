package undo

import (
	"bytes"
	"encoding/binary"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// entry is a file or a folder as it was last seen.
type entry struct {
	name      string
	stamp     stamp
	id        string
	uncovered Reason
	marks     marks
	// children are sorted by name. An uncovered folder has none.
	children []entry
}

type marks uint8

const (
	// matchesIgnore is for a name that git's ignore rules match, and tracked for such a name that git tracks all the same.
	matchesIgnore marks = 1 << iota
	tracked
	// recent is for a stamp that cannot be trusted to change with the file.
	recent
	// copied is for content that is in the store, and not left to git.
	copied
	// listed is set, during a scan only, for a name that its folder still lists.
	listed
)

func (e *entry) has(m marks) bool { return e.marks&m != 0 }

func (e *entry) mark(m marks, on bool) {
	if e.marks &^= m; on {
		e.marks |= m
	}
}

func (e *entry) ignored() bool    { return e.has(matchesIgnore) && !e.has(tracked) }
func (e *entry) version() Version { return e.stamp.version(e.id, e.uncovered) }

// each visits everything under the entry, which lies at the path.
func (e *entry) each(at Path, visit func(Path, *entry)) {
	for i := range e.children {
		child := &e.children[i]
		name := at.join(child.name)
		visit(name, child)
		child.each(name, visit)
	}
}

// find returns the entry at a path or the uncovered folder that holds it, or else nil.
func (e *entry) find(name Path) *entry {
	for part := range strings.SplitSeq(string(name), "/") {
		i, found := slices.BinarySearchFunc(e.children, part, func(e entry, name string) int { return strings.Compare(e.name, name) })
		if !found {
			return nil
		}
		if e = &e.children[i]; e.uncovered != "" {
			break
		}
	}
	return e
}

// copiedBytes is the size of the copies that the store holds of what lies under the entry.
func (e *entry) copiedBytes() (size int64) {
	for i := range e.children {
		if child := &e.children[i]; child.has(copied) {
			size += child.stamp.size
		} else {
			size += child.copiedBytes()
		}
	}
	return size
}

// listing is the worktree as the last scan saw it. It is only a cache: without it, the next scan starts afresh.
type listing struct {
	// settings is what decided which files were kept.
	settings string
	head     head
	// index and excludes hold only the stamps of two of git's own files.
	index, excludes entry
	root            entry
}

// A listing is read for each script, so its format is plain binary: JSON alone would take longer than "git status".
const listingHeader = "uah listing 1\n"

// loadListing returns an empty listing if there is none, or none that is whole.
func (s Store) loadListing() *listing {
	data := s.load(listingFile)
	if !bytes.HasPrefix(data, []byte(listingHeader)) {
		return &listing{}
	}
	d := &decoder{data: data, text: string(data), at: len(listingHeader)}
	l := &listing{settings: d.string(), head: head{branch: d.string(), commit: d.string()}}
	for _, e := range []*entry{&l.index, &l.excludes, &l.root} {
		d.entry(e)
	}
	return l
}

func (s Store) saveListing(l *listing) error {
	data := make([]byte, 0, 1<<16)
	if info, err := os.Stat(s.path(listingFile)); err == nil {
		data = slices.Grow(data, int(info.Size())+1<<12)
	}
	data = append(data, listingHeader...)
	data = appendStrings(data, l.settings, l.head.branch, l.head.commit)
	for _, e := range []*entry{&l.index, &l.excludes, &l.root} {
		data = appendEntry(data, e)
	}
	return s.replace(listingFile, data)
}

func appendStrings(data []byte, texts ...string) []byte {
	for _, text := range texts {
		data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
	}
	return data
}

func appendEntry(data []byte, e *entry) []byte {
	data = appendStrings(data, e.name, e.id, string(e.uncovered))
	for _, number := range [...]uint64{
		uint64(e.stamp.size), uint64(e.stamp.modified), uint64(e.stamp.changed), e.stamp.inode,
		uint64(e.stamp.mode), uint64(e.marks), uint64(len(e.children)),
	} {
		data = binary.AppendUvarint(data, number)
	}
	for i := range e.children {
		data = appendEntry(data, &e.children[i])
	}
	return data
}

// decoder reads data whose checksum was right. All its strings are parts of one.
type decoder struct {
	data []byte
	text string
	at   int
}

func (d *decoder) number() uint64 {
	number, size := binary.Uvarint(d.data[d.at:])
	d.at += size
	return number
}

func (d *decoder) string() string {
	size := int(d.number())
	d.at += size
	return d.text[d.at-size : d.at]
}

func (d *decoder) entry(e *entry) {
	e.name, e.id, e.uncovered = d.string(), d.string(), Reason(d.string())
	e.stamp = stamp{int64(d.number()), int64(d.number()), int64(d.number()), d.number(), fs.FileMode(d.number())}
	e.marks = marks(d.number())
	if count := d.number(); count > 0 {
		e.children = make([]entry, count)
	}
	for i := range e.children {
		d.entry(&e.children[i])
	}
}
