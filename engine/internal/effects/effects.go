// Package effects works out what a tool call would do, without doing it: which
// programs run, which files they touch and which hosts they reach. It reports
// facts; what they mean for a decision is up to the policies.
package effects

import (
	"slices"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// Limits on the work that one call can cause. Past any of them, the call is unresolved.
const (
	maxCommandBytes = 256 << 10 // a command line, or a script that is inspected
	maxSteps        = 5000      // commands followed, counting each turn of a loop
	maxDepth        = 24        // shells, wrappers and functions within each other
	maxWords        = 4096      // words that a glob or brace expansion yields
	maxPathBytes    = 4096      // one path, as on Linux
	maxRunBytes     = 2 << 20   // the words of all the programs that run
	maxSecrets      = 200       // secret arguments, past which no word of the call is stored
	maxEntries      = 50_000    // directory entries listed to see what a change reaches
)

// Effects is what a call would do. Paths inside the repository are relative to
// its root; others are absolute.
type Effects struct {
	Programs []string `json:"programs"`
	Commands []string `json:"commands"`
	Runs     []Run    `json:"runs"`
	Reads    []string `json:"reads"`
	// Writes includes Deletes.
	Writes  []string `json:"writes"`
	Deletes []string `json:"deletes"`
	// Creates lists the writes in the repository to paths where nothing is yet.
	Creates []string `json:"creates"`
	Hosts   []string `json:"hosts"`
	Ports   []int    `json:"ports"`
	// Facts maps each kind of thing that the call does to its subjects.
	Facts map[string][]string `json:"facts"`

	// Changes lists the writes that would alter the repository's source.
	Changes []string `json:"changes"`
	// Reaches lists source that the call may alter without naming it, as a
	// formatter run on the whole repository does.
	Reaches []string `json:"-"`
	Losses  Losses   `json:"-"`
	// UnknownReads repeats the subjects of the fact "unresolved" that are only the name of a file to be read.
	UnknownReads []string `json:"unknown_reads,omitempty"`
	// Statements lists the SQL that the call runs.
	Statements []Statement `json:"statements,omitempty"`
	Outside    Outside     `json:"outside,omitzero"`
	Steering   Steering    `json:"steering,omitzero"`
	// Secrets holds the secret arguments, which are still in the fields above.
	Secrets Secrets `json:"-"`
	// credentials and payloads hold what is sent to other machines: to sign in, and otherwise.
	credentials, payloads []string
}

// A Statement is one statement of SQL, without its values.
type Statement struct {
	// Words holds its keywords and names, in order and in lower case.
	Words []string `json:"words"`
	// Local is true for a database on this machine that is not named as production's.
	Local bool `json:"local"`
}

// A Run is one program started by a call.
type Run struct {
	Program string   `json:"program"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
	Flags   []string `json:"flags"`
	Does    []string `json:"does"`
	// Wrappers lists the programs that start this one, outermost first.
	Wrappers  []string `json:"wrappers"`
	Dir       string   `json:"dir"`
	Remote    string   `json:"remote,omitempty"`
	DryRun    bool     `json:"dry_run"`
	HasDryRun bool     `json:"has_dry_run"`
	// Worker is the name that a uah command acts under.
	Worker string `json:"worker,omitempty"`
	// Path is the executable as it was typed, if that names a folder.
	Path string `json:"path,omitempty"`
	// Verb is the word by which an unknown program says that it destroys or releases something.
	Verb     string   `json:"verb,omitempty"`
	Packages []string `json:"packages,omitempty"`
	Target   Target   `json:"target,omitzero"`

	// worksIn is the absolute folder that it acts in, which a flag such as -C makes another than Dir.
	worksIn string
}

// Env is where a call takes place.
type Env struct {
	Places *places.Map
	Dir    string
	Branch string
	// BranchAt, if set, returns the branch of another worktree.
	BranchAt func(root string) string
	// HasGoal makes it worth listing the files under a folder that changes.
	HasGoal bool
	// Created, if set, reports whether an earlier call of the same session made a file.
	Created func(name string) bool
	// Table is nil unless the team describes programs of its own.
	Table *programs.Table
	// Getenv, if set, returns the agent's value of one of the [Variables].
	Getenv func(name string) string
}

// An Analysis gathers the effects of one call.
type Analysis struct {
	scope
	env     Env
	effects Effects
	holes   []hole
	// contents holds what the call itself has put in each file so far.
	contents map[string]string
	// removed holds the paths in the repository whose contents go away.
	removed []removal
	moves   []move
	// madeDirs holds the folders that the call makes, and fromHistory the files that it reads out of a commit.
	madeDirs, fromHistory map[string]bool
	// firstOfSeveral holds the first match of each glob that has more than one.
	firstOfSeveral []string
	// gitMoved and unstaged say what earlier git commands of the call have done to the repository.
	gitMoved, unstaged bool
	// commands holds every command so far, in order.
	commands []*command
	// marked holds the secret arguments, and pieces the texts that one may have been put together from.
	marked, pieces []string
	// captured is set once a token has gone into $(…).
	captured bool
	// branches holds the branch that the call has switched to in each worktree, and chosen the clusters and workspaces.
	branches, chosen map[string]string
	// spared counts, for a file with uah's block, the changes that leave the block alone.
	spared map[string]int
	// instructionLinks holds where the root's files of instructions lead, once that is needed.
	instructionLinks []string
	// trial is set in an analysis that only finds out whether a script is plain. It starts no other.
	trial bool
	// listed holds the runs that are recorded already.
	listed                 map[string]bool
	usesWorktrees          bool
	steps, depth, runBytes int
}

// New starts an analysis.
func New(env Env) *Analysis {
	a := &Analysis{
		env: env, contents: map[string]string{}, branches: map[string]string{}, chosen: map[string]string{},
		madeDirs: map[string]bool{}, fromHistory: map[string]bool{}, listed: map[string]bool{},
	}
	a.effects.Facts = map[string][]string{}
	a.scope = scope{places: env.Places, dir: env.Places.Resolve(env.Places.Root, env.Dir, true)}
	return a
}

// Effects ends the analysis. Every list is sorted, except Runs, and none is nil.
func (a *Analysis) Effects() Effects {
	a.settleRemovals()
	a.settleLosses()
	a.settleOutside()
	a.settleSteering()
	e := &a.effects
	e.Secrets = a.secrets()
	for _, list := range []*[]string{&e.Programs, &e.Commands, &e.Reads, &e.Writes, &e.Deletes, &e.Creates, &e.Hosts, &e.Changes, &e.Reaches} {
		*list = sorted(*list)
	}
	for kind, subjects := range e.Facts {
		e.Facts[kind] = sorted(subjects)
	}
	slices.Sort(e.Ports)
	e.Ports = append([]int{}, slices.Compact(e.Ports)...)
	if e.Runs == nil {
		e.Runs = []Run{}
	}
	return *e
}

func sorted(list []string) []string {
	if list == nil {
		return []string{}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// Fact records that the call does a kind of thing to a subject.
func (a *Analysis) Fact(kind, subject string) {
	if a.remote == onHost && changesMachine(kind) {
		kind = "deploy"
	}
	a.effects.Facts[kind] = append(a.effects.Facts[kind], a.spell(subject))
}

func changesMachine(kind string) bool {
	switch kind {
	case "build", "edit", "commit", "install", "configure", "local-infra", "signal", "migrate":
		return true
	}
	return false
}

// unresolved records something that cannot be known before the call runs.
func (a *Analysis) unresolved(what string) { a.Fact("unresolved", what) }
