package plan

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// settleTime is longer than the step of any file system's clock. A change within it may leave no trace in a time.
const settleTime = 2 * time.Second

// maxListings bounds the memory of a resident server.
const maxListings = 2000

// A listing is a folder outside the worktree, as it was last read.
type listing struct {
	info    os.FileInfo
	entries []os.DirEntry

	secretsOnce sync.Once
	secrets     []string
}

var listings = struct {
	sync.Mutex
	byFolder map[string]*listing
}{byFolder: map[string]*listing{}}

// listingOf reads a folder, unless it is as it was. One that cannot be read is empty.
func listingOf(dir string) *listing {
	info, err := os.Stat(dir)
	if err != nil || !info.IsDir() {
		return &listing{}
	}
	listings.Lock()
	defer listings.Unlock()
	if kept := listings.byFolder[dir]; kept != nil && unchanged(kept.info, info) {
		return kept
	}
	entries, _ := os.ReadDir(dir)
	fresh := &listing{info: info, entries: entries}
	if len(listings.byFolder) >= maxListings {
		clear(listings.byFolder)
	}
	if settled(info) {
		listings.byFolder[dir] = fresh
	}
	return fresh
}

func settled(info os.FileInfo) bool { return time.Since(info.ModTime()) > settleTime }

func unchanged(was, is os.FileInfo) bool {
	if was == nil || is == nil {
		return was == nil && is == nil
	}
	return os.SameFile(was, is) && was.ModTime().Equal(is.ModTime()) && was.Size() == is.Size()
}

func (l *listing) holds(name string) bool {
	_, found := slices.BinarySearchFunc(l.entries, name, func(e os.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
	return found
}

// listed returns the paths of a folder's entries that pass a test.
func listed(dir string, wanted func(os.DirEntry) bool) (found []string) {
	for _, entry := range listingOf(dir).entries {
		if wanted(entry) {
			found = append(found, filepath.Join(dir, entry.Name()))
		}
	}
	return found
}
