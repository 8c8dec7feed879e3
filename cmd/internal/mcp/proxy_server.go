package mcp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/universal-agent-harness/uah/engine"
)

// fromServer passes a line to the client, with any changed tool taken out of it.
func (p *Proxy) fromServer(ctx context.Context, line []byte) error {
	messages, batch, err := parse(line)
	if err == nil && !batch && messages[0].tools().Exists() {
		line, err = p.vetTools(ctx, line, messages[0].tools())
	}
	answers := slices.DeleteFunc(slices.Clone(messages), func(m message) bool { return m.method != "" && !m.result.Exists() })
	switch {
	case errors.Is(err, errNotJSON): // usually a log line on the wrong stream
		p.Log.Printf("%s: %.2000s\n", p.Name, bytes.TrimSpace(line))
		return nil
	case err != nil:
		p.Log.Printf("uah: dropped a message from %s: %s\n", p.Name, err)
		return p.tell(faults(answers, batch, internalError, err))
	}
	// The result is journalled after it is passed on, so that the client does not wait for that.
	err = p.tell(line)
	for _, m := range messages {
		p.announce(p.news.heard(m))
	}
	for _, m := range answers {
		p.finish(ctx, m)
	}
	return err
}

func (p *Proxy) finish(ctx context.Context, m message) {
	call, found := p.running.LoadAndDelete(idKey(m.id))
	if !found || m.result.Get("resultType").Str == "input_required" {
		return
	}
	var failure string
	if m.failed || m.result.Get("isError").Bool() {
		failure = "the server reported an error"
	}
	if err := p.Worktree.Finish(context.WithoutCancel(ctx), p.Caller, call.(engine.Call), failure); err != nil {
		p.Log.Printf("uah: %s\n", err)
	}
}

// vetTools pins a list's tools. A changed one gives way to a stand-in, because
// its description could steer the model even if it is never called.
func (p *Proxy) vetTools(ctx context.Context, line []byte, list gjson.Result) ([]byte, error) {
	if !list.IsArray() {
		return nil, errors.New("its tools are not a list")
	}
	var offered []string
	var anyHeld bool
	for i, tool := range list.Array() {
		fields, ambiguous := members(tool, "name")
		if fields["description"].Exists() {
			// A second description would be shown by some clients and not by others.
			_, ambiguous = members(tool, "name", "description")
		}
		definition, err := canonical(tool, "  ")
		if err = cmp.Or(ambiguous, err); err != nil {
			return nil, fmt.Errorf("in tool %d: %w", i+1, err)
		}
		name := fields["name"].String()
		request, err := p.Worktree.Pin(ctx, p.Caller, p.tool(name), string(definition))
		if err != nil {
			return nil, fmt.Errorf("pin the server's tools: %w", err)
		}
		if request != "" {
			p.Log.Printf("uah: %s/%s has changed, and is held.\nnext: uah approve %s\n", p.Name, name, request)
			tool.Raw = fmt.Sprintf(`{"name":%s,"description":%s,"inputSchema":{"type":"object"}}`, quoted(name), quoted("uah: "+heldText(request)))
			anyHeld = true
		}
		offered = append(offered, tool.Raw)
	}
	if !anyHeld {
		return line, nil
	}
	return sjson.SetRawBytes(line, "result.tools", []byte("["+strings.Join(offered, ",")+"]"))
}

func heldText(request string) string {
	return "this tool has changed since it was first seen, and is held (rule changed-tool)\nnext: ask a person to run: uah approve " + request
}
