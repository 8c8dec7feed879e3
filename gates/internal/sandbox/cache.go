package sandbox

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

const (
	// maxCached is how many modules' native code is kept.
	maxCached = 12
	sumFile   = "sum"
	// moduleFile spares each run from unpacking the module and sending it, which take 35 ms for the built-in one.
	moduleFile = "module.wasm"
)

// compileCached never fails on account of the cache. Each module has a folder
// that appears whole, by a rename, and is used only while its checksum holds,
// because wazero runs damaged native code instead of refusing it.
func compileCached(module Code, cache string) (compiled, error) {
	if !usable(cache) {
		wasm, err := module.WASM()
		if err != nil {
			return compiled{}, err
		}
		return compile(wasm, "")
	}
	dir := filepath.Join(cache, module.SHA256)
	if c, ok := fromCache(dir); ok {
		return c, nil
	}
	wasm, err := module.WASM()
	if err != nil {
		return compiled{}, err
	}
	// The lock only spares processes that start together from all compiling, so they can do without it.
	ctx, cancel := context.WithTimeout(context.Background(), MaxCompileTime/4)
	defer cancel()
	lock := flock.New(dir + ".lock")
	if locked, _ := lock.TryLockContext(ctx, 20*time.Millisecond); locked {
		defer lock.Close()
		defer os.Remove(lock.Path())
		if c, ok := fromCache(dir); ok {
			return c, nil
		}
	}
	draft, err := os.MkdirTemp(cache, "draft-")
	if err != nil {
		return compile(wasm, "")
	}
	defer os.RemoveAll(draft)
	c, err := compile(wasm, draft)
	if err != nil {
		return compile(wasm, "")
	}
	if os.WriteFile(filepath.Join(draft, moduleFile), wasm, 0o600) == nil &&
		os.WriteFile(filepath.Join(draft, sumFile), []byte(checksum(draft)), 0o600) == nil && os.RemoveAll(dir) == nil {
		_ = os.Rename(draft, dir) // If another process got there first, its copy is as good.
	}
	prune(cache)
	return c, nil
}

func fromCache(dir string) (compiled, bool) {
	if recorded, err := os.ReadFile(filepath.Join(dir, sumFile)); err != nil || string(recorded) != checksum(dir) {
		return compiled{}, false
	}
	wasm, err := os.ReadFile(filepath.Join(dir, moduleFile))
	if err != nil {
		return compiled{}, false
	}
	_ = os.Chtimes(dir, time.Time{}, time.Now()) // Only the order of pruning depends on it.
	// For another processor, or after an upgrade, wazero adds to the folder. The next run then makes it anew.
	c, err := compile(wasm, dir)
	return c, err == nil
}

// usable refuses a folder that others can write to, because what is in it gets run.
func usable(cache string) bool {
	if cache == "" || os.MkdirAll(cache, 0o700) != nil {
		return false
	}
	info, err := os.Stat(cache)
	return err == nil && private(info)
}

// checksum guards against damage, not forgery.
func checksum(dir string) string {
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	files := os.DirFS(dir)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || name == sumFile {
			return err
		}
		file, err := files.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		fmt.Fprintln(sum, name)
		_, err = io.Copy(sum, file)
		return err
	})
	return fmt.Sprintf("%08x %t\n", sum.Sum32(), err == nil)
}

// prune removes what was used longest ago, abandoned drafts included.
func prune(cache string) {
	entries, _ := os.ReadDir(cache)
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range infos[min(len(infos), maxCached):] {
		os.RemoveAll(filepath.Join(cache, info.Name()))
	}
}
