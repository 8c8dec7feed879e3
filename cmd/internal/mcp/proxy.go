package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/policies"
)

const (
	// maxLine is the size of the longest message, either way.
	maxLine = 64 << 20
	// grace is how long a server gets to end by itself once it is told to.
	grace = 3 * time.Second
)

// Proxy stands between a client and a server. It relays lines, and never
// encodes again what it lets through, so it needs to know no version of the protocol.
type Proxy struct {
	Session
	// Name is the server's in policies and pins. It never comes from the server, which could rename itself.
	Name string
	// Former, if set, is the name that release 1 gave it.
	Former  string
	Command []string
	// In and Out lead to the client. Log takes the server's standard error, and the proxy's own remarks.
	In  io.Reader
	Out io.Writer
	Log *term.Stream

	writing sync.Mutex
	// running holds each [engine.Call] that awaits its result, by its [idKey].
	running sync.Map
	news    toolNews
	// bases are the folders that the server may take a relative path from.
	bases []string
}

// Run starts the server and relays until it ends.
func (p *Proxy) Run(parent context.Context) error {
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	server := exec.CommandContext(ctx, p.Command[0], p.Command[1:]...)
	server.Stderr, server.WaitDelay = p.Log.Writer, grace
	server.Cancel = func() error { return server.Process.Signal(syscall.SIGTERM) }
	toServer, inErr := server.StdinPipe()
	fromServer, outErr := server.StdoutPipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return fmt.Errorf("start the MCP server: %w", err)
	}
	// The server's own children may keep the pipe open.
	context.AfterFunc(ctx, func() { fromServer.Close() })
	policies.Warm("tool")
	p.addBases(p.Dir)
	p.addBases(p.Command[1:]...)
	go func() {
		defer toServer.Close()
		if err := eachLine(p.In, func(line []byte) error { return p.fromClient(ctx, line, toServer) }); err != nil {
			stop(fmt.Errorf("relay the client's message: %w", err))
		}
	}()
	if err := eachLine(fromServer, func(line []byte) error { return p.fromServer(ctx, line) }); err != nil {
		stop(fmt.Errorf("relay the server's message: %w", err))
	}
	err := server.Wait()
	switch {
	case parent.Err() != nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return fmt.Errorf("the MCP server %s ended: %w", p.Name, err)
	}
	return nil
}

// eachLine passes on each line with its ending.
func eachLine(r io.Reader, handle func([]byte) error) error {
	reader := bufio.NewReaderSize(r, 64<<10)
	var line []byte
	for {
		part, err := reader.ReadSlice('\n')
		line = append(line, part...)
		ended := errors.Is(err, io.EOF)
		switch {
		case len(line) > maxLine:
			return fmt.Errorf("it is longer than the limit of %d MiB", maxLine>>20)
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err != nil && !ended:
			return err
		case len(bytes.TrimSpace(line)) > 0:
			// Programs on Windows often start their output with a byte order mark.
			if err := handle(bytes.TrimPrefix(line, []byte("\ufeff"))); err != nil {
				return err
			}
		}
		if line = line[:0]; ended {
			return nil
		}
	}
}

// tell sends the client a line, unless it is empty.
func (p *Proxy) tell(line []byte) error {
	if len(line) == 0 {
		return nil
	}
	if !bytes.HasSuffix(line, []byte("\n")) {
		line = append(line, '\n')
	}
	p.writing.Lock()
	defer p.writing.Unlock()
	_, err := p.Out.Write(line)
	return err
}

// announce sends notifications of the proxy's own. A client that has gone is noticed at the next answer.
func (p *Proxy) announce(lines [][]byte) {
	for _, line := range lines {
		_ = p.tell(line)
	}
}

func (p *Proxy) tool(name string) engine.MCP {
	return engine.MCP{Server: p.Name, FormerServer: p.Former, Tool: name}
}

func (p *Proxy) call(tool string, arguments []byte) engine.Call {
	call := engine.Call{Tool: tool, Kind: engine.KindMCP, Dir: p.Dir, MCP: p.tool(tool)}
	call.MCP.Arguments = arguments
	return call
}
