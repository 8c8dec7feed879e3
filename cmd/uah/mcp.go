package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"os"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/universal-agent-harness/uah/cmd/internal/mcp"
	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/engine"
)

func init() {
	register("mcp", forDevelopers, "Serve uah to an MCP client, or guard another MCP server.", &mcpCmd{})
}

type mcpCmd struct {
	Worker string      `env:"UAH_WORKER" placeholder:"W" help:"The name that the client works under in a cycle."`
	Serve  mcpServeCmd `cmd:"" default:"withargs" help:"Offer the goal, the cycle and the gates as tools. This is the default."`
	Proxy  mcpProxyCmd `cmd:"" help:"Start a server, and decide each call of its tools."`
}

func (mcpCmd) Help() string {
	return `Both speak MCP on standard input and output, so they belong in a client's configuration.

Examples:

  uah mcp
  uah mcp proxy -- npx -y @modelcontextprotocol/server-filesystem .`
}

func (c mcpCmd) session(in *invocation) (mcp.Session, error) {
	w, err := in.worktree()
	if err != nil {
		return mcp.Session{}, err
	}
	runtime, session := runtimes.Enclosing(os.Getenv), runtimes.EnclosingSession(os.Getenv)
	dir, err := os.Getwd()
	caller := engine.Caller{Runtime: cmp.Or(runtime, "mcp"), Session: cmp.Or(session, rand.Text()[:12]), Worker: c.Worker}
	return mcp.Session{Worktree: w, Caller: caller, Dir: dir}, err
}

type mcpServeCmd struct{}

func (mcpServeCmd) Run(in *invocation, parent *mcpCmd) error {
	session, err := parent.session(in)
	if err != nil {
		return err
	}
	return session.Serve(in.ctx, version(), &sdk.StdioTransport{})
}

type mcpProxyCmd struct {
	Name   string   `help:"The server's name in rules and pins. The default comes from its command."`
	Server []string `arg:"" passthrough:"partial" sep:"none" help:"The command that starts the server."`
}

func (c mcpProxyCmd) Run(in *invocation, parent *mcpCmd) error {
	if c.Server[0] == "--" {
		c.Server = c.Server[1:]
	}
	if len(c.Server) == 0 {
		return errors.New("name the server's command after --\nnext: uah mcp proxy --help")
	}
	session, err := parent.session(in)
	if err != nil {
		return err
	}
	proxy := mcp.Proxy{Session: session, Name: c.Name, Command: c.Server, In: os.Stdin, Out: in.out, Log: in.err}
	if c.Name == "" {
		proxy.Name, proxy.Former = mcp.NameOf(c.Server), mcp.FormerNameOf(c.Server)
	}
	return proxy.Run(in.ctx)
}
