package tree_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/universal-agent-harness/uah/evidence/tree"
)

const committed = `git init -qb main . && mkdir d && echo a >a && echo b >d/b && git add -A && git commit -qm one`

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	cmd.Env = append(tree.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func repository(t *testing.T, script string) tree.Repo {
	t.Helper()
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "a: b")
	ok(t, os.Mkdir(dir, 0o755))
	shell(t, dir, script)
	repo, err := tree.Find(dir)
	ok(t, err)
	return repo
}

func snapshot(t *testing.T, repo tree.Repo, leaveOut ...string) *tree.Snapshot {
	t.Helper()
	s, err := repo.Snapshot(t.Context(), leaveOut...)
	ok(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSnapshotIsWhatAFreshIndexWouldHold(t *testing.T) {
	for name, script := range map[string]string{
		"empty":            `git init -q .`,
		"unborn":           `git init -q . && echo a >a`,
		"sha256":           `git init -q --object-format=sha256 . && echo a >a`,
		"clean":            committed,
		"edited":           committed + `; echo x >a; rm d/b; echo n >n; echo i >i; echo i >.gitignore; chmod +x n`,
		"assume-unchanged": committed + `; git update-index --assume-unchanged a d/b; echo x >a; rm d/b`,
		"skip-worktree":    committed + `; git update-index --skip-worktree a d/b; echo x >a; rm d/b`,
		"intent to add":    committed + `; echo n >n; git add -N n`,
		"file to folder":   committed + `; rm a; mkdir a; echo x >a/x; rm -r d; echo d >d`,
		"folder to link":   committed + `; mv d e; ln -s e d`,
		"split index":      committed + `; git update-index --split-index; echo x >a`,
		"odd names":        committed + `; echo 1 >'-x'; echo 2 >'a*"b'; echo 3 >"$(printf 'n\nl\t.')"; echo 4 >':é'`,
		"many new files":   committed + `; echo x >a; rm -r d; ln -s a d; mkdir n; for i in $(seq 600); do echo $((i%3)) >n/$i; done; chmod +x n/7`,
		"nested":           committed + `; mkdir s; cd s; ` + committed,
		"conflict": committed + `; git checkout -qb o; echo o >a; git commit -qam o; git checkout -q main; echo m >a
			git commit -qam m; git merge -q o >/dev/null || true`,
	} {
		t.Run(name, func(t *testing.T) {
			repo := repository(t, script)
			const state = `find .git -type f -exec cksum {} + | sort`
			before := shell(t, repo.Root, state)
			s := snapshot(t, repo)
			if shell(t, repo.Root, state) != before {
				t.Error("the snapshot wrote to .git")
			}
			if want := shell(t, repo.Root, `rm -f .git/index; git add -A; git write-tree`); s.ID != want {
				t.Errorf("got %s with %v, want %s", s.ID, s.Files, want)
			}
			if want := strings.Count(shell(t, repo.Root, `git ls-files -z`), "\x00"); len(s.Files) != want {
				t.Errorf("got %v, want %d files", s.Files, want)
			}
		})
	}
}

func TestSparseCheckoutDeletesNothing(t *testing.T) {
	repo := repository(t, committed+`; git sparse-checkout set --sparse-index other; test ! -e d`)
	if clean, err := snapshot(t, repo).Clean(t.Context()); !clean {
		t.Error("not clean:", err)
	}
}

func TestChangesAndDiffLeaveOutGoalStateAndReports(t *testing.T) {
	repo := repository(t, committed+`; echo r >r.xml; git add r.xml; git commit -qm r; mkdir .uah .agentic-cycle
		echo g >.uah/goal.cue; echo j >.agentic-cycle/j; echo new >r.xml; echo s >s.xml; echo x >a; rm d/b; printf '\0n' >n
		git config core.fsmonitor 'touch ran'; git config diff.external 'touch ran'`)
	s := snapshot(t, repo, "*.xml")
	changes, err := s.Changes(t.Context(), "HEAD")
	ok(t, err)
	if want := []tree.Change{{Path: "a", Kind: "modified"}, {Path: "d/b", Kind: "deleted"}, {Path: "n", Kind: "added"}}; !slices.Equal(changes, want) {
		t.Errorf("got %v, want %v", changes, want)
	}
	diff, err := s.Diff(t.Context(), "HEAD")
	ok(t, err)
	if id, err := repo.PatchID(t.Context(), diff); len(id) != 40 {
		t.Errorf("patch id %q, %v", id, err)
	}
	patch := filepath.Join(t.TempDir(), "patch")
	ok(t, os.WriteFile(patch, diff, 0o644))
	got := shell(t, repo.Root, `test ! -e ran; git config --unset core.fsmonitor; git apply --cached `+patch+`; git rm -q --cached r.xml; git write-tree`)
	if got != s.ID {
		t.Errorf("the patch gives %s, want %s", got, s.ID)
	}
}

func TestFind(t *testing.T) {
	repo := repository(t, committed+`; git worktree add -q ../linked; ln -s linked/d ../link`)
	parent := filepath.Dir(repo.Root)
	linked, err := tree.Find(filepath.Join(parent, "link"))
	ok(t, err)
	if linked.Root != filepath.Join(parent, "linked") || linked.CommonDir != repo.GitDir || linked.Branch() != "linked" {
		t.Errorf("got %+v on %q", linked, linked.Branch())
	}
	if snapshot(t, linked).ID != snapshot(t, repo).ID {
		t.Error("equal worktrees have different ids")
	}
	if _, err := tree.Find(parent); !errors.Is(err, tree.ErrNoRepository) {
		t.Errorf("outside a repository: %v", err)
	}
}

func TestStagedAndHistory(t *testing.T) {
	repo := repository(t, committed+`; git checkout -qb w; echo gone >g; git add g; git commit -qm g; git rm -q g; git commit -qm r
		git checkout -q main; echo m >m; git add m; git commit -qm m; git checkout -q w; git merge -q --no-commit main
		echo merged >a; git commit -qam merge; echo staged >s; git add s; echo later >s`)
	history, err := repo.History(t.Context(), "main")
	ok(t, err)
	staged, err := repo.Staged(t.Context())
	ok(t, err)
	var got string
	ok(t, repo.ReadBlobs(t.Context(), append(history, staged...), func(file tree.File, _ int64, content io.Reader) error {
		data, err := io.ReadAll(content)
		got += file.Path + "=" + string(data)
		return err
	}))
	if got != "g=gone\na=merged\ns=staged\n" || history[1].Commit != shell(t, repo.Root, "git rev-parse HEAD") {
		t.Errorf("got %q from %v", got, history)
	}
}

func TestShallowCloneSaysHowToFetch(t *testing.T) {
	repo := repository(t, committed+`; git commit -qm two --allow-empty; git clone -q --depth 1 "file://$PWD" ../shallow`)
	shallow, err := tree.Find(filepath.Join(repo.Root, "../shallow"))
	ok(t, err)
	if _, err := shallow.MergeBase(t.Context(), "HEAD~1"); err == nil || !strings.Contains(err.Error(), "git fetch --unshallow") {
		t.Errorf("got %v", err)
	}
}

func TestCommitFS(t *testing.T) {
	repo := repository(t, committed+`; ln -s d in; ln -s ../x out; git add -A; git commit -qm links; echo x >d/b`)
	ok(t, fstest.TestFS(repo.FS(t.Context(), "HEAD~1"), "a", "d/b"))
	files := repo.FS(t.Context(), "HEAD")
	if content, err := fs.ReadFile(files, "in/b"); string(content) != "b\n" {
		t.Errorf("through a link: %q, %v", content, err)
	}
	if _, err := fs.ReadFile(files, "out"); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a link out must be an error, not an absence: %v", err)
	}
}
