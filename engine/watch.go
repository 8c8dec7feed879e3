package engine

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// settleTime is longer than any file system's tick. A file younger than this can
// change again without its time showing it, so its content is compared too.
const settleTime = 2 * time.Second

// maxRuleFile holds for files that have no lower limit of their own, such as baselines.
const maxRuleFile = 64 << 20

// watchedFiles reads rule files from disk, and can tell whether reading them again
// would give the same. Unlike other file systems it accepts paths that leave its
// root, because a profile may extend one that is kept elsewhere.
type watchedFiles struct {
	root string
	seen map[string]*sighting
}

// sighting is a path as it was when read. info is nil if it did not exist.
type sighting struct {
	info    fs.FileInfo
	settled bool
	content [sha256.Size]byte
}

func (w *watchedFiles) Open(name string) (fs.File, error) {
	path := filepath.FromSlash(name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(w.root, path)
	}
	if w.seen == nil {
		w.seen = map[string]*sighting{}
	}
	// Looking before reading errs towards reading again.
	if w.seen[path] == nil {
		w.seen[path] = sight(path)
	}
	if info := w.seen[path].info; info != nil && !info.IsDir() && !info.Mode().IsRegular() {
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
		if !os.SameFile(info, was.info) || info.Size() != was.info.Size() || !changeTime(info).Equal(changeTime(was.info)) {
			return false
		}
		if !was.settled {
			settled := time.Since(changeTime(info)) > settleTime
			if contentDigest(path, info) != was.content {
				return false
			}
			was.settled = settled
		}
	}
	return true
}

func sight(path string) *sighting {
	info, err := os.Stat(path)
	if err != nil {
		return &sighting{}
	}
	s := &sighting{info: info, settled: time.Since(changeTime(info)) > settleTime}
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
