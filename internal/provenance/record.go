// Package provenance reads and writes the signed records that say which lines of a commit a session wrote.
//
// docs/provenance.md describes the format, and how a record finds its commit again.
package provenance

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	// Ref holds a note for each recorded commit, with one record a line.
	Ref = "refs/notes/uah"

	formatVersion = 1
	// signedPrefix keeps a record's signature from standing for anything else that the key signs.
	signedPrefix = "uah record 1\n"
	// maxNoteBytes and maxLine bound what a stranger's note can make a reader do.
	maxNoteBytes = 16 << 20
	maxLine      = 1 << 26
)

// Record is what one session contributed to one commit.
type Record struct {
	// Commit is the one that it was made for. A rebase or a squash gives the same work another.
	Commit  string    `json:"commit"`
	Time    time.Time `json:"time"`
	Runtime string    `json:"runtime"`
	Model   string    `json:"model,omitempty"`
	Session string    `json:"session"`
	// Tier is the weakest under which one of the session's commands ran: none, runtime, basic or full.
	// With no command, it is "none" and Commands is 0.
	Tier     string `json:"tier"`
	Commands int    `json:"commands"`
	Refused  int    `json:"refused"`
	Approved int    `json:"approved"`
	// Gates is the verdict of the last check of that commit's tree, or "unchecked".
	Gates   string `json:"gates"`
	Tree    string `json:"tree"`
	Journal Head   `json:"journal"`
	Files   []File `json:"files"`
}

// Head is where the journal's chain ended.
type Head struct {
	Seq  int64  `json:"seq"`
	Hash string `json:"hash"`
}

// File is a session's part in the change of one file.
type File struct {
	Path string `json:"path"`
	// Before and After are the file's blobs in the commit's first parent and in the commit. No file has no blob.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Lines are those of After that the session wrote. There are none if it only removed or reformatted, or if the file is not text.
	Lines []Range `json:"lines,omitempty"`
	// Blocks find those lines again in another version of the file.
	Blocks []Block `json:"blocks,omitempty"`
}

// Range is a first and a last line, counted from 1.
type Range [2]int

// Status says whether a record counts.
type Status string

// The statuses. Only a verified record counts for anything.
const (
	Verified Status = "verified"
	// Altered is a record that names a trusted key, and is not what that key signed.
	Altered Status = "altered"
	// Forged is a line that is no signed record, or a record that was copied to a commit that it does not describe.
	Forged Status = "forged"
	// Untrusted is a record whose key is not trusted, or was not at that time.
	Untrusted Status = "untrusted"
	// Newer is a record in a format that this uah does not know.
	Newer Status = "newer"
)

// Trust checks a signature by the key with that fingerprint, made at that time. It returns an error
// only for a trusted key whose signature does not match. A nil Trust trusts nobody.
type Trust func(key string, at time.Time, message, signature []byte) (owner string, trusted bool, err error)

// envelope is one line of a note.
type envelope struct {
	Version   int             `json:"version"`
	Record    json.RawMessage `json:"record"`
	Key       string          `json:"key"`
	Signature []byte          `json:"signature"`
}

// Seal returns the record as a line of a note, signed by the key with that fingerprint.
func Seal(record Record, key string, sign func(message []byte) ([]byte, error)) ([]byte, error) {
	text, err := json.Marshal(record)
	if err != nil {
		return nil, err
	}
	signature, err := sign(append([]byte(signedPrefix), text...))
	if err != nil {
		return nil, err
	}
	return json.Marshal(envelope{formatVersion, text, key, signature})
}

var errNewer = errors.New("upgrade uah")

// sealed is a line of a note that has been parsed, and is anybody's word until it is checked.
type sealed struct {
	line     []byte
	envelope envelope
	record   Record
	// fault is why the line is no record.
	fault error
}

func parse(line []byte) *sealed {
	s := &sealed{line: line}
	err := json.Unmarshal(line, &s.envelope)
	switch {
	case s.envelope.Version > formatVersion:
		s.fault = fmt.Errorf("it has format version %d, and this uah knows version %d: %w", s.envelope.Version, formatVersion, errNewer)
	case err != nil || s.envelope.Version != formatVersion || json.Unmarshal(s.envelope.Record, &s.record) != nil:
		s.fault = errors.New("it is not a record")
	case s.envelope.Key == "" || len(s.envelope.Signature) == 0:
		s.fault = errors.New("it is not signed")
	case s.record.Commit == "" || len(s.record.Files) == 0 || slices.ContainsFunc(s.record.Files, File.malformed):
		s.fault = errors.New("it describes no change that a commit could hold")
	}
	if s.fault != nil {
		s.record = Record{}
	}
	return s
}

func (f File) malformed() bool {
	last := 0
	for _, r := range f.Lines {
		if r[0] <= last || r[1] < r[0] || r[1] > maxLine {
			return true
		}
		last = r[1]
	}
	return f.Path == "" || slices.ContainsFunc(f.Blocks, Block.malformed)
}

// noteLines splits a note. Git's own ways of joining notes leave blank lines, and an editor may leave CRLF.
func noteLines(note []byte) (lines [][]byte) {
	for line := range bytes.Lines(note) {
		if line = bytes.TrimSpace(line); len(line) > 0 {
			lines = append(lines, line)
		}
	}
	return lines
}

// Found is a record that belongs to a commit, or claims to.
type Found struct {
	Status Status `json:"status"`
	// Problem says why it is not verified.
	Problem string `json:"problem,omitempty"`
	// Key is the fingerprint that it names, and Owner that key's in the trust file.
	Key   string `json:"key,omitempty"`
	Owner string `json:"owner,omitempty"`
	// ByContent is true if it was made for another commit, whose work this one holds.
	ByContent bool `json:"by_content,omitempty"`
	// Record is nil unless it is verified. Its Files are those found in this commit, with this commit's line numbers and no blocks.
	Record *Record `json:"record,omitempty"`

	line []byte
	// whole is false if the line names a file of which the commit holds nothing.
	whole bool
}

// check verifies the signature. The files are what the record covers of the commit at hand.
func (s *sealed) check(trust Trust, files []File) Found {
	found := Found{Status: Untrusted, Key: s.envelope.Key, line: s.line}
	if s.fault != nil {
		if found.Status, found.Problem = Forged, s.fault.Error(); errors.Is(s.fault, errNewer) {
			found.Status = Newer
		}
		return found
	}
	var trusted bool
	var err error
	if trust != nil {
		found.Owner, trusted, err = trust(found.Key, s.record.Time, append([]byte(signedPrefix), s.envelope.Record...), s.envelope.Signature)
	}
	switch {
	case err != nil:
		found.Status, found.Problem = Altered, "it names a trusted key, and is not what that key signed"
	case !trusted:
		found.Problem = "its key is not one that you trust for that date"
	case len(files) == 0:
		found.Status, found.Problem = Forged, "it was signed for another commit, and describes nothing in this one"
	default:
		record := s.record
		record.Files = slices.Clone(files)
		for i := range record.Files {
			record.Files[i].Blocks = nil
		}
		found.Status, found.Record, found.whole = Verified, &record, len(files) == len(s.record.Files)
	}
	return found
}

// Count is the number of lines that the session wrote in the file.
func (f File) Count() (lines int) {
	for _, r := range f.Lines {
		lines += r[1] - r[0] + 1
	}
	return lines
}

// Has reports whether the session wrote a line, counted from 1.
func (f File) Has(line int) bool {
	return slices.ContainsFunc(f.Lines, func(r Range) bool { return r[0] <= line && line <= r[1] })
}
