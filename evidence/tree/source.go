package tree

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// maxRebased is how many commits a change may have become, and still be found by [Repo.Match].
const maxRebased = 100

// Source names the code that evidence is about.
type Source struct {
	// Repository is origin's address without credentials, or else the folder's name.
	Repository string `json:"repository"`
	// Commit is what was checked out, and Base is where the change began. Both are empty before the first commit.
	Commit string `json:"commit"`
	Base   string `json:"base"`
	// Tree is the files as checked, uncommitted ones included, but for the goal and the LeftOut globs.
	Tree    string   `json:"tree"`
	LeftOut []string `json:"left_out,omitempty"`
	// PatchID is git's name for the change from Base to Tree. PatchDigest is like it, but
	// heeds white space, which in Python or YAML is meaning. Both are empty if nothing changed.
	PatchID     string `json:"patch_id"`
	PatchDigest string `json:"patch_digest"`
	Diff        []byte `json:"-"`
}

// Source describes the snapshot as a change from base. With no base, that is where the branch began.
func (s *Snapshot) Source(ctx context.Context, base string) (Source, error) {
	head, err := s.repo.Head(ctx)
	if err != nil {
		return Source{}, err
	}
	if base == "" {
		base = s.repo.branchPoint(ctx, head)
	}
	diff, err := s.Diff(ctx, base)
	if err != nil {
		return Source{}, err
	}
	return s.repo.source(ctx, Source{Commit: head, Base: base, Tree: s.ID, LeftOut: s.leaveOut, Diff: diff})
}

// Source describes a commit as a change from base.
func (r Repo) Source(ctx context.Context, base, commit string, leaveOut ...string) (Source, error) {
	id, err := r.commitID(ctx, commit, leaveOut)
	if err != nil {
		return Source{}, err
	}
	diff, err := r.patch(ctx, base, commit, leaveOut)
	if err != nil {
		return Source{}, err
	}
	return r.source(ctx, Source{Commit: commit, Base: base, Tree: id, LeftOut: leaveOut, Diff: diff})
}

func (r Repo) source(ctx context.Context, s Source) (_ Source, err error) {
	s.Repository, s.PatchDigest = r.Name(ctx), patchDigest(s.Diff)
	s.PatchID, err = r.PatchID(ctx, s.Diff)
	return s, err
}

// branchPoint falls back on head where there is no upstream, or a shallow clone does not reach it.
func (r Repo) branchPoint(ctx context.Context, head string) string {
	if upstream, _ := r.Upstream(ctx); upstream != "" && head != "" {
		if base, err := r.MergeBase(ctx, upstream); err == nil {
			return base
		}
	}
	return head
}

// Name is the origin's host and path or, without an origin, the folder's name.
func (r Repo) Name(ctx context.Context) string {
	remote, _ := r.git().Lookup(ctx, "config", "--get", "remote.origin.url")
	// A remote helper's address may be a command line, and a password with a bare / ? or # in it reads as a host and a path.
	_, afterScheme, _ := strings.Cut(remote, "://")
	end := strings.IndexAny(afterScheme, "/?#")
	if helper, _, found := strings.Cut(remote, "::"); found && !strings.ContainsAny(helper, "[/:") || end >= 0 && strings.Contains(afterScheme[end:], "@") {
		return filepath.Base(r.Root)
	}
	if address, err := url.Parse(remote); err == nil && address.Host != "" {
		return address.Host + strings.TrimSuffix(address.Path, ".git")
	}
	// git's scp-like form, user@host:path. One letter before the colon is a Windows drive.
	host, path, ok := strings.Cut(remote[strings.LastIndexByte(remote, '@')+1:], ":")
	if ok && len(host) > 1 && !strings.Contains(host, "/") && !strings.HasPrefix(path, "//") {
		return host + "/" + strings.TrimSuffix(strings.TrimPrefix(path, "/"), ".git")
	}
	return filepath.Base(r.Root)
}

// Match is how a commit relates to a [Source].
type Match struct {
	Commit string `json:"commit"`
	// Kind is "exact tree", "same patch" or "different".
	Kind string `json:"match"`
	// Onto is the commit that the same patch was applied to.
	Onto string `json:"onto,omitempty"`
}

// Match finds out whether ref holds the source's files, or ends in the same change after a rebase, a squash or a merge.
func (r Repo) Match(ctx context.Context, ref string, source Source) (Match, error) {
	commit, err := r.Resolve(ctx, ref)
	if err != nil {
		return Match{}, err
	}
	if id, err := r.commitID(ctx, commit, source.LeftOut); err != nil || id == source.Tree {
		return Match{Commit: commit, Kind: "exact tree"}, err
	}
	ancestors, err := r.git().Line(ctx, "rev-list", "--first-parent", "--skip=1", "--max-count="+strconv.Itoa(maxRebased), commit)
	if err != nil {
		return Match{}, err
	}
	for onto := range strings.FieldsSeq(ancestors) {
		if source.PatchDigest == "" {
			break
		}
		if diff, err := r.patch(ctx, onto, commit, source.LeftOut); err != nil || patchDigest(diff) == source.PatchDigest {
			return Match{commit, "same patch", onto}, err
		}
		if onto == source.Base {
			break
		}
	}
	return Match{Commit: commit, Kind: "different"}, nil
}

// commitID is the [Snapshot.ID] that a clean checkout of the commit would have.
func (r Repo) commitID(ctx context.Context, commit string, leaveOut []string) (string, error) {
	s, err := r.newSnapshot(leaveOut)
	if err != nil {
		return "", err
	}
	defer s.Close()
	if err := os.Mkdir(filepath.Join(s.scratch, "objects"), 0o700); err != nil {
		return "", err
	}
	if _, err := s.git.Run(ctx, nil, "read-tree", "--no-sparse-checkout", commit); err != nil {
		return "", err
	}
	files, err := index(ctx, s.git)
	if err != nil {
		return "", err
	}
	if err := s.rewrite(ctx, nil, slices.DeleteFunc(files, func(f File) bool { return !s.leavesOut(f.Path) })); err != nil {
		return "", err
	}
	return s.git.Line(ctx, "write-tree", "--missing-ok")
}

func (r Repo) patch(ctx context.Context, from, to string, leaveOut []string) ([]byte, error) {
	from, err := orEmpty(ctx, r.git(), from)
	if err != nil {
		return nil, err
	}
	return r.git().Run(ctx, nil, slices.Concat([]string{"diff-tree", "-r"}, patchArgs(leaveOut, from, to))...)
}

// patchDigest hashes a diff without what a rebase changes: line numbers, and the
// ids of text files. A binary file counts by its ids, since its encoding may vary.
func patchDigest(diff []byte) string {
	if len(diff) == 0 {
		return ""
	}
	sum := sha256.New()
	var index []byte
	binary := false
	for line := range bytes.Lines(diff) {
		switch {
		case bytes.HasPrefix(line, []byte("diff --git ")):
			binary = false
			sum.Write(line)
		case binary:
		case bytes.HasPrefix(line, []byte("index ")):
			index = line
		case string(line) == "GIT binary patch\n":
			binary = true
			sum.Write(index)
		case bytes.HasPrefix(line, []byte("@@ ")):
			sum.Write([]byte("@@\n"))
		default:
			sum.Write(line)
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}
