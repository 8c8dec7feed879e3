package effects

import (
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
)

// Losses is what a call would throw away, in the detail that it takes to find out whose work that is.
type Losses struct {
	// Discards is empty unless it accounts for every subject of the fact "discard".
	Discards []Discard
	// Overwrites lists the repository's files whose whole content is replaced.
	Overwrites []string
	// Created lists the removed files that "lose-file" leaves out because the session made them.
	Created []string
	// Made, if it is set, reports whether one of the session's earlier calls made a file.
	Made func(name string) bool
}

// A Discard is a git command that throws away uncommitted work, and nothing else.
type Discard struct {
	// Subject is how the fact "discard" names it.
	Subject string
	// Dir is absolute. Pathspecs start there, and with none the whole worktree is meant.
	Dir       string
	Pathspecs []string
	// Unstaged, Staged, Untracked and Ignored say which kinds of work go.
	Unstaged, Staged, Untracked, Ignored bool
	// ResetTo is the revision that the branch is moved to, if it is.
	ResetTo string
}

// plainFlags are the flags that do not widen what a discard reaches.
var plainFlags = strings.Fields(`-- -q --quiet -f --force --hard --discard-changes --staged --worktree --source
	-d -x -X --exclude -C --no-pager --detach`)

// noteDiscard works out what a git command discards. It notes nothing where that is not certain.
func (a *Analysis) noteDiscard(c *command) {
	if c.program != "git" {
		return
	}
	if c.Does("commit") && !c.Does("discard") && c.Command != "git fetch" {
		// Unstaging only turns staged work into unstaged work. After any other step, the repository is not as it is now.
		unstages := c.Command == "git restore" || c.Command == "git reset" && !slices.ContainsFunc(c.Operands(), a.isRevision)
		a.unstaged, a.gitMoved = a.unstaged || unstages, a.gitMoved || !unstages
	}
	if !c.Does("discard") || !a.isPlainDiscard(c) {
		return
	}
	discard, ok := scopeOf(c)
	if !ok || discard.Untracked && slices.ContainsFunc(a.effects.Writes, func(name string) bool { return path.Base(name) == ".gitignore" }) {
		return
	}
	discard.Dir, discard.Staged = a.dir, discard.Staged || discard.Unstaged && a.unstaged
	switches := c.Command == "git switch" || c.Command == "git checkout" && discard.Pathspecs == nil
	a.gitMoved = switches || discard.ResetTo != ""
	for _, fact := range c.Facts {
		if fact.Kind == "discard" {
			discard.Subject = fact.Subject
			a.effects.Losses.Discards = append(a.effects.Losses.Discards, discard)
		}
	}
}

func (a *Analysis) isRevision(operand string) bool {
	return operand != "HEAD" && (!known(operand) || !places.Exists(a.absolute(operand)))
}

func (a *Analysis) isPlainDiscard(c *command) bool {
	for name := range a.vars {
		if strings.HasPrefix(name, "GIT_") {
			return false
		}
	}
	return a.remote == "" && !a.gitMoved && len(a.moves) == 0 && known(a.dir+strings.Join(c.args, "")) &&
		!slices.ContainsFunc(c.Flags, func(flag string) bool { return !slices.Contains(plainFlags, flag) })
}

func scopeOf(c *command) (discard Discard, ok bool) {
	operands := c.Operands()
	discard = Discard{Unstaged: true, Staged: true}
	switch c.Command {
	case "git reset":
		if len(operands) == 1 && operands[0] != "HEAD" {
			discard.ResetTo = operands[0]
		}
		return discard, len(operands) <= 1
	case "git restore":
		discard.Pathspecs, discard.Staged = operands, c.Has("--staged", "--source")
	case "git checkout":
		// A revision among the pathspecs matches nothing, or only widens them.
		named := len(c.args) - 1 - slices.Index(c.args, "--")
		if c.Has("--") && named > 0 || !c.Has("--force") {
			discard.Pathspecs = operands
			discard.Staged = len(operands) > 1 && (!c.Has("--") || named < len(operands))
		}
	case "git switch":
	case "git clean":
		discard = Discard{Pathspecs: operands, Untracked: !c.Has("-X"), Ignored: c.Has("-x", "-X", "--exclude")}
		if len(operands) == 0 {
			discard.Pathspecs = []string{"."}
		}
	default:
		return discard, false
	}
	return discard, true
}

// noteOverwrite records that a file's whole content is replaced.
func (a *Analysis) noteOverwrite(name string) {
	if !known(name+a.dir) || !a.places.Local() {
		return
	}
	if place := a.places.Locate(a.absolute(name)); place.Area == places.Repository && places.Exists(place.Path) {
		a.effects.Losses.Overwrites = append(a.effects.Losses.Overwrites, place.Name)
	}
}

// settleLosses must see the facts before their repeats are taken out.
func (a *Analysis) settleLosses() {
	losses := &a.effects.Losses
	if len(losses.Discards) != len(a.effects.Facts["discard"]) {
		losses.Discards = nil
	}
	losses.Overwrites, losses.Made = sorted(losses.Overwrites), a.env.Created
}
