//go:build unix

package wire

import (
	"bytes"
	"hash/fnv"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/universal-agent-harness/uah/internal/paths"
)

// Address returns the socket of a worktree's server. Its name also covers the build
// of uah and all that a server inherits, so no hook is answered in another's surroundings.
func Address(uah, root string, env []string) (string, error) {
	hook := Request{Env: env}
	dir, err := paths.UserStateOf(hook.Getenv("XDG_STATE_HOME"), hook.Getenv("HOME"), paths.Servers)
	if err != nil {
		return "", err
	}
	build, err := os.Stat(uah)
	if err != nil {
		return "", err
	}
	identity := []byte(version + "\x00" + root)
	for _, n := range []int64{int64(build.Sys().(*syscall.Stat_t).Ino), build.Size(), build.ModTime().UnixNano()} {
		identity = strconv.AppendInt(append(identity, 0), n, 36)
	}
	name := sum(appendLimits(identity))
	for _, variable := range env {
		if isInherited(variable) {
			name += sum([]byte(variable)) // in any order
		}
	}
	return filepath.Join(dir, strconv.FormatUint(name, 36)+".sock"), nil
}

// sum need not resist attack: a server checks that each request is for its own worktree.
func sum(data []byte) uint64 {
	hash := fnv.New64a()
	hash.Write(data)
	return hash.Sum64()
}

// guessRoot picks the server to try first, without parsing the payload. A server
// that is wrongly picked names the right one.
func guessRoot(r Request) string {
	var cwd string
	if _, rest, ok := bytes.Cut(r.Payload, []byte(`"cwd"`)); ok {
		_, rest, _ = bytes.Cut(rest, []byte(`"`))
		rest, _, _ = bytes.Cut(rest, []byte(`"`))
		cwd = string(rest)
	}
	project := r.Getenv("CLAUDE_PROJECT_DIR")
	if root := rootOf(cwd); root != "" && (root == project || project == "" || !isLinked(root)) {
		return root
	}
	for _, dir := range []string{project, cwd, r.Dir} {
		if root := rootOf(dir); root != "" {
			return root
		}
	}
	return ""
}

// isLinked is true of a linked worktree and of a submodule, whose calls are usually their project's to judge.
func isLinked(root string) bool {
	info, err := os.Lstat(filepath.Join(root, ".git"))
	return err == nil && !info.IsDir()
}

func rootOf(dir string) string {
	if !filepath.IsAbs(dir) {
		return ""
	}
	dir, err := filepath.EvalSymlinks(dir)
	for ; err == nil; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == "/" {
			break
		}
	}
	return ""
}
