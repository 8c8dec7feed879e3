package rules

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/filetime"
)

// maxRuleFile holds for files that have no lower limit of their own, such as baselines.
const maxRuleFile = 64 << 20

// watchedFiles reads rule files from disk, and can tell whether reading them again
// would give the same. Unlike other file systems it accepts paths that leave its
// root, because a profile may extend one that is kept elsewhere.
type watchedFiles struct {
	repo tree.Repo
	seen map[string]*fileState
}

// fileState is a path as it was when read. info is nil if it did not exist.
// Until its time has settled, its content is compared too.
type fileState struct {
	info    fs.FileInfo
	settled bool
	content [sha256.Size]byte
}

func (w *watchedFiles) Open(name string) (fs.File, error) {
	file, err := w.openOnDisk(name)
	if errors.Is(err, fs.ErrNotExist) && len(w.offDisk(name)) > 0 {
		return w.committed().Open(name)
	}
	return file, err
}

// watch returns what is at a path, or nil. Looking before reading errs towards reading again.
func (w *watchedFiles) watch(path string) fs.FileInfo {
	if w.seen == nil {
		w.seen = map[string]*fileState{}
	}
	if w.seen[path] == nil {
		w.seen[path] = stateOf(path)
	}
	return w.seen[path].info
}

func (w *watchedFiles) openOnDisk(name string) (fs.File, error) {
	path := filepath.FromSlash(name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(w.repo.Root, path)
	}
	if info := w.watch(path); info != nil && !info.IsDir() && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", name)
	} else if info != nil && info.Size() > maxRuleFile {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB for any file of the rules", name, maxRuleFile>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (w *watchedFiles) unchanged() bool {
	for path, was := range w.seen {
		info, _ := os.Stat(path)
		if info == nil || was.info == nil {
			if info != nil || was.info != nil {
				return false
			}
			continue
		}
		if !os.SameFile(info, was.info) || info.Size() != was.info.Size() || !filetime.Changed(info).Equal(filetime.Changed(was.info)) {
			return false
		}
		if !was.settled {
			settled := time.Since(filetime.Changed(info)) > filetime.Settle
			if contentDigest(path, info) != was.content {
				return false
			}
			was.settled = settled
		}
	}
	return true
}

func stateOf(path string) *fileState {
	info, err := os.Stat(path)
	if err != nil {
		return &fileState{}
	}
	s := &fileState{info: info, settled: time.Since(filetime.Changed(info)) > filetime.Settle}
	if !s.settled {
		s.content = contentDigest(path, info)
	}
	return s
}

// contentDigest ignores errors: the reader meets them too, and then nothing is kept.
func contentDigest(path string, info fs.FileInfo) [sha256.Size]byte {
	var content []byte
	if info.IsDir() {
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			content = append(append(content, entry.Name()...), 0)
		}
	} else if info.Mode().IsRegular() && info.Size() <= maxRuleFile {
		content, _ = os.ReadFile(path)
	}
	return sha256.Sum256(content)
}
