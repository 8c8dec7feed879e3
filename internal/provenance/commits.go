package provenance

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/internal/git"
	"github.com/universal-agent-harness/uah/internal/patterns"
)

// Origin is who is known to have made a commit.
type Origin string

// The origins. None of them says that a person wrote it.
const (
	// Agent is for a commit with a verified record.
	Agent Origin = "agent"
	// Declared is for one that only names an agent, which anybody can do or leave out.
	Declared Origin = "declared"
	Unknown  Origin = "unknown"
)

// Commit is one commit, and what is known of its origin.
type Commit struct {
	ID        string   `json:"id"`
	Tree      string   `json:"tree"`
	Parents   []string `json:"parents"`
	Author    Person   `json:"author"`
	Committer Person   `json:"committer"`
	// Time is the committer's.
	Time    time.Time `json:"time"`
	Subject string    `json:"subject"`
	// Paths differ from the parent's. A merge has none.
	Paths  []string `json:"paths"`
	Origin Origin   `json:"origin"`
	// Declared holds the trailers that name an agent, and the author if that is one.
	Declared []string `json:"declared"`
	Records  []Found  `json:"records"`

	// Changes are the Paths with their blobs, but no submodule.
	Changes []File `json:"-"`
}

// Person is whoever a commit names. Nothing proves that it was them.
type Person struct {
	Name  string `json:"name"`
	Email string `json:"email"`
}

var commitFields = []string{"%H", "%T", "%P", "%an", "%ae", "%cn", "%ce", "%ct", "%s", "%(trailers:only,unfold)"}

// List returns commits, newest first and without their records. The options and revisions are git log's.
func List(ctx context.Context, root string, options []string, revisions ...string) ([]Commit, error) {
	args := append([]string{
		"log", "-z", "--raw", "--root", "--no-abbrev", "--no-renames", "--no-notes", "--no-show-signature", "--no-color", "--no-relative",
		"--ignore-submodules=none", "--encoding=UTF-8", "--format=" + strings.Join(commitFields, "%x00"),
	}, options...)
	out, err := git.Git{Root: root}.Run(ctx, nil, append(append(append(args, "--end-of-options"), revisions...), "--")...)
	commits := []Commit{}
	for fields := git.Records(out); len(fields) >= len(commitFields); {
		commit := newCommit(fields)
		for fields = fields[len(commitFields):]; len(fields) > 1 && strings.HasPrefix(strings.TrimLeft(fields[0], "\n"), ":"); fields = fields[2:] {
			commit.addChange(strings.Fields(fields[0]), fields[1])
		}
		commits = append(commits, commit)
	}
	return commits, err
}

func newCommit(fields []string) Commit {
	seconds, _ := strconv.ParseInt(fields[7], 10, 64) // git prints nothing for a broken date
	commit := Commit{
		ID: fields[0], Tree: fields[1], Parents: strings.Fields(fields[2]),
		Author: Person{fields[3], fields[4]}, Committer: Person{fields[5], fields[6]}, Time: time.Unix(seconds, 0).UTC(),
		Subject: fields[8], Paths: []string{}, Origin: Unknown, Declared: []string{}, Records: []Found{},
	}
	for line := range strings.Lines("Author: " + fields[3] + " <" + fields[4] + ">\n" + fields[9]) {
		if line = strings.TrimSpace(line); declares(line) {
			commit.Origin, commit.Declared = Declared, append(commit.Declared, line)
		}
	}
	return commit
}

// addChange takes a line of git's raw format: two modes, two objects and a letter.
func (c *Commit) addChange(raw []string, path string) {
	const submodule = "160000"
	if c.Paths = append(c.Paths, path); len(raw) < 4 || raw[0] == ":"+submodule || raw[1] == submodule {
		return
	}
	c.Changes = append(c.Changes, File{Path: path, Before: unlessZero(raw[2]), After: unlessZero(raw[3])})
}

// unlessZero is empty for the id by which git means that there is no object.
func unlessZero(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

// Claude, Devin and Jules are people's names too, so those need the product's name or address.
var agentName = patterns.Lazy(`\bclaude[ -](code|opus|sonnet|haiku|\d)|^claude(\[bot\]|$)|noreply@(anthropic|openai)\.com|` +
	`\b(copilot|codex|chatgpt|opencode|aider|cursoragent|openhands|windsurf)\b|^cursor\b|^gemini\b|gemini-(cli|code)|hermes[ -]agent|` +
	`devin-ai|google-labs-jules|@ampcode\.com|amazon[ -]q\b`)

// declares reports whether a trailer says that an agent took part in writing.
func declares(trailer string) bool {
	key, value, _ := strings.Cut(strings.ToLower(trailer), ":")
	switch value = strings.TrimSpace(value); strings.TrimSpace(key) {
	case "assisted-by", "ai-assisted-by", "generated-by", "ai-generated-by", "ai-assisted", "ai-generated", "ai-agent", "entire-checkpoint", "amp-thread-id":
		return value != "" && value != "no" && value != "none" && value != "false"
	case "author", "co-authored-by", "co-developed-by", "made-with", "generated-with":
		return agentName().MatchString(value)
	}
	return false
}
