package undo

import (
	"encoding/base64"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"
)

// Kind is what lies at a path.
type Kind string

// The kinds of [Version]. The zero value means that nothing is there.
const (
	Absent Kind = ""
	File   Kind = "file"
	Link   Kind = "link"
	Folder Kind = "folder"
	// Value is an entry of git's index, or what a ref points at.
	Value Kind = "value"
)

// Reason says why undo does not hold a file. It completes "it is ...".
type Reason string

// The reasons.
const (
	Ignored    Reason = "ignored by git"
	Secret     Reason = "a secret file"
	Hidden     Reason = "under confine.hide"
	TooLarge   Reason = "larger than undo.max_file_mb"
	NoRoom     Reason = "past undo.max_size_mb"
	Nested     Reason = "another repository"
	Special    Reason = "not a file, a link or a folder"
	Unreadable Reason = "unreadable"
	// Unread is what a scan had no time for. The next one goes on with it.
	Unread Reason = "not read yet"
	// Moved is for the place to which an uncovered file was moved.
	Moved Reason = "the only copy of a file that undo does not cover"
)

// Version is what lies at a path at one moment. Two versions are the same if they are equal.
type Version struct {
	Kind Kind        `json:"kind,omitempty"`
	Mode fs.FileMode `json:"mode,omitempty"`
	// ID is the git blob id of a file's bytes or of a link's target. For an uncovered file
	// it is only a size and a time, and for a [Value] it is the value.
	ID        string `json:"id,omitempty"`
	Uncovered Reason `json:"uncovered,omitempty"`
}

// hasContent reports whether the version's ID names an object.
func (v Version) hasContent() bool { return (v.Kind == File || v.Kind == Link) && v.Uncovered == "" }

func value(text string) Version {
	if text == "" {
		return Version{}
	}
	return Version{Kind: Value, ID: text}
}

// Area is the part of a checkout that a change is in.
type Area string

// The areas. The paths of [Refs] are "HEAD" and full names of branches.
const (
	Files Area = ""
	Index Area = "index"
	Refs  Area = "ref"
)

// Path is relative to the worktree's root, with forward slashes.
type Path string

// MarshalText keeps a name that is not UTF-8, which JSON would mangle. No other path starts with a slash.
func (p Path) MarshalText() ([]byte, error) {
	if utf8.ValidString(string(p)) {
		return []byte(p), nil
	}
	return base64.StdEncoding.AppendEncode([]byte("/"), []byte(p)), nil
}

// UnmarshalText reads what MarshalText wrote.
func (p *Path) UnmarshalText(text []byte) (err error) {
	if len(text) > 0 && text[0] == '/' {
		text, err = base64.StdEncoding.AppendDecode(nil, text[1:])
	}
	*p = Path(text)
	return err
}

// within reports whether the path is one of the others, or lies under one.
func (p Path) within(others ...Path) bool {
	return slices.ContainsFunc(others, func(other Path) bool {
		rest, ok := strings.CutPrefix(string(p), string(other))
		return other == "." || ok && (rest == "" || rest[0] == '/')
	})
}

// folders lists the folders that lead to the path, outermost first.
func (p Path) folders() []Path {
	var folders []Path
	for i := range len(p) {
		if p[i] == '/' {
			folders = append(folders, p[:i])
		}
	}
	return folders
}

func (p Path) join(name string) Path {
	if p == "" {
		return Path(name)
	}
	return p + "/" + Path(name)
}

// Place is a file, an entry of the index, or a ref.
type Place struct {
	Area Area `json:"area,omitempty"`
	Path Path `json:"path"`
}

// Change is what became of one place during one call.
type Change struct {
	Place
	Before Version `json:"before,omitzero"`
	After  Version `json:"after,omitzero"`

	// at is when the change was made, in Unix nanoseconds, as far as a scan can tell.
	at int64
}

// covered reports whether the change can be undone.
func (c Change) covered() bool {
	return c.Before.Uncovered == "" && (c.After.Uncovered == "" || c.Before.Kind != Absent)
}
