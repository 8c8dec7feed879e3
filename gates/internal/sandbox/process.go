package sandbox

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	osprocess "github.com/universal-agent-harness/uah/internal/process"
)

// The parent sends one load, then any number of orders. The child answers each, in any order, and
// the load as number 0. Before that it may ask for the module, and gets its size and then its bytes.
// They go as they are, since gob would take 20 ms to copy them.
type (
	load struct {
		SHA256, Cache string
	}
	order struct {
		Number int
		Job    Job
	}
	answer struct {
		Number int
		Stdout []byte
		Error  string
		// WantsModule is set, alone, by a child that has not found the module in the cache.
		WantsModule bool
	}
)

// errNeighbour is why the other runs in a process end when one of them has to be killed.
var errNeighbour = errors.New("another run in the same process was stopped")

// process is the parent's end of a child.
type process struct {
	alive context.Context
	// stop kills the child, for the reason that its runs will give.
	stop          context.CancelCauseFunc
	loaded, ended chan struct{}

	sending sync.Mutex
	orders  *gob.Encoder
	sent    int
	// waiting holds a channel for each unanswered order's number.
	waiting sync.Map
}

func start(code func() (Code, error), cache string) *process {
	p := &process{loaded: make(chan struct{}), ended: make(chan struct{})}
	p.alive, p.stop = context.WithCancelCause(context.Background())
	go func() {
		defer close(p.ended)
		p.stop(p.attend(code, cache))
	}()
	return p
}

// attend runs the child and hands out its answers until it ends.
func (p *process) attend(code func() (Code, error), cache string) error {
	self, err := executable()
	if err != nil {
		return fmt.Errorf("start the sandbox: %w", err)
	}
	cmd := exec.CommandContext(p.alive, self)
	cmd.Args = []string{childName}
	cmd.Env = []string{childVariable + "=1"}
	cmd.SysProcAttr = osprocess.EndWithParent() // for a child too busy in a module's loop to notice its input closing
	stderr := &head{}
	cmd.Stderr = stderr
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return fmt.Errorf("start the sandbox: %w", err)
	}
	p.orders = gob.NewEncoder(stdin)
	if module, err := code(); err != nil {
		p.stop(err)
	} else if p.orders.Encode(load{module.SHA256, cache}) == nil {
		p.receive(stdout, func() { p.sendModule(module, stdin) })
	}
	stdin.Close()
	return fmt.Errorf("ended its sandbox (%w)%s", errors.Join(cmd.Wait()), stderr.quote())
}

func (p *process) sendModule(module Code, stdin io.Writer) {
	wasm, err := module.WASM()
	switch {
	case err != nil:
		p.stop(err)
	case len(wasm) > MaxModule:
		p.stop(fmt.Errorf("is larger than the limit of %s", size(MaxModule)))
	case p.orders.Encode(len(wasm)) == nil:
		_, _ = stdin.Write(wasm) // It fails only if the child is gone.
	}
}

func (p *process) receive(stdout io.Reader, sendModule func()) {
	compiling := time.AfterFunc(MaxCompileTime, func() {
		p.stop(fmt.Errorf("the module took more than %s to compile", MaxCompileTime))
	})
	defer compiling.Stop()
	for answers := gob.NewDecoder(stdout); ; {
		var got answer
		if answers.Decode(&got) != nil {
			return
		}
		switch reply, awaited := p.waiting.LoadAndDelete(got.Number); {
		case awaited:
			reply.(chan answer) <- got
		case got.WantsModule:
			sendModule()
		case got.Error != "":
			p.stop(errors.New(got.Error))
		default:
			compiling.Stop()
			close(p.loaded)
		}
	}
}

func (p *process) ready(ctx context.Context) error {
	select {
	case <-p.loaded:
		return nil
	case <-p.alive.Done():
		return context.Cause(p.alive)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (p *process) run(ctx context.Context, job Job) ([]byte, error) {
	if err := p.ready(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, job.Timeout, fmt.Errorf("timed out after %s and was stopped", job.Timeout))
	defer cancel()
	reply := make(chan answer, 1)
	go p.send(job, reply)
	select {
	case got := <-reply:
		if got.Error != "" {
			return nil, errors.New(got.Error)
		}
		return got.Stdout, nil
	case <-p.alive.Done():
		return nil, context.Cause(p.alive)
	case <-ctx.Done():
		p.stop(errNeighbour)
		return nil, context.Cause(ctx)
	}
}

func (p *process) send(job Job, reply chan answer) {
	p.sending.Lock()
	defer p.sending.Unlock()
	p.sent++
	p.waiting.Store(p.sent, reply)
	_ = p.orders.Encode(order{p.sent, job}) // It fails only if the child is gone, which attend reports.
}

// executable prefers the running image, which stays the same when uah is upgraded during a run.
func executable() (string, error) {
	const running = "/proc/self/exe"
	if _, err := os.Stat(running); err == nil {
		return running, nil
	}
	return os.Executable()
}
