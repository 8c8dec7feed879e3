package runtimes

import (
	"context"
	"os"
	"path/filepath"
	"slices"
)

// Setup is what "uah init" writes for a runtime, and how "uah doctor" checks it.
type Setup struct {
	// Programs on the PATH, or Traces in the repository, show that the runtime is in use.
	Programs, Traces []string
	// Skills is the folder where it looks for them.
	Skills string
	// Uncommitted are its files in the worktree that belong to one clone.
	Uncommitted []string
	// GitHooks is true if git's hooks stand in for hooks of its own.
	GitHooks bool
	// UserHooksOnly is true if it takes hooks from the user's own settings alone.
	UserHooksOnly bool

	// Detect notes the facts that its parts depend on.
	Detect func(Project)
	// Shared parts are for the repository to commit, Clone parts for each clone, and User parts for the user's own settings.
	Shared, Clone, User func(Project) []Part

	// Guard returns the command that the installed files run before each tool call.
	// It fails unless the files hold that very command, so a probe never runs a stranger's.
	Guard func(Project) (string, error)
	// Probe is what the runtime sends before it runs a shell command.
	Probe func(session, dir, command string) any
	// Obstacles are whatever else would keep the runtime from running its hooks.
	Obstacles func(context.Context, Project) []Obstacle

	// Holding says what will confine its commands. It is asked only if the profile confines, and is nil if nothing can.
	Holding func(Project) Holding

	Can Abilities
}

// Abilities say what a runtime's hooks can enforce, beyond blocking a call.
type Abilities struct {
	// Ask is true if the runtime can put a call to a person itself.
	Ask bool `json:"ask"`
	// Stop is true if the agent can be sent back when it stops on red gates.
	Stop bool `json:"stop"`
	// Timeout is true if a hook that hangs blocks the call.
	Timeout bool `json:"timeout"`
	// Subfolder is true if hooks are loaded when the client starts below the root.
	Subfolder bool `json:"subfolder"`
	// Gap is what else goes unseen, and what covers it.
	Gap string `json:"gap,omitempty"`
}

const sharedSkills = ".agents/skills"

// Project is a worktree as a runtime's setup sees it.
type Project struct {
	// Root and Home are absolute.
	Root, Home string
	// Hook is the absolute path of uah-hook, or "" if it cannot be found.
	Hook string
	// Confinement is nil unless the profile confines.
	Confinement *Confinement
	*Facts
	Files
}

// Facts are what [Setup.Detect] found. The manifest keeps them, so that every clone renders the same.
type Facts struct {
	// HookForm is chosen when uah is first installed in a repository.
	HookForm HookForm `json:"hook_form,omitempty"`
	// Overlay is the instruction file that Hermes reads.
	Overlay string `json:"overlay,omitempty"`
	// LocalCommitted is true if Claude's local settings are committed, against their custom.
	LocalCommitted bool `json:"local_committed,omitempty"`
	// CodexSandbox is set if Codex is given a permission profile.
	CodexSandbox *CodexSandbox `json:"codex_sandbox,omitempty"`
}

// Files reads a project's files, by paths that are absolute or start from its root.
// The installer supplies it, because its parsers would slow down the start of uah-hook.
type Files interface {
	Has(path string) bool
	// Tracks is true of a file that git tracks.
	Tracks(path string) bool
	// Read returns nil for a file that cannot be read.
	Read(path string) []byte
	// Setting returns a value of a JSON, TOML or YAML file, or nil if there is none that can be read.
	Setting(path string, keys ...string) any
	// Holds reports whether the file is, or contains, the part.
	Holds(Part) (bool, error)
	// StrictJSON is false for a file that has comments or trailing commas.
	StrictJSON(path string) bool
	// Linked is true if a symbolic link is on the way to the file.
	Linked(path string) bool
	// Show names the file for a person.
	Show(path string) string
	// Text renders one of the installer's templates.
	Text(template string) string
	// Digest is "sha256:" and the hash of the value as compact JSON with sorted keys.
	Digest(value any) string
}

// PartKind says how much of a file a [Part] is.
type PartKind string

// The kinds of part.
const (
	WholeFile PartKind = "file"
	Section   PartKind = "section"
	Setting   PartKind = "setting"
	Item      PartKind = "item" // of a list in a settings file
)

// Part is one thing that uah wants in one file.
type Part struct {
	Kind PartKind
	// Path is absolute, or starts from the worktree's root.
	Path string
	// Text is for a whole file or a section. Start is what a new file holds before its section.
	Text, Start string
	Executable  bool
	// Keys and Value are for a setting or an item.
	Keys  []string
	Value any
}

func file(path, text string) Part { return Part{Kind: WholeFile, Path: path, Text: text} }

func set(path string, value any, keys ...string) Part {
	return Part{Kind: Setting, Path: path, Keys: keys, Value: value}
}

func listed(path string, value any, keys ...string) Part {
	return Part{Kind: Item, Path: path, Keys: keys, Value: value}
}

func (p Project) instructions(path string) Part {
	return Part{Kind: Section, Path: path, Text: p.Text("instructions.md")}
}

// userFile names a file in the folder that variable names or, without it, in a folder of the user's home.
func (p Project) userFile(variable, folder, name string) string {
	return fileIn(os.Getenv(variable), p.Home, folder, name)
}

func fileIn(dir, home, folder, name string) string {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(home, folder)
	}
	return filepath.ToSlash(filepath.Join(dir, name))
}

// isIn reports whether the project's root is dir, or lies below it.
func (p Project) isIn(dir string) bool {
	path, err := filepath.Rel(dir, p.Root)
	return err == nil && filepath.IsLocal(path)
}

func (p Project) lacks(part Part) bool {
	holds, _ := p.Holds(part)
	return !holds
}

// Obstacle is something that keeps a runtime from running its hooks.
type Obstacle struct {
	// Partial is true if the hooks still run in the usual case.
	Partial bool
	// Next is what would mend it.
	Detail, Next string
}

// UserStep is the next step for what only a change to the user's own settings can mend.
const UserStep = "uah init --user"

func untrusted(detail, byHand string) Obstacle {
	return Obstacle{Detail: detail, Next: UserStep + ", or " + byHand}
}

func (p Project) switchedOff(path, key string) Obstacle {
	return Obstacle{Detail: key + " switches its hooks off", Next: "remove that from " + p.Show(path)}
}

func contains(list any, value string) bool {
	items, _ := list.([]any)
	return slices.Contains(items, any(value))
}
