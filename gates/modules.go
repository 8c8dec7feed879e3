package gates

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/gates/internal/sandbox"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/plugins"
)

// modules loads each WASM module of a check once.
type modules struct {
	files fs.FS
	cache string

	mu     sync.Mutex
	loaded map[[2]string]*sandbox.Module
}

// newModules keeps away from the cache when signing, because whatever can write there can run code here.
func newModules(files fs.FS, signing bool) *modules {
	m := &modules{files: files, loaded: map[[2]string]*sandbox.Module{}}
	if dir, err := paths.UserCache(); err == nil && !signing {
		m.cache = filepath.Join(dir, paths.Plugins)
		// CI systems keep caches inside the checkout. If this fails, the cache cannot be written either.
		if ignore := filepath.Join(dir, ".gitignore"); !exists(ignore) && os.MkdirAll(m.cache, 0o700) == nil {
			_ = os.WriteFile(ignore, []byte("*\n"), 0o600)
		}
	}
	return m
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func builtin(plugin string) bool { return !strings.HasSuffix(plugin, ".wasm") }

// get starts loading a gate's module, unless that has begun.
func (m *modules) get(gate cue.Gate) *sandbox.Module {
	key := [2]string{gate.Plugin, gate.SHA256}
	if builtin(gate.Plugin) {
		key[0] = ""
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.loaded[key] == nil {
		m.loaded[key] = sandbox.Load(func() (sandbox.Code, error) { return m.verified(gate) }, m.cache)
	}
	return m.loaded[key]
}

func (m *modules) verified(gate cue.Gate) (sandbox.Code, error) {
	code, err := m.code(gate)
	if err != nil {
		return sandbox.Code{}, gateErrorf("plugin-missing", "%v", err)
	}
	if gate.SHA256 != "" && !strings.EqualFold(gate.SHA256, code.SHA256) {
		return sandbox.Code{}, gateErrorf("plugin-changed",
			"%s has sha256 %s, but the profile pins %s; review the new plugin before you update the pin", gate.Plugin, code.SHA256, gate.SHA256)
	}
	return code, nil
}

func (m *modules) code(gate cue.Gate) (sandbox.Code, error) {
	if builtin(gate.Plugin) {
		return sandbox.Code{WASM: plugins.Module, SHA256: plugins.Digest(own.Key{})}, nil
	}
	wasm, err := m.read(gate)
	return sandbox.Code{WASM: func() ([]byte, error) { return wasm, nil }, SHA256: fmt.Sprintf("%x", sha256.Sum256(wasm))}, err
}

func (m *modules) read(gate cue.Gate) ([]byte, error) {
	plugin := gate.Plugin
	if wasm, found := carried(gate.SHA256); found {
		return wasm, nil
	}
	file, err := m.files.Open(plugin)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no plugin at %s", plugin)
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, sandbox.MaxModule+1))
}

// carried returns the module with this digest, if a policy bundle has brought it.
func carried(digest string) (wasm []byte, found bool) {
	file, err := paths.CarriedPlugin(digest)
	if digest == "" || err != nil {
		return nil, false
	}
	wasm, err = os.ReadFile(file)
	return wasm, err == nil
}

func (m *modules) close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, loaded := range m.loaded {
		loaded.Close()
	}
}
