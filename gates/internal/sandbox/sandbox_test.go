package sandbox

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// echo copies up to 32 bytes from standard input to standard output, unless
// there are none: then it loops for ever. In text form:
//
//	(import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
//	(import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
//	(memory (export "memory") 1)
//	(data (i32.const 0) "\10\00\00\00\20")
//	(func (export "_start")
//	  (drop (call $read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 4)))
//	  (loop (br_if 0 (i32.eqz (i32.load (i32.const 4)))))
//	  (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8))))
var echo = slices.Concat(
	[]byte("\x00asm\x01\x00\x00\x00"),
	section(1, "\x02\x60\x04\x7f\x7f\x7f\x7f\x01\x7f\x60\x00\x00"),
	section(2, "\x02\x16wasi_snapshot_preview1\x07fd_read\x00\x00\x16wasi_snapshot_preview1\x08fd_write\x00\x00"),
	section(3, "\x01\x01"),
	section(5, "\x01\x00\x01"),
	section(7, "\x02\x06memory\x02\x00\x06_start\x00\x02"),
	section(10, "\x01\x23\x00"+"\x41\x00\x41\x00\x41\x01\x41\x04\x10\x00\x1a"+
		"\x03\x40\x41\x04\x28\x02\x00\x45\x0d\x00\x0b"+"\x41\x01\x41\x00\x41\x01\x41\x08\x10\x01\x1a\x0b"),
	section(11, "\x01\x00\x41\x00\x0b\x05\x10\x00\x00\x00\x20"),
)

func section(id byte, content string) []byte {
	return append([]byte{id, byte(len(content))}, content...)
}

func code(wasm []byte) func() (Code, error) {
	return func() (Code, error) { return Code{func() ([]byte, error) { return wasm, nil }, "digest"}, nil }
}

func expectEcho(t *testing.T, module *Module) {
	t.Helper()
	if out, err := module.Run(t.Context(), Job{Stdin: []byte("hello"), Timeout: time.Minute}); string(out) != "hello" {
		t.Errorf("got %q, %v", out, err)
	}
}

func runOnce(t *testing.T, cache string) {
	t.Helper()
	module := Load(code(echo), cache)
	defer module.Close()
	expectEcho(t, module)
}

func cachedFiles(t *testing.T, cache string) map[string][]byte {
	files := map[string][]byte{}
	err := filepath.WalkDir(cache, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = os.ReadFile(name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestALoopIsStoppedAndItsNeighboursFinish(t *testing.T) {
	module := Load(code(echo), "")
	defer module.Close()
	stopped := make(chan error)
	go func() {
		_, err := module.Run(t.Context(), Job{Timeout: 100 * time.Millisecond})
		stopped <- err
	}()
	for {
		expectEcho(t, module)
		select {
		case err := <-stopped:
			if err == nil || !strings.Contains(err.Error(), "timed out") {
				t.Errorf("got %v", err)
			}
			expectEcho(t, module)
			return
		default:
		}
	}
}

func TestWhatIsNotAModuleIsAnError(t *testing.T) {
	for _, wasm := range [][]byte{nil, []byte("#!/bin/sh"), echo[:len(echo)-3]} {
		module := Load(code(wasm), t.TempDir())
		if _, err := module.Run(t.Context(), Job{Timeout: time.Minute}); err == nil || !strings.Contains(err.Error(), "not a WASM module") {
			t.Errorf("got %v", err)
		}
		module.Close()
	}
}

func TestTheCacheSurvivesARaceAndHealsAnyDamage(t *testing.T) {
	cache := filepath.Join(t.TempDir(), "cache")
	var racers sync.WaitGroup
	for range 6 {
		racers.Go(func() { runOnce(t, cache) })
	}
	racers.Wait()
	runOnce(t, cache)
	sound := cachedFiles(t, cache)
	if len(sound) != 3 {
		t.Fatalf("the cache holds %d files, not a module, its native code and their sum", len(sound))
	}
	for name, content := range sound {
		damages := [][]byte{nil, content[:len(content)/2]}
		for at := 0; at < len(content); at += max(len(content)/12, 8) {
			flipped := bytes.Clone(content)
			flipped[at] ^= 0x40
			damages = append(damages, flipped)
		}
		for _, damaged := range damages {
			if err := os.WriteFile(name, damaged, 0o600); err != nil {
				t.Fatal(err)
			}
			if runOnce(t, cache); !bytes.Equal(cachedFiles(t, cache)[name], content) {
				t.Fatalf("%s was not healed", name)
			}
		}
	}
}

func TestTheModuleIsReadOnlyIfTheCacheLacksIt(t *testing.T) {
	cache := filepath.Join(t.TempDir(), "cache")
	unreadable := func() (Code, error) {
		return Code{func() ([]byte, error) { return nil, errors.New("it was read") }, "digest"}, nil
	}
	cold := Load(unreadable, cache)
	defer cold.Close()
	if err := cold.Ready(t.Context()); err == nil || err.Error() != "it was read" {
		t.Errorf("got %v", err)
	}
	runOnce(t, cache)
	warm := Load(unreadable, cache)
	defer warm.Close()
	expectEcho(t, warm)
}

func TestACacheWithoutCodeForThisProcessorIsMadeAnew(t *testing.T) {
	cache := filepath.Join(t.TempDir(), "cache")
	runOnce(t, cache)
	sound := cachedFiles(t, cache)
	module, _ := code(echo)()
	dir := filepath.Join(cache, module.SHA256)
	err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, "foreign"), nil, 0o600))
	err = errors.Join(err, os.WriteFile(filepath.Join(dir, moduleFile), echo, 0o600))
	if err = errors.Join(err, os.WriteFile(filepath.Join(dir, sumFile), []byte(checksum(dir)), 0o600)); err != nil {
		t.Fatal(err)
	}
	runOnce(t, cache)
	if runOnce(t, cache); !maps.EqualFunc(cachedFiles(t, cache), sound, bytes.Equal) {
		t.Error("the cache was not made anew")
	}
}

func TestACacheThatCannotBeTrustedOrWrittenIsLeftAlone(t *testing.T) {
	shared := t.TempDir()
	if err := os.Chmod(shared, 0o777); err != nil {
		t.Fatal(err)
	}
	if runOnce(t, shared); len(cachedFiles(t, shared)) > 0 {
		t.Error("native code was kept where others can change it")
	}
	runOnce(t, filepath.Join(os.DevNull, "cache"))
}

// The host checks links before a run. This is the second line, for one that is swapped in later.
func TestALinkCannotLeadOutOfItsFolder(t *testing.T) {
	dir := t.TempDir()
	inside := filepath.Join(dir, "inside")
	for _, err := range []error{
		os.MkdirAll(filepath.Join(inside, "sub"), 0o755),
		os.WriteFile(filepath.Join(dir, "private"), []byte("no"), 0o644),
		os.WriteFile(filepath.Join(inside, "public"), []byte("ok"), 0o644),
		os.Symlink("../public", filepath.Join(inside, "sub", "in")),
		os.Symlink("../../private", filepath.Join(inside, "sub", "out")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	files := newFileSystem([]File{{At: "in", Folder: inside, Name: "sub/in", Size: 2}, {At: "out", Folder: inside, Name: "sub/out", Size: 2}}, nil)
	defer files.close()
	content := make([]byte, 2)
	if _, errno := files.find("in").Read(content); errno != 0 || string(content) != "ok" {
		t.Errorf("got %q, %v", content, errno)
	}
	defer func() {
		if _, ok := recover().(violation); !ok {
			t.Errorf("read %q through a link", content)
		}
	}()
	_, _ = files.find("out").Read(content)
}
