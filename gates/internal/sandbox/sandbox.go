// Package sandbox runs WASI commands that can read the files they are given and do nothing else.
//
// Modules run in a child process, because a time limit enforced inside wazero
// makes hot loops ten times slower, while a process can simply be killed. One
// child serves all runs of a module, since loading it costs more than most runs.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"
)

// The limits of one run, and of its module.
const (
	MaxMemory = 1 << 30
	MaxOutput = 64 << 20
	MaxModule = 64 << 20
	// MaxCompileTime is apart from a run's own time limit.
	MaxCompileTime = 2 * time.Minute
)

// Job is one run of a module.
type Job struct {
	Stdin []byte
	Files []File
	// Parts are the content, end to end, of the file that is Joined.
	Parts   []File
	Timeout time.Duration
}

// File is all that a run knows of a file on the host.
type File struct {
	// At is where the module opens it.
	At string
	// Name is its path under Folder, which no ".." or symbolic link may leave.
	Folder, Name string
	// The module sees the Size bytes that start at Offset.
	Offset, Size int64
	// Joined is set, in place of Folder and Name, for the file that is made of the job's parts.
	Joined bool
}

// Code is a module's digest in hexadecimal, and a way to its bytes.
type Code struct {
	// WASM is not called if the cache has the module.
	WASM   func() ([]byte, error)
	SHA256 string
}

// Module is a WASI command, ready to be run from several goroutines.
type Module struct {
	code  func() (Code, error)
	cache string
	slots chan struct{}

	mu      sync.Mutex
	process *process
}

// Load starts compiling a module in the background, and calls read while the child starts.
// The module and its native code are kept under cache for next time, unless that is "" or cannot be used.
func Load(read func() (Code, error), cache string) *Module {
	m := &Module{code: sync.OnceValues(read), cache: cache, slots: make(chan struct{}, runtime.GOMAXPROCS(0)+1)}
	m.process = start(m.code, cache)
	return m
}

// Code returns what read did.
func (m *Module) Code() (Code, error) { return m.code() }

// Ready waits until the module has compiled.
func (m *Module) Ready(ctx context.Context) error { return m.live().ready(ctx) }

// Run returns what the module printed. It is an error for the module to pass a
// limit, reach for anything that it was not given, trap, or exit with a status other than 0.
func (m *Module) Run(ctx context.Context, job Job) ([]byte, error) {
	select {
	case m.slots <- struct{}{}:
		defer func() { <-m.slots }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	for {
		out, err := m.live().run(ctx, job)
		// A run has no effects, so one that died with its neighbour can just start again.
		if !errors.Is(err, errNeighbour) {
			return out, err
		}
	}
}

// Close ends the module's process.
func (m *Module) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.process.stop(errors.New("the sandbox was closed"))
	<-m.process.ended
}

func (m *Module) live() *process {
	m.mu.Lock()
	defer m.mu.Unlock()
	if errors.Is(context.Cause(m.process.alive), errNeighbour) {
		m.process = start(m.code, m.cache)
	}
	return m.process
}

func size(bytes int) string { return fmt.Sprintf("%d MiB", bytes>>20) }
