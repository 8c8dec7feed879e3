// Package checktest runs a built-in check natively, for its unit tests.
package checktest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// File is an input, named after its role.
type File struct{ Role, Text string }

// Run gives the files to a check, in a repository at /repo. The first file of a role is
// called by the role's name, and each later one has another "+" after it.
func Run(check sdk.Check, config string, files ...File) (sdk.Report, error) {
	request := sdk.Request{Version: sdk.Version, Root: "/repo", Config: json.RawMessage(config)}
	content := fstest.MapFS{}
	for _, f := range files {
		name := f.Role
		for content[name] != nil {
			name += "+"
		}
		content[name] = &fstest.MapFile{Data: []byte(f.Text)}
		request.Files = append(request.Files, sdk.File{Path: name, Role: f.Role, Size: int64(len(f.Text))})
	}
	return check(request, content)
}

// Shared decodes the expected.json of a folder of public data that lies beside the
// repository, and returns a reader of its files. It skips the test if there is none.
func Shared(t *testing.T, folder string, expected any) (read func(name string) string) {
	t.Helper()
	dir := filepath.Join("..", "..", "..", "shared", "data", folder)
	if _, err := os.Stat(dir); err != nil {
		t.Skip("there is no public data beside the repository")
	}
	read = func(name string) string {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	if err := json.Unmarshal([]byte(read("expected.json")), expected); err != nil {
		t.Fatal(err)
	}
	return read
}
