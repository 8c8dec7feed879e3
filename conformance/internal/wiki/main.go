// Command wiki is an MCP server, built with the official SDK, that offers a folder's files as resources.
//
//	wiki FOLDER          speaks on its standard streams
//	wiki FOLDER FILE     listens on loopback, and writes its URL to FILE
package main

import (
	"context"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func main() {
	if err := run(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func run(folder string, urlFile []string) error {
	server, err := newServer(folder)
	if err != nil {
		return err
	}
	if len(urlFile) == 0 {
		return server.Run(context.Background(), &mcp.StdioTransport{})
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	if err := os.WriteFile(urlFile[0], []byte("http://"+listener.Addr().String()+"/mcp\n"), 0o600); err != nil {
		return err
	}
	web := &http.Server{Handler: mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil), ReadHeaderTimeout: time.Minute}
	return web.Serve(listener)
}

func newServer(folder string) (*mcp.Server, error) {
	server := mcp.NewServer(&mcp.Implementation{Name: "wiki", Version: "1"}, nil)
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		resource := &mcp.Resource{URI: "wiki://pages/" + entry.Name(), Name: entry.Name(), MIMEType: "text/markdown"}
		server.AddResource(resource, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			text, err := os.ReadFile(filepath.Join(folder, entry.Name()))
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: resource.URI, Text: string(text)}}}, err
		})
	}
	return server, err
}
