package tree

import (
	"bytes"
	"context"
	"crypto/sha1" //nolint:gosec // it is how git names content
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2/maybe"

	"github.com/universal-agent-harness/uah/internal/git"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// Git's index spares it from reading a tracked file again, but it reads an untracked one whole
// into memory every time. So large untracked files are hashed here, a block at a time, and once.

const (
	largeFile = 8 << 20
	// clockTick is the most by which a file's times lag, where they count fractions of a second.
	clockTick = 20 * time.Millisecond
)

// largeHash is what was read from a large file.
type largeHash struct {
	// Stamp is how the file system described it then. It is empty if the file could change and keep that.
	Stamp string `json:"stamp"`
	Blob  string `json:"blob"`
	// HasReturn and HasNUL decide whether git would convert its line ends.
	HasReturn bool `json:"has_return"`
	HasNUL    bool `json:"has_nul"`
}

func (h *largeHash) Write(block []byte) (int, error) {
	h.HasReturn = h.HasReturn || bytes.IndexByte(block, '\r') >= 0
	h.HasNUL = h.HasNUL || bytes.IndexByte(block, 0) >= 0
	return len(block), nil
}

// hashLarge returns the large untracked files that git would store as they are. Whatever is in doubt is left to git.
func (s *Snapshot) hashLarge(ctx context.Context, untracked map[string]bool) (files []File, err error) {
	large := map[string]fs.FileMode{}
	for name := range untracked {
		if info, err := os.Lstat(s.repo.path(name)); err == nil && info.Mode().IsRegular() && info.Size() >= largeFile {
			large[name] = info.Mode()
		}
	}
	if len(large) == 0 {
		return nil, nil
	}
	names := slices.Sorted(maps.Keys(large))
	storing, err := s.readStoring(ctx, names)
	if err != nil {
		return nil, err
	}
	known := s.repo.loadLargeHashes()
	maps.DeleteFunc(known, func(name string, _ largeHash) bool { return !untracked[name] })
	for _, name := range names {
		if storing.filters(name) {
			continue
		}
		hash := known[name]
		if stamp, _ := stampOf(s.repo.path(name)); stamp == "" || stamp != hash.Stamp || len(hash.Blob) != storing.idLength() {
			if hash, err = hashFile(ctx, s.repo.path(name), storing.sha256); err != nil {
				continue // git says what is wrong with it
			}
			known[name] = hash
			s.repo.keepLargeHashes(known) // at once, so that a hook which runs out of time has still got further
		}
		if !storing.convertsLineEnds(name, hash) {
			files = append(files, File{Path: name, Blob: hash.Blob, Mode: storing.mode(large[name])})
		}
	}
	return files, ctx.Err()
}

// hashFile gives a file the id that git would.
func hashFile(ctx context.Context, name string, useSHA256 bool) (hash largeHash, err error) {
	stamp, changed := stampOf(name)
	time.Sleep(min(clockTick-time.Since(changed), clockTick))
	// Some file systems count only whole seconds.
	if changed.Nanosecond() != 0 || time.Since(changed) > 2*time.Second {
		hash.Stamp = stamp
	}
	file, err := os.Open(name)
	if err != nil {
		return hash, err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	info, err := file.Stat()
	if err != nil {
		return hash, err
	}
	sum := sha1.New() //nolint:gosec // as above
	if useSHA256 {
		sum = sha256.New()
	}
	_, _ = fmt.Fprintf(sum, "blob %d\x00", info.Size()) // a hash takes all that it is given
	_, err = io.CopyN(io.MultiWriter(sum, &hash), file, info.Size())
	hash.Blob = hex.EncodeToString(sum.Sum(nil))
	return hash, err
}

// largeHashesFile lies in the user's state, which no confined command can write.
func (r Repo) largeHashesFile() (string, error) {
	return paths.UserState(paths.Worktrees, fmt.Sprintf("%.12x", sha256.Sum256([]byte(r.Root))), paths.LargeFiles)
}

func (r Repo) loadLargeHashes() map[string]largeHash {
	var known map[string]largeHash
	file, _ := r.largeHashesFile()
	text, _ := os.ReadFile(file)
	if json.Unmarshal(text, &known) != nil || known == nil {
		return map[string]largeHash{}
	}
	return known
}

// keepLargeHashes drops its errors, since they only cost time.
func (r Repo) keepLargeHashes(known map[string]largeHash) {
	file, err := r.largeHashesFile()
	if text, _ := json.Marshal(known); err == nil && os.MkdirAll(filepath.Dir(file), 0o700) == nil {
		_ = maybe.WriteFile(file, text, 0o600)
	}
}

// storing is how git is set to store some files.
type storing struct {
	sha256, keepsModes, autoCRLF bool
	// attributes holds, for each file, those that are specified.
	attributes map[string]map[string]string
}

func (s *Snapshot) readStoring(ctx context.Context, names []string) (storing, error) {
	how := storing{attributes: map[string]map[string]string{}}
	var asked []byte
	for _, name := range names {
		asked, how.attributes[name] = fmt.Appendf(asked, "%s\x00", name), map[string]string{}
	}
	out, err := s.git.Run(ctx, asked, "check-attr", "--all", "-z", "--stdin")
	if err != nil {
		return how, err
	}
	for record := range slices.Chunk(git.Records(out), 3) { // name, attribute, value
		how.attributes[record[0]][record[1]] = record[2]
	}
	format, formatErr := s.git.Line(ctx, "rev-parse", "--show-object-format")
	modes, modesErr := s.git.Lookup(ctx, "config", "--bool", "core.fileMode")
	lineEnds, lineEndsErr := s.git.Lookup(ctx, "config", "--type=bool-or-str", "core.autocrlf")
	how.sha256, how.keepsModes = format == "sha256", modes != "false"
	how.autoCRLF = lineEndsErr != nil || lineEnds != "" && lineEnds != "false"
	return how, errors.Join(formatErr, modesErr)
}

func (how storing) idLength() int {
	if how.sha256 {
		return 2 * sha256.Size
	}
	return 2 * sha1.Size
}

func (how storing) mode(mode fs.FileMode) string {
	if how.keepsModes && mode&0o100 != 0 {
		return "100755"
	}
	return "100644"
}

func (how storing) filters(name string) bool {
	return slices.ContainsFunc([]string{"filter", "ident", "working-tree-encoding", "crlf"}, func(attribute string) bool {
		value := how.attributes[name][attribute]
		return value != "" && value != "unset"
	})
}

// convertsLineEnds is true wherever git might.
func (how storing) convertsLineEnds(name string, content largeHash) bool {
	text, eol := how.attributes[name]["text"], how.attributes[name]["eol"]
	switch {
	case !content.HasReturn, text == "unset":
		return false
	case text == "auto":
		return !content.HasNUL
	case text == "" && eol == "":
		return how.autoCRLF && !content.HasNUL
	}
	return true
}
