package effects

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// git reads what the table cannot: settings, refspecs, and words that are a
// revision or a path depending on what exists.
func (a *Analysis) git(c *command) {
	for _, setting := range c.All("setting") {
		key, value, _ := strings.Cut(setting, "=")
		a.gitSetting(key, value)
	}
	a.gitObjects(c)
	switch subcommand, _, _ := strings.Cut(strings.TrimPrefix(c.Command, "git "), " "); subcommand {
	case "push", "send-pack":
		a.gitPush(c, c.Operands())
	case "subtree":
		if c.Does("push") {
			a.gitPush(c, c.Operands())
		}
	case "checkout":
		a.gitCheckout(c)
		a.noteBranch(c)
	case "switch":
		a.noteBranch(c)
	case "sparse-checkout":
		a.gitSparseCheckout(c)
	case "config":
		a.gitConfig(c)
	case "fetch", "pull", "ls-remote", "remote":
		a.gitFetch(c)
	case "clone":
		if repository := c.Last("from"); repository != "" {
			if strings.Contains(repository, ":") {
				a.reach(c, repository)
			}
			dir := cmp.Or(c.Last("into"), strings.TrimSuffix(path.Base(repository), ".git"))
			a.fillDir(dir, a.hole(hole{label: repository, taint: taint{downloaded: strings.Contains(repository, ":")}}))
		}
	case "commit":
		if skipped := a.vars["SKIP"]; skipped != nil { // pre-commit's way to leave hooks out
			a.Fact("skip-hooks", "SKIP="+strings.Join(skipped, " "))
		}
	case "clean":
		a.gitClean(c)
	case "worktree":
		a.gitWorktree(c)
	case "add":
		a.gitAdd(c)
	case "grep":
		a.grep(c)
	case "mv":
		a.copyFiles(c)
	case "apply", "am":
		a.patchCommand(c)
	case "rev-parse":
		a.gitRevParse(c)
	case "branch":
		a.gitBranch(c)
	case "restore":
		a.gitRewrites(c, c.Operands())
	case "ls-files", "diff":
		a.gitNames(c, subcommand)
	}
	if len(c.hosts) > 0 {
		a.outgoing(c)
	}
	if c.Does("discard") && !c.Has("--git-dir", "--work-tree") && a.inScratchRepository() {
		c.Become("commit")
	}
}

func (a *Analysis) gitWorktree(c *command) {
	a.usesWorktrees = true
	if operands := c.Operands(); c.Does("discard") && len(operands) == 1 && a.madeDirs[a.absolute(operands[0])] && !places.Exists(a.absolute(operands[0])) {
		c.Become("commit") // The call made it.
	}
	dir := c.Last("worktree")
	if dir == "" {
		return
	}
	// A new worktree beside the repository replaces nothing.
	place := a.places.Locate(a.absolute(dir))
	beside, ok := strings.CutPrefix(place.Path, path.Dir(a.places.Root)+"/")
	if ok && known(beside) && place.Area != places.Repository && !place.Is(places.Secret|places.Harness|places.Rules|places.History) && beside[0] != '.' && !places.Exists(place.Path) {
		a.madeDirs[place.Path] = true
		a.effects.Writes = append(a.effects.Writes, place.Name)
	} else {
		a.makeDir(dir)
	}
	a.noteWorktree(c, place.Path)
}

// gitSparseCheckout knows that git deletes the ignored files of each folder that leaves the cone.
func (a *Analysis) gitSparseCheckout(c *command) {
	if !c.Is("narrows") || c.Has("--no-cone") || !a.places.Local() || a.dir != a.places.Root {
		return
	}
	ignored, err := a.places.IgnoredWork()
	if err != nil {
		a.unresolved("which files would leave the checkout (" + err.Error() + ")")
	}
	for _, name := range ignored {
		stays := func(dir string) bool {
			return places.Within(path.Clean(dir), name) || places.Within(path.Dir(name), path.Clean(dir))
		}
		if strings.Contains(name, "/") && !slices.ContainsFunc(c.Operands(), stays) {
			if tracked, _ := a.places.Tracked(strings.SplitN(name, "/", 2)[0]); len(tracked) > 0 { // Git leaves a folder that it tracks nothing in.
				a.Fact("lose-file", name)
			}
		}
	}
}

// gitObjects notes the files that are shown out of history, as in git show HEAD:FILE.
func (a *Analysis) gitObjects(c *command) {
	for _, object := range c.All("object") {
		if _, file, ok := strings.Cut(object, ":"); ok && file != "" {
			object = file
			a.fromHistory[a.absolute(file)] = true
		}
		if known(object) && places.IsSecretName(object) && !c.Is("blind") {
			c.input, c.readAny = c.input+a.read(object), true
		}
	}
}

func (a *Analysis) gitRevParse(c *command) {
	switch {
	case c.Has("--show-toplevel"):
		c.print(a.root() + "\n")
	case c.Has("--git-dir", "--git-common-dir", "--absolute-git-dir", "--git-path"):
		c.print(path.Join(a.places.Root, ".git", c.Last("in-git")) + "\n")
	case c.Has("--abbrev-ref") && slices.Contains(c.args, "HEAD"):
		c.print(cmp.Or(a.branch(), "HEAD") + "\n")
	}
}

// inScratchRepository reports whether git would work on a repository in the temp
// folder that holds nobody's work, and is not a linked worktree of one that does.
func (a *Analysis) inScratchRepository() bool {
	if !known(a.dir) || a.vars["GIT_DIR"] != nil || a.vars["GIT_WORK_TREE"] != nil || a.usesWorktrees {
		return false
	}
	for dir := a.dir; dir != path.Dir(dir); dir = path.Dir(dir) {
		if places.Exists(dir+"/.git") && !places.IsDir(dir+"/.git") {
			return false
		}
	}
	return a.places.Locate(a.dir).Area == places.Temp
}

// gitClean knows that cleaning only build output loses nothing.
func (a *Analysis) gitClean(c *command) {
	paths := c.Operands()
	if len(paths) > 0 && !c.DryRun && !slices.ContainsFunc(paths, func(name string) bool {
		return !known(name+a.dir) || !a.places.Locate(a.absolute(name)).Is(places.Output|places.Leftover)
	}) {
		c.Become("edit")
		for _, name := range paths {
			a.delete(name)
		}
	}
}

// gitSetting notes what a setting makes git do: skip hooks, or run a command.
func (a *Analysis) gitSetting(key, value string) {
	for _, kind := range programs.Classify("(git-setting)", key) {
		switch kind {
		case "command":
			a.shell(strings.TrimPrefix(value, "!"), "git", "")
		case "proxy":
			a.through(kind, value)
		case "expiry":
			if programs.Listed("(at-once)", value) {
				a.Fact("discard", "git's "+key)
			}
		case "refspec":
			if strings.HasPrefix(value, "+") || strings.HasPrefix(value, ":") || value == "true" {
				a.Fact("rewrite-remote", "git's "+key)
			} else if _, to, _ := strings.Cut(value, ":"); programs.Listed("(shared-ref)", strings.TrimPrefix(to, "refs/heads/")) {
				a.Fact("push-shared", "git's "+key)
			}
		case "alias":
			if line, ok := strings.CutPrefix(value, "!"); ok {
				a.shell(line, "git", "")
			} else {
				a.shell("git "+value, "git", "")
			}
		default:
			a.Fact(kind, "git's "+key)
		}
	}
}

func (a *Analysis) gitConfig(c *command) {
	operands := c.Operands()
	if len(operands) > 0 && slices.Contains([]string{"set", "unset", "get", "list"}, operands[0]) {
		c.Flags = append(c.Flags, "--"+operands[0])
		operands = operands[1:]
	}
	if c.Is("gets") || c.Has("--get", "--list") || len(operands) < 2 && !c.Has("--unset", "--unset-all", "--remove-section", "--edit") {
		c.input += a.mention(c.Last("file"))
		return
	}
	c.Become("configure")
	operands = append(operands, "", "")
	a.gitSetting(operands[0], operands[1])
	switch {
	case !known(operands[0]):
		a.unresolved("the git setting " + operands[0])
	case c.Has("--global", "--system"):
		a.write(a.value("HOME") + "/.gitconfig")
	case c.Has("--file"):
		a.write(c.Last("file"))
	}
}

func (a *Analysis) gitCheckout(c *command) {
	operands := c.Operands()
	isPath := func(name string) bool {
		return name == "." || strings.ContainsAny(name, "*") || strings.HasPrefix(name, ":") || known(name) && places.Exists(a.absolute(name))
	}
	switch {
	case c.Has("-b", "-B", "--orphan"):
	case c.Has("--ours", "--theirs"):
		a.gitTakeSide(c, operands)
	case c.Has("--") && c.args[len(c.args)-1] != "--", len(operands) > 1, slices.ContainsFunc(operands, isPath):
		c.Facts = append(c.Facts, programs.Fact{Kind: "discard", Subject: "git checkout of files"})
		a.gitRewrites(c, operands)
	}
}

// gitRewrites notes the files that are given another commit's content, which is a change like any other.
func (a *Analysis) gitRewrites(c *command, operands []string) {
	source := c.Last("source")
	if c.Command == "git checkout" && len(operands) > 1 && !places.Exists(a.absolute(operands[0])) && c.args[slices.Index(c.args, "checkout")+1] != "--" {
		source, operands = operands[0], operands[1:]
	}
	if source == "" || source == "HEAD" || !c.Does("discard") {
		return
	}
	for _, name := range operands {
		if known(name) && !strings.HasPrefix(name, ":") {
			a.writeTree(name, nil)
		}
	}
}

// gitTakeSide follows checkout --ours and --theirs. They settle a conflict, but put back the staged version of any other file.
func (a *Analysis) gitTakeSide(c *command, paths []string) {
	var names []string
	for _, name := range paths {
		if place := a.places.Locate(a.absolute(name)); known(place.Path) && place.Area == places.Repository {
			names = append(names, place.Name)
		}
	}
	if len(names) == 0 {
		return
	}
	if edited, err := a.places.Edited(names[:min(len(names), gitBatch)]...); err != nil || len(edited) > 0 {
		c.Facts = append(c.Facts, programs.Fact{Kind: "discard", Subject: "git checkout of files"})
	}
}

// gitAdd notes a secret file on its way into history.
func (a *Analysis) gitAdd(c *command) {
	for _, name := range c.Operands() {
		if known(name) && places.IsSecretName(name) && !c.DryRun {
			a.read(name)
		}
	}
}

// gitNames knows which files git lists, in case they are handed on to be changed.
func (a *Analysis) gitNames(c *command, subcommand string) {
	if subcommand == "diff" && !c.Has("--name-only") {
		return
	}
	files := a.under(".")
	files.from = trackedByGit
	if subcommand == "diff" || c.Has("--others", "--modified") {
		files.from = unsavedInGit
	}
	if specs := c.Operands(); subcommand == "ls-files" && len(specs) > 0 {
		dir := a.dir + "/"
		files.keep = func(name string, _ bool) bool {
			name = strings.TrimPrefix(name, dir)
			return slices.ContainsFunc(specs, func(spec string) bool {
				return programs.Match(spec, name) || places.Within(path.Clean(spec), name) || spec == "."
			})
		}
	}
	c.print(a.anyOf("$("+c.Command+")", files) + "\n")
}
