package command

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/plan"
	"github.com/universal-agent-harness/uah/internal/launch"
)

// credentialHelper is what git runs for the helper "uah".
const credentialHelper = "git-credential-uah"

// credentialVerbs gives, for what git asks of a helper, the same request to the user's own helpers.
var credentialVerbs = map[string]string{"get": "fill", "store": "approve", "erase": "reject"}

// gitWords is a git command line, cut at its subcommand.
type gitWords struct {
	// dir is where -C leads. options holds the other options before the subcommand, and settings what they set.
	dir               string
	options, settings []string
	// rest is the subcommand and its arguments.
	rest []string
}

func splitGit(dir string, args []string) gitWords {
	w := gitWords{dir: dir, settings: []string{}}
	for ; len(args) > 0 && strings.HasPrefix(args[0], "-"); args = args[1:] {
		switch {
		case args[0] == "-C" && len(args) > 1 && filepath.IsAbs(args[1]):
			w.dir, args = args[1], args[1:]
		case args[0] == "-C" && len(args) > 1:
			w.dir, args = w.dir+string(filepath.Separator)+args[1], args[1:]
		case args[0] == "-c" && len(args) > 1:
			w.options, w.settings, args = append(w.options, args[:2]...), append(w.settings, launch.NameOf(args[1])), args[1:]
		default:
			w.options, w.settings = append(w.options, args[0]), append(w.settings, launch.NameOf(args[0]))
		}
	}
	w.rest = args
	return w
}

func (w gitWords) subcommand() string {
	if len(w.rest) == 0 {
		return ""
	}
	return w.rest[0]
}

// parts sorts the words after the subcommand. A flag's value is taken for an operand.
func (w gitWords) parts() (flags, operands []string) {
	flags = []string{}
	for _, arg := range w.rest[min(1, len(w.rest)):] {
		if strings.HasPrefix(arg, "-") {
			flags = append(flags, launch.NameOf(arg))
		} else {
			operands = append(operands, arg)
		}
	}
	return flags, operands
}

func (v *serving) addGitFacts(input *plan.Input, w gitWords) {
	flags, operands := w.parts()
	input.Program.Git = &plan.GitWords{Settings: w.settings, Args: flags}
	switch w.subcommand() {
	case "config":
		if len(operands) > 0 && slices.Contains([]string{"set", "unset"}, operands[0]) {
			operands = operands[1:]
		}
		// With a flag's value in its place, the first operand is no plain key, and git is not served.
		input.Program.Git.Settings = slices.Concat(w.settings, []string{v.Home.OneLine(cmp.Or(operands...), "")})
	case "worktree":
		for _, operand := range operands {
			if name := v.site.WorktreeAt(absolute(v.dir, operand)); name != "" {
				input.Call.Writes = append(input.Call.Writes, name)
			}
		}
	case "clone":
		input.Program.Foreign = false // it reads no repository but the one that it makes
	}
}

// gitArguments names the repository outright, so that a script cannot put another in its place meanwhile.
// For a push to a folder it also returns that folder, whose hooks must not run with git's own rights.
func (v *serving) gitArguments(w gitWords) (args []string, receiver string) {
	args = slices.Clone(w.options)
	if v.repo.Root != "" && w.subcommand() != "clone" {
		args = append(args, "--git-dir="+v.repo.GitDir, "--work-tree="+v.repo.Root)
	}
	if w.subcommand() == "push" {
		receiver = v.pushFolder(w)
	}
	if receiver == "" {
		return append(args, w.rest...), ""
	}
	standIn := filepath.Join(v.request.Folder, launch.HooksFolder, launch.ReceivePack)
	return slices.Concat(args, []string{"push", "--receive-pack=" + Line([]string{standIn})}, w.rest[1:]), receiver
}

// pushFolder returns the folder that a push goes to, or "" for another machine. A wrong guess only fails the push.
func (v *serving) pushFolder(w gitWords) string {
	_, operands := w.parts()
	setting, branch := v.site.GitSetting, "branch."+v.repo.Branch()
	remote := cmp.Or(append(operands[:min(1, len(operands))], setting(branch+".pushremote"), setting("remote.pushdefault"), setting(branch+".remote"), "origin")...)
	url := cmp.Or(setting("remote."+remote+".pushurl"), setting("remote."+remote+".url"))
	if v.repo.CommonDir != v.Home.Repo.CommonDir {
		url = v.site.SettingOf(v.repo, "remote."+remote+".url")
	}
	url = strings.TrimPrefix(cmp.Or(url, remote), "file://")
	if host, _, remote := strings.Cut(url, ":"); remote && !strings.Contains(host, "/") {
		return ""
	}
	return absolute(v.repo.Root, url)
}

// gitVariables make every git under a served program hand back its hooks, and ask uah for credentials.
func (v *serving) gitVariables(toFolder bool) []string {
	settings := [][2]string{
		{"core.hooksPath", filepath.Join(v.request.Folder, launch.HooksFolder)}, {"core.fsmonitor", "false"},
		{"credential.helper", ""}, {"protocol.ext.allow", "never"},
	}
	if slices.Contains(v.decided.Result.Serve, credentialHelper) {
		settings = append(settings, [2]string{"credential.helper", "uah"})
	}
	if !toFolder && (v.name != "git" || v.decided.Input.Program.Run.Command == "git push") {
		settings = append(settings, [2]string{"protocol.file.allow", "never"})
	}
	first, _ := strconv.Atoi(launch.Getenv(v.request.Env, "GIT_CONFIG_COUNT")) // there are usually none
	variables := []string{"GIT_CONFIG_COUNT=" + strconv.Itoa(first+len(settings))}
	for i, setting := range settings {
		n := strconv.Itoa(first + i)
		variables = append(variables, "GIT_CONFIG_KEY_"+n+"="+setting[0], "GIT_CONFIG_VALUE_"+n+"="+setting[1])
	}
	return variables
}

func absolute(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}
