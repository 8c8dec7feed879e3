package effects

import (
	"cmp"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// gitPush judges each ref that is pushed to. The first operand is the remote.
func (a *Analysis) gitPush(c *command, operands []string) {
	if len(operands) > 0 && strings.Contains(operands[0], ":") {
		a.reach(c, operands[0])
	}
	if c.DryRun {
		return
	}
	if len(operands) < 2 {
		operands = []string{"", "HEAD"}
	}
	for _, refspec := range operands[1:] {
		a.pushRefspec(c, refspec)
	}
}

func (a *Analysis) pushRefspec(c *command, refspec string) {
	from, to, mapped := strings.Cut(refspec, ":")
	if !mapped {
		to = from
	}
	to = strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(to, "+"), "refs/"), "heads/")
	if strings.HasPrefix(to, "tags/") {
		to = "refs/" + to
	} else if to == "HEAD" || to == "@" {
		to = a.branch()
	}
	add := func(kind string) { c.Facts = append(c.Facts, programs.Fact{Kind: kind, Subject: "git push " + to}) }
	if !known(to) {
		a.unresolved("the branch " + to + " that is pushed")
		return
	}
	shared := programs.Classify("(shared-ref)", to)
	if len(shared) == 0 && (to == "*" || a.isDefaultBranch(to)) {
		shared = []string{"push-shared"}
	}
	switch {
	case from == "" || from[0] == '+', len(shared) > 0 && c.Has("--force-with-lease"):
		add("rewrite-remote")
	case len(shared) > 0:
		add(shared[0])
	}
}

func (a *Analysis) isDefaultBranch(name string) bool {
	if !a.places.Local() {
		return false
	}
	defaults, err := a.places.DefaultBranches()
	if err != nil {
		a.unresolved("the remote's default branch (" + err.Error() + ")")
	}
	return slices.Contains(defaults, name)
}

// noteBranch remembers the branch that a checkout leaves checked out, for a push later in the call.
func (a *Analysis) noteBranch(c *command) {
	name := c.Last("branch")
	if operands := c.Operands(); name == "" && len(operands) == 1 && !c.Has("--") && !c.Does("discard") {
		name = strings.TrimPrefix(operands[0], "origin/")
	}
	// A checkout that fails leaves the branch as it was, so only a shared one counts unless the call stops there.
	if name != "" && a.dir == a.root() && (a.guarded || a.vars["-e"] != nil || c.Last("branch") != "" || programs.Listed("(shared-ref)", name)) {
		a.branches[a.dir] = name
	}
}

func (a *Analysis) gitBranch(c *command) {
	if c.Has("--show-current") {
		c.print(a.branch() + "\n")
	}
	if c.Does("discard") && a.deletesOnlyCopies(c) {
		c.Become("commit")
	}
	// Renaming a branch by force replaces the one that had the name.
	if operands := c.Operands(); c.Has("-M") && len(operands) > 0 && a.dir == a.root() {
		if name := operands[len(operands)-1]; name != a.branch() && known(name) && a.places.HasOwnCommits(name) {
			c.Become("discard")
		}
	}
}

// deletesOnlyCopies reports whether a command deletes branches, all of whose work is on another ref too.
func (a *Analysis) deletesOnlyCopies(c *command) bool {
	names := c.Operands()
	plain := func(flag string) bool {
		return slices.Contains([]string{"-D", "-d", "--delete", "--force", "-q", "--quiet"}, flag)
	}
	if !c.Has("-D", "-d", "--delete") || slices.ContainsFunc(c.Flags, func(flag string) bool { return !plain(flag) }) {
		return false
	}
	if len(names) == 0 || !known(strings.Join(names, "")) || !a.places.Local() || a.dir != a.places.Root || a.vars["GIT_DIR"] != nil {
		return false
	}
	// Git is asked about the refs as they are now, so nothing earlier in the call may have moved one.
	for _, earlier := range a.commands {
		switches := (earlier.Command == "git checkout" || earlier.Command == "git switch") && len(earlier.Flags) == 0
		if earlier != c && !switches && slices.ContainsFunc(earlier.Facts, func(fact programs.Fact) bool { return fact.Kind != "read" }) {
			return false
		}
	}
	isShared := func(name string) bool { return programs.Listed("(shared-ref)", name) || a.isDefaultBranch(name) }
	return !slices.ContainsFunc(names, isShared) && a.places.HeldElsewhere(names, a.branch())
}

// gitFetch notes a refspec that forces a local branch to match the remote's.
func (a *Analysis) gitFetch(c *command) {
	for _, operand := range c.Operands() {
		if strings.Contains(operand, "://") || strings.HasPrefix(operand, "git@") {
			a.reach(c, operand)
			continue
		}
		_, to, _ := strings.Cut(operand, ":")
		to = strings.TrimPrefix(to, "refs/heads/")
		if forced := strings.HasPrefix(operand, "+") || c.Has("--force"); forced && !c.DryRun && (to == "*" || to == cmp.Or(a.branch(), "HEAD") || programs.Listed("(shared-ref)", to) && !strings.HasPrefix(to, "refs/")) {
			c.Facts = append(c.Facts, programs.Fact{Kind: "discard", Subject: c.Command + " " + operand})
		}
	}
}
