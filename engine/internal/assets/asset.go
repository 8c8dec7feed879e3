// Package assets finds the skills, runbooks and docs that a task needs, and packs them into a token budget.
//
// A search filters, ranks by words (SQLite FTS5), ranks by meaning, fuses the two,
// reranks, and may follow links. A pack then keeps each result's relevant sections.
package assets

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/plugins/sdk"
)

const maxAssetSize = 1 << 20

// Asset is one Markdown file, as its front matter and its place describe it.
type Asset struct {
	// ID is the asset's name; a doc with no name goes by its path.
	ID          string `json:"id"`
	Kind        string `json:"kind"`
	Description string `json:"description"`
	// Status is "current", or why the asset is history: "superseded", "expired" or "archived".
	Status string `json:"status"`

	// Path is from the repository's root or, in a library, from the library's.
	Path    string `json:"path"`
	Library string `json:"library,omitempty"`
	SHA256  string `json:"sha256"`

	Tags         []string `json:"tags,omitempty"`
	Capabilities []string `json:"capabilities,omitempty"`
	Runtimes     []string `json:"runtimes,omitempty"`
	// NeedsFiles and NeedsPrograms are preconditions: without them the asset does not apply.
	NeedsFiles    []string `json:"needs_files,omitempty"`
	NeedsPrograms []string `json:"needs_programs,omitempty"`
	Links         []string `json:"links,omitempty"`
	Supersedes    []string `json:"supersedes,omitempty"`
	SupersededBy  string   `json:"superseded_by,omitempty"`
	Reviewed      string   `json:"reviewed,omitempty"`
	Expires       string   `json:"expires,omitempty"`
	// Fetched is when the asset was read from an MCP server. It is set only for such outside content, whose Path is a URI.
	Fetched time.Time `json:"fetched,omitzero"`
}

// The statuses of an asset.
const (
	current    = "current"
	superseded = "superseded"
	expired    = "expired"
	archived   = "archived"
)

// Problem is something wrong with one asset.
type Problem struct {
	Rule    string `json:"rule"`
	Path    string `json:"path"`
	Message string `json:"message"`
}

// kindOfFolder gives the kind of an asset that does not state one.
var kindOfFolder = map[string]string{
	"agents": "agent", "agent": "agent", "commands": "command", "command": "command", "prompts": "command",
	"workflows": "workflow", "runbooks": "runbook",
}

// read returns a file's asset and its text below the front matter.
func read(f file) (Asset, string, error) {
	if f.copied {
		return readCopied(f)
	}
	// A link must not turn some other file, such as a key, into context.
	if target, err := filepath.EvalSymlinks(f.onDisk); err == nil && !isMarkdown(target) {
		return Asset{}, "", errors.New("it is a link to a file that is not Markdown")
	}
	if f.size > maxAssetSize {
		return Asset{}, "", errors.New("it is larger than the limit of 1 MiB")
	}
	raw, err := os.ReadFile(f.onDisk)
	if err != nil {
		return Asset{}, "", cmp.Or(errors.Unwrap(err), err)
	}
	a, body, err := parse(raw)
	if err != nil {
		return Asset{}, "", err
	}
	a.Path, a.Library = f.path, f.library
	a.fillIn(body)
	return a, body, nil
}

// parse returns what a text's front matter says, and the text below it.
func parse(raw []byte) (Asset, string, error) {
	text := string(sdk.Text(raw))
	if strings.ContainsRune(text, 0) {
		return Asset{}, "", errors.New("it is not text")
	}
	a, body, err := parseFrontMatter(text)
	a.SHA256 = fmt.Sprintf("%x", sha256.Sum256(raw))
	return a, body, err
}

// fillIn takes from the file's place and text what its front matter leaves out.
func (a *Asset) fillIn(body string) {
	folder, name := path.Split(a.Path)
	stem, _, _ := strings.Cut(name, ".")
	kind := "doc"
	for part := range strings.SplitSeq(strings.ToLower(folder), "/") {
		kind = cmp.Or(kindOfFolder[part], kind)
		if slices.Contains([]string{"archive", "archived", "archives"}, part) && a.Status == "" {
			a.Status = archived
		}
	}
	if strings.EqualFold(name, skillFile) {
		kind, stem = "skill", cmp.Or(path.Base(strings.TrimSuffix(folder, "/")), stem)
	} else if kind == "doc" {
		stem = a.place()
	}
	a.ID, a.Kind = cmp.Or(a.ID, stem), cmp.Or(a.Kind, kind)
	if a.SupersededBy != "" && a.Status == "" {
		a.Status = superseded
	}
	a.Status = cmp.Or(a.Status, current)
	if a.Description == "" {
		a.Description = opening(body)
	}
}

// place names the asset's file for a person.
func (a Asset) place() string { return placeIn(a.Library, a.Path) }

func placeIn(library, path string) string {
	if library == "" {
		return path
	}
	return library + ":" + path
}

// age applies what the passing of time, or another asset, has done to this one.
func (a *Asset) age(today time.Time, supersededBy string) {
	switch {
	case a.Status != current:
	case supersededBy != "":
		a.Status, a.SupersededBy = superseded, supersededBy
	case a.Expires != "" && a.Expires < today.Format(time.DateOnly):
		a.Status = expired
	}
}

// opening is a text's title and first line of prose.
func opening(body string) string {
	const longest = 200
	var parts []string
	for line := range strings.Lines(body) {
		if text := strings.TrimSpace(strings.TrimLeft(line, "# ")); text != "" && !strings.ContainsAny(text[:1], "<[!|`-=") {
			if parts = append(parts, text); len(parts) == 2 || line[0] != '#' {
				break
			}
		}
	}
	runes := []rune(strings.Join(parts, ": "))
	return string(runes[:min(len(runes), longest)])
}
