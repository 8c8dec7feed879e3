package mcp

import (
	"context"
	"errors"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/universal-agent-harness/uah/cmd/internal/server"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/policies"
)

// fromClient passes a line to the server, or answers it in the server's place.
func (p *Proxy) fromClient(ctx context.Context, line []byte, toServer io.Writer) error {
	messages, batch, err := parse(line)
	if err != nil {
		p.block(ctx, p.call("(unreadable)", nil), err.Error())
		if errors.Is(err, errNotJSON) {
			return p.tell(message{}.fault(parseError, err))
		}
		requests := slices.DeleteFunc(messages, func(m message) bool { return m.result.Exists() || m.failed })
		return p.tell(faults(requests, batch, invalidRequest, err))
	}
	for _, m := range messages {
		p.note(m)
		if m.method != callTool {
			continue
		}
		if objection := p.judge(ctx, m); objection != "" && m.id.Exists() {
			return p.tell(m.refusal(objection))
		} else if objection != "" {
			return nil
		}
	}
	_, err = toServer.Write(line)
	return err
}

// judge decides a call, and words why it may not go ahead. It is empty if it may.
func (p *Proxy) judge(ctx context.Context, m message) string {
	tool, arguments, err := m.call()
	call := p.call(tool, arguments)
	if err != nil {
		return p.block(ctx, call, err.Error())
	}
	request, released, err := p.Worktree.Held(ctx, p.Caller, call.MCP)
	switch {
	case err != nil:
		return server.Objection(engine.Verdict{}, err)
	case request != "":
		return p.block(ctx, call, heldText(request))
	case released:
		p.announce(p.news.changed())
	}
	call.ID, call.MCP.Server = m.id.String(), p.nameInRules(ctx, tool)
	call.Dir = p.strictestBase(ctx, call)
	if err := p.checkReadings(ctx, call); err != nil {
		return p.block(ctx, call, err.Error())
	}
	objection := p.objection(ctx, call)
	if objection == "" && m.id.Exists() {
		p.running.Store(idKey(m.id), call)
	}
	return objection
}

func (p *Proxy) block(ctx context.Context, call engine.Call, why string) string {
	if err := p.Worktree.Block(ctx, p.Caller, call, why); err != nil {
		p.Log.Printf("uah: %s\n", err)
	}
	return "uah: blocked: " + why
}

// note keeps what a message that is only passing through says about later ones.
func (p *Proxy) note(m message) {
	if m.method == cancelled {
		id := m.params.Get("requestId")
		p.running.Delete(idKey(id))
		p.news.unsubscribe(id)
	}
	// Roots come in an answer to the server, or with a call that is tried again.
	roots := m.result.Get("roots.#.uri").Array()
	for _, answer := range m.params.Get("inputResponses").ForEach {
		roots = append(roots, answer.Get("roots.#.uri").Array()...)
	}
	for _, root := range roots {
		if address, err := url.Parse(root.Str); err == nil && address.Scheme == "file" {
			p.addBases(filepath.FromSlash(address.Path))
		}
	}
}

// addBases keeps those of the names that are folders.
func (p *Proxy) addBases(names ...string) {
	for _, name := range names {
		if home, err := os.UserHomeDir(); err == nil && (name == "~" || len(name) > 1 && name[:2] == "~/") {
			name = home + name[1:]
		} else if !filepath.IsAbs(name) {
			name = filepath.Join(p.Dir, name)
		}
		dir, _ := filepath.EvalSymlinks(name)
		if info, err := os.Stat(dir); err == nil && info.IsDir() && !slices.Contains(p.bases, dir) {
			p.bases = append(p.bases, dir)
		}
	}
}

// strictestBase picks the folder under which the call fares worst. Servers take a relative path
// from their working folder, from one that they were given or from the client's roots, and do not say which.
func (p *Proxy) strictestBase(ctx context.Context, call engine.Call) string {
	strictest, worst := p.Dir, policies.Allow
	if len(p.bases) == 1 {
		return strictest
	}
	for _, call.Dir = range p.bases {
		// With an error the outcome denies, and deciding under that folder reports it.
		if record, _ := p.Worktree.Explain(ctx, call); record.Decision.Outcome < worst {
			strictest, worst = call.Dir, record.Decision.Outcome
		}
	}
	return strictest
}
