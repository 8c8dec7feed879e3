package main

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

func init() { benchmarks["mcp"] = benchProxy }

// benchProxy calls the reference filesystem server in turns, directly and through the proxy.
func benchProxy(b *bench) error {
	const warmUp, rounds = 50, 2000
	server, err := harness.FilesystemServer()
	if err != nil {
		return err
	}
	if _, err := b.governed("repo", map[string]string{}); err != nil {
		return err
	}
	var times [2]timings
	var clients []*mcpClient
	for _, args := range [][]string{{server, "."}, {filepath.Join(harness.Root(), "bin", "uah"), "mcp", "proxy", "--", server, "."}} {
		client, err := b.connect(args)
		if err != nil {
			return err
		}
		defer client.close()
		clients = append(clients, client)
	}
	for round := -warmUp; round < rounds; round++ {
		for i, client := range clients {
			start := time.Now()
			answer, err := client.ask("tools/call", fmt.Sprintf(`{"name": "read_text_file", "arguments": {"path": "src/app.py", "head": %d}}`, round+warmUp+1))
			if err != nil || !bytes.Contains(answer, []byte("print(1)")) {
				return fmt.Errorf("%s %w", answer, err)
			}
			if round >= 0 {
				times[i] = append(times[i], milliseconds(time.Since(start)))
			}
		}
	}
	slices.Sort(times[0])
	slices.Sort(times[1])
	note("a call of the reference filesystem server, median", times[0].at(0.5), "ms")
	atMost("added by the proxy, median", times[1].at(0.5)-times[0].at(0.5), 2, "ms")
	return nil
}

// mcpClient does so little that its own time hardly counts.
type mcpClient struct {
	server *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	id     int
}

func (b *bench) connect(args []string) (*mcpClient, error) {
	server := exec.Command(args[0], args[1:]...)
	server.Dir, server.Env = filepath.Join(b.dir, "repo"), b.env
	in, inErr := server.StdinPipe()
	out, outErr := server.StdoutPipe()
	if err := cmp.Or(inErr, outErr, server.Start()); err != nil {
		return nil, err
	}
	c := &mcpClient{server: server, in: in, out: bufio.NewReader(out)}
	_, err := c.ask("initialize", `{"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}`)
	if err == nil {
		_, err = c.ask("tools/list", "{}")
	}
	return c, err
}

func (c *mcpClient) ask(method, params string) ([]byte, error) {
	c.id++
	if _, err := fmt.Fprintf(c.in, `{"jsonrpc": "2.0", "id": %d, "method": %q, "params": %s}`+"\n", c.id, method, params); err != nil {
		return nil, err
	}
	return c.out.ReadBytes('\n')
}

func (c *mcpClient) close() { _, _ = c.in.Close(), c.server.Wait() }
