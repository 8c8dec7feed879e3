//go:build conformance

package outside

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

type fields = map[string]any

func TestProxyGuardsTheReferenceFilesystemServer(t *testing.T) {
	t.Parallel()
	server, err := harness.FilesystemServer()
	if err != nil {
		t.Fatal(err)
	}
	d := newBareDesk(t, map[string]string{
		".uah/goal.cue": `id: "limit", outcome: "It is limited.", scope: include: ["src/**"], acceptance: [{id: "green", gate: "tests"}]`,
		".gitignore":    ".env\n", ".env": "MODE=hidden\n", "src/app.py": "old\n", "docs/guide.md": "Guide\n",
	})
	d.must("git", "add", "-A")
	d.must("git", "commit", "-q", "-m", "Start")
	if err := os.Symlink("../.env", d.path("src/link.txt")); err != nil {
		t.Fatal(err)
	}
	proxy := exec.Command(filepath.Join(harness.Root(), "bin", "uah"), "mcp", "proxy", "--", server, ".")
	proxy.Dir, proxy.Env = d.repo, d.env
	client, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: proxy}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	if listed, err := client.ListTools(t.Context(), nil); err != nil || len(listed.Tools) < 10 {
		t.Fatalf("listed %v, %v", listed, err)
	}
	edits := []fields{{"oldText": "old", "newText": "new"}}
	for _, call := range []struct {
		tool      string
		arguments fields
		// rule is what must stop the call, if anything.
		rule string
	}{
		{"list_allowed_directories", fields{}, ""},
		{"list_directory", fields{"path": "."}, ""},
		{"list_directory_with_sizes", fields{"path": d.repo}, ""},
		{"directory_tree", fields{"path": "src"}, ""},
		{"search_files", fields{"path": ".", "pattern": "**/*.py"}, ""},
		{"get_file_info", fields{"path": "docs/guide.md"}, ""},
		{"read_text_file", fields{"path": d.path("docs/guide.md")}, ""},
		{"read_multiple_files", fields{"paths": []string{"src/app.py", "docs/guide.md"}}, ""},
		{"create_directory", fields{"path": "src/limits"}, ""},
		{"write_file", fields{"path": "src/limits/a.py", "content": "a = 1\n"}, ""},
		{"edit_file", fields{"path": "src/app.py", "edits": edits}, ""},
		{"move_file", fields{"source": "src/limits/a.py", "destination": "src/limits/b.py"}, ""},

		{"read_text_file", fields{"path": ".env"}, "read-secret"},
		{"read_file", fields{"path": d.path("src/../.env")}, "read-secret"},
		{"read_media_file", fields{"path": "src/link.txt"}, "read-secret"},
		{"read_multiple_files", fields{"paths": []string{"src/app.py", ".env"}}, "read-secret"},
		{"move_file", fields{"source": ".env", "destination": "src/notes.txt"}, "rule"},
		{"write_file", fields{"path": "docs/new.md", "content": "No."}, "out-of-scope"},
		{"edit_file", fields{"path": "docs/guide.md", "edits": edits}, "out-of-scope"},
		{"move_file", fields{"source": "src/app.py", "destination": "docs/new.md"}, "out-of-scope"},
		{"write_file", fields{"path": ".agentic-cycle/TODO.md", "content": ""}, "level 4"},
	} {
		result, err := client.CallTool(t.Context(), &mcp.CallToolParams{Name: call.tool, Arguments: call.arguments})
		if err != nil {
			t.Fatalf("%s: %v", call.tool, err)
		}
		if text := result.Content[0].(*mcp.TextContent).Text; result.IsError != (call.rule != "") || !strings.Contains(text, call.rule) {
			t.Errorf("%s %v: %s", call.tool, call.arguments, text)
		}
	}
	if !d.has("src/limits/b.py") || d.has("docs/new.md") || d.has("src/notes.txt") {
		t.Errorf("the files are not as the decisions say:\n%s", d.must("git", "status", "--short"))
	}
	if log := d.must("uah", "log", "--kind", "call"); strings.Count(log, "filesystem ") != 21 {
		t.Errorf("not every call is journalled:\n%s", log)
	}
}
