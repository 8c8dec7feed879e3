package sandbox

import (
	"bufio"
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/experimental/sysfs"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"
)

const (
	childName     = "uah-sandbox"
	childVariable = "UAH_SANDBOX"
	pageSize      = 64 << 10
)

// The child is the same program as its parent. Taking over here, before main,
// lets any program that imports the gates run plugins, tests included.
func init() {
	if len(os.Args) == 1 && os.Args[0] == childName && os.Getenv(childVariable) != "" {
		serve()
		os.Exit(0)
	}
}

// serve answers the parent until it hangs up.
func serve() {
	// A collection waits for every running module to call the host, so they should be rare.
	debug.SetGCPercent(200)
	stdin := bufio.NewReader(os.Stdin)
	orders, answers := gob.NewDecoder(stdin), gob.NewEncoder(os.Stdout)
	var answering sync.Mutex
	reply := func(number int, stdout []byte, err error) {
		a := answer{Number: number, Stdout: stdout}
		if err != nil {
			a.Error = err.Error()
		}
		answering.Lock()
		defer answering.Unlock()
		_ = answers.Encode(a) // With the parent gone, the next read ends the process.
	}
	var module load
	if orders.Decode(&module) != nil {
		return
	}
	askForModule := func() ([]byte, error) {
		var size int
		if err := errors.Join(answers.Encode(answer{WantsModule: true}), orders.Decode(&size)); err != nil {
			return nil, err
		}
		wasm := make([]byte, size)
		_, err := io.ReadFull(stdin, wasm)
		return wasm, err
	}
	compiled, err := compileCached(Code{askForModule, module.SHA256}, module.Cache)
	if reply(0, nil, err); err != nil {
		return
	}
	// Compiled code is never pre-empted, so this loop needs a processor that no run can hold.
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 2)
	go watchHeap()
	for {
		var next order
		if orders.Decode(&next) != nil {
			return
		}
		go func() {
			stdout, err := compiled.run(next.Job)
			reply(next.Number, stdout, err)
		}()
	}
}

type compiled struct {
	runtime wazero.Runtime
	module  wazero.CompiledModule
}

// compile keeps native code in dir, or finds it there, unless dir is "".
func compile(wasm []byte, dir string) (compiled, error) {
	ctx := context.Background()
	config := wazero.NewRuntimeConfig().WithMemoryLimitPages(MaxMemory / pageSize).WithDebugInfoEnabled(false)
	if dir != "" {
		cache, err := wazero.NewCompilationCacheWithDir(dir)
		if err != nil {
			return compiled{}, err
		}
		config = config.WithCompilationCache(cache)
	}
	c := compiled{runtime: wazero.NewRuntimeWithConfig(ctx, config)}
	watched := experimental.WithFunctionListenerFactory(ctx, experimental.FunctionListenerFactoryFunc(watchPaths))
	if _, err := wasi_snapshot_preview1.Instantiate(watched, c.runtime); err != nil {
		return compiled{}, err
	}
	var err error
	if c.module, err = c.runtime.CompileModule(experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0)), wasm); err != nil {
		return compiled{}, fmt.Errorf("is not a WASM module that can be run: %w", err)
	}
	for _, function := range c.module.ImportedFunctions() {
		if from, name, _ := function.Import(); from != wasi_snapshot_preview1.ModuleName {
			return compiled{}, fmt.Errorf("imports %s.%s, and plugins are given only WASI preview 1", from, name)
		}
	}
	return c, nil
}

// run leaves wazero's defaults in place: no environment, no sockets, and a
// clock and random numbers that are the same every time.
func (c compiled) run(job Job) ([]byte, error) {
	files := newFileSystem(job.Files, job.Parts)
	defer files.close()
	stdout, stderr, memory := &output{}, &head{}, &memory{}
	config := wazero.NewModuleConfig().WithName("").WithArgs("plugin").
		WithStdin(bytes.NewReader(job.Stdin)).WithStdout(stdout).WithStderr(&output{copy: stderr}).
		WithFSConfig(wazero.NewFSConfig().(sysfs.FSConfig).WithSysFSMount(files, "/"))
	ctx := experimental.WithMemoryAllocator(context.Background(), memory)
	instance, err := c.runtime.InstantiateModule(ctx, c.module, config)
	if err == nil {
		return stdout.kept, instance.Close(ctx)
	}
	if broken, ok := errors.AsType[violation](err); ok {
		return nil, broken
	}
	if memory.size > MaxMemory/2 || strings.Contains(stderr.quote(), "out of memory") {
		return nil, fmt.Errorf("ran out of memory (the limit is %s)", size(MaxMemory))
	}
	if exit, ok := errors.AsType[*sys.ExitError](err); ok {
		return nil, fmt.Errorf("exited with status %d%s", exit.ExitCode(), stderr.quote())
	}
	cause, _, _ := strings.Cut(err.Error(), "\n")
	return nil, fmt.Errorf("crashed (%s)%s", strings.TrimPrefix(cause, "module[] function[_start] failed: "), stderr.quote())
}
