package assets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/process"
	"github.com/universal-agent-harness/uah/internal/resources"
)

const (
	maxResources = 1000
	// maxReceived bounds all that a server sends in one fetch.
	maxReceived = 64 << 20
	// endWithin is how long a server has to end, once its input is closed.
	endWithin = 2 * time.Second
)

// page is one resource as its server gave it.
type page struct {
	uri, description, modified string
	text                       []byte
	// fault is why the server could not read it.
	fault error
}

// readServer returns all of a source's text resources, or an error: a part might lack the page that outdates the others.
func (s Sources) readServer(ctx context.Context, name string) (pages []page, err error) {
	source := s.named[name]
	timeout, err := time.ParseDuration(source.Timeout)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer time.AfterFunc(timeout, func() { cancel(fmt.Errorf("it took longer than its timeout of %s", timeout)) }).Stop()
	limit := &allowance{exceeded: cancel}
	if source.URL != "" {
		pages, err = readOverHTTP(ctx, source, limit)
	} else {
		pages, err = s.readOverStdio(ctx, name, limit)
	}
	return pages, cmp.Or(context.Cause(ctx), err)
}

func readPages(ctx context.Context, transport mcp.Transport, include []string) (pages []page, err error) {
	// With no capabilities, a server can ask nothing of uah: no roots, no sampling.
	client := mcp.NewClient(&mcp.Implementation{Name: "uah", Version: "2"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	session, err := client.Connect(ctx, transport, nil)
	if err != nil {
		return nil, fmt.Errorf("connect: %w", err)
	}
	defer session.Close()
	for resource, err := range session.Resources(ctx, nil) {
		if err != nil {
			return nil, fmt.Errorf("list its resources: %w", err)
		}
		if resource == nil || !wanted(resource, include) {
			continue
		}
		if len(pages) == maxResources {
			return nil, fmt.Errorf("it has more than the limit of %d resources\nnext: narrow it with include", maxResources)
		}
		p := page{uri: resource.URI, description: cmp.Or(resource.Description, resource.Title)}
		if resource.Annotations != nil {
			p.modified = resource.Annotations.LastModified
		}
		pages = append(pages, p)
	}
	for i := range pages {
		if err := pages[i].read(ctx, session); err != nil {
			return nil, err
		}
	}
	// A fault of one resource is the server's answer only if the server is still there.
	if slices.ContainsFunc(pages, func(p page) bool { return p.fault != nil }) {
		if _, err := session.ListResources(ctx, &mcp.ListResourcesParams{}); err != nil {
			return nil, fmt.Errorf("it stopped answering: %w", err)
		}
	}
	return pages, nil
}

// wanted takes a file only if it is Markdown, as on the disk: a server of files may offer a key as plain text.
func wanted(resource *mcp.Resource, include []string) bool {
	if len(include) > 0 && !slices.ContainsFunc(include, func(prefix string) bool { return strings.HasPrefix(resource.URI, prefix) }) {
		return false
	}
	if strings.HasPrefix(strings.ToLower(resource.URI), "file:") {
		return isMarkdown(resource.URI)
	}
	kind, _, _ := mime.ParseMediaType(resource.MIMEType) // one that is not stated may well be text
	return kind == "" || kind == "application/json" || strings.HasPrefix(kind, "text/")
}

func (p *page) read(ctx context.Context, session *mcp.ClientSession) error {
	result, err := session.ReadResource(ctx, &mcp.ReadResourceParams{URI: p.uri})
	if _, answered := errors.AsType[*jsonrpc.Error](err); answered && ctx.Err() == nil {
		p.fault = err
		return nil
	} else if err != nil {
		return fmt.Errorf("read a resource: %w", err)
	}
	for _, part := range result.Contents {
		if len(p.text) > 0 {
			p.text = append(p.text, '\n')
		}
		if part != nil {
			p.text = append(append(p.text, part.Text...), part.Blob...)
		}
	}
	return nil
}

// allowance counts what a server sends, and ends the fetch when that is too much.
type allowance struct {
	received atomic.Int64
	exceeded context.CancelCauseFunc
}

type counted struct {
	io.ReadCloser
	limit *allowance
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	if c.limit.received.Add(int64(n)) > maxReceived {
		err = fmt.Errorf("it sent more than the limit of %d MiB", maxReceived>>20)
		c.limit.exceeded(err)
		return 0, err
	}
	return n, err
}

// webServer is the way to a source's URL. Every request ends with the fetch.
type webServer struct {
	fetch context.Context
	token string
	limit *allowance
}

func (w webServer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(w.fetch)
	if w.token != "" {
		request.Header.Set("Authorization", "Bearer "+w.token)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		response.Body = counted{response.Body, w.limit}
	}
	return response, err
}

func readOverHTTP(ctx context.Context, source resources.Source, limit *allowance) ([]page, error) {
	server := webServer{fetch: ctx, limit: limit}
	if variable, ok := strings.CutPrefix(source.Token, "env://"); ok {
		if server.token = strings.TrimSpace(os.Getenv(variable)); server.token == "" {
			return nil, fmt.Errorf("the variable %s is empty or not set", variable)
		}
	}
	client := &http.Client{Transport: server, CheckRedirect: func(*http.Request, []*http.Request) error {
		return errors.New("it redirects, and only its own address is agreed to")
	}}
	pages, err := readPages(ctx, &mcp.StreamableClientTransport{Endpoint: source.URL, HTTPClient: client, MaxRetries: -1, DisableStandaloneSSE: true}, source.Include)
	if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), source.URL, shownURL(source.URL)))
	}
	return pages, nil
}

// command keeps what an agent has written from running unconfined. A server that is the worktree's own gets a
// script's plan. Any other starts in an empty folder, where "npx" or "python -m" finds nothing of the worktree's.
func (s Sources) command(ctx context.Context, name string) (*exec.Cmd, error) {
	item := s.item(name)
	words, dir := item.Command, s.repo.Root
	if !s.isOfWorktree(item) {
		dir = filepath.Join(s.dir, name, "start")
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
	} else if s.confines {
		uah, err := os.Executable()
		if err != nil {
			return nil, err
		}
		words = append([]string{uah, "exec", "--agent", "--"}, words...)
	}
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr, cmd.WaitDelay = dir, append(tree.Environ(), "PWD="+dir), process.OwnGroup(), endWithin
	cmd.Cancel = func() error { return process.StopGroup(cmd.Process) }
	return cmd, nil
}

func (s Sources) readOverStdio(ctx context.Context, name string, limit *allowance) ([]page, error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	cmd, err := s.command(running, name)
	if err != nil {
		return nil, err
	}
	var said lastWords
	cmd.Stderr = &said
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start it: %w", err)
	}
	// A server that reads nothing would otherwise hold a write for ever.
	context.AfterFunc(running, func() { _, _ = input.Close(), output.Close() })
	pages, err := readPages(ctx, &mcp.IOTransport{Reader: counted{output, limit}, Writer: input, MaxLineLength: 2 * maxReceived}, s.named[name].Include)
	_ = input.Close() // which asks it to end
	defer time.AfterFunc(endWithin, stop).Stop()
	_ = cmd.Wait() // how it ends says nothing of what it has sent
	_ = process.KillGroup(cmd.Process)
	if words := said.String(); err != nil && words != "" {
		err = fmt.Errorf("%w; it said: %s", err, words)
	}
	return pages, err
}

// lastWords keeps the end of a server's standard error.
type lastWords []byte

func (w *lastWords) Write(p []byte) (int, error) {
	const kept = 16 << 10
	*w = append(*w, p...)
	*w = (*w)[max(len(*w)-kept, 0):]
	return len(p), nil
}

// String gives the last line, whole, as half a secret would not be recognised.
func (w *lastWords) String() string {
	text := strings.TrimSpace(string(*w))
	return text[strings.LastIndex(text, "\n")+1:]
}
