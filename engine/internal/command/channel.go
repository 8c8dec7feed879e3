package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/call"
	"github.com/universal-agent-harness/uah/engine/internal/plan"
	"github.com/universal-agent-harness/uah/engine/internal/session"
	"github.com/universal-agent-harness/uah/internal/git"
	"github.com/universal-agent-harness/uah/internal/launch"
	"github.com/universal-agent-harness/uah/policies"
)

// maxInputFile is past the limit of every file that a listed command reads.
const maxInputFile = 16 << 20

// usualSubcommands holds what "uah log" and the like mean with no subcommand.
var usualSubcommands = map[string]string{"log": "list", "cycle todo": "list", "session": "list"}

// serveUah runs a listed command of uah outside the caller's plan. Its arguments are written afresh,
// so that uah reads them just as they were checked here.
func (v *serving) serveUah(ctx context.Context) (launch.Order, error) {
	if v.locate() != nil || v.repo.Root == "" {
		return inPlace, nil //nolint:nilerr // uah itself will say what is wrong with its folder
	}
	if v.site.Visit(v.dir); !slices.Contains(v.site.Roots, v.repo.Root) {
		return inPlace, nil // a test's own repository, say
	}
	v.args = withSubcommand(v.args)
	if err := v.decide(ctx, plan.ForChannel, nil); err != nil {
		return launch.Order{}, err
	}
	reasons := v.objections()
	isRule := func(rule string) func(policies.Reason) bool {
		return func(r policies.Reason) bool { return r.Rule == rule }
	}
	if i := slices.IndexFunc(reasons, isRule("persons-command")); i >= 0 {
		return launch.Order{}, refusedFor(reasons[i : i+1])
	} else if slices.ContainsFunc(reasons, isRule("not-listed")) {
		return inPlace, nil
	} else if len(reasons) > 0 {
		return launch.Order{}, refusedFor(reasons)
	}
	rewritten := &arguments{serving: v, outputs: map[string]string{}}
	args, err := rewritten.rewrite(ctx)
	if err != nil {
		return launch.Order{}, err
	}
	if err := v.noteOutside(ctx); err != nil {
		return launch.Order{}, err
	}
	self, err := os.Executable()
	if err != nil {
		return launch.Order{}, err
	}
	order, err := v.launchAs(ctx, append([]string{self}, args...))
	order.Set = append(order.Set, fmt.Sprintf("%s=%d:%s", launch.CallerVariable, v.caller.Seq, v.Home.Repo.Root))
	order.Outputs = rewritten.outputs
	return order, err
}

// noteOutside tells the caller's session of the outside content that the command will print. No hook sees a script's commands.
func (v *serving) noteOutside(ctx context.Context) error {
	var sources []string
	for _, source := range gjson.GetBytes(v.judged.Input, "effects.outside.sources").Array() {
		sources = append(sources, source.Str)
	}
	return v.Sessions.NoteOutside(ctx, session.Caller{Runtime: v.caller.Runtime, Session: v.caller.Session}, sources)
}

func withSubcommand(args []string) []string {
	words := slices.IndexFunc(append(slices.Clone(args), "-"), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	if usual := usualSubcommands[strings.Join(args[:words], " ")]; usual != "" {
		return slices.Insert(slices.Clone(args), words, usual)
	}
	return args
}

func refusedFor(reasons []policies.Reason) error {
	return Refused{call.Verdict{Decision: policies.Decision{Deny: reasons}}}
}

func refuseArgument(format string, values ...any) error {
	return refusedFor([]policies.Reason{{Rule: "not-listed", Message: fmt.Sprintf(format, values...), Next: "do without it, or ask a person to run this in their own terminal"}})
}

// arguments rewrites the arguments of one command of uah.
type arguments struct {
	*serving
	outputs map[string]string
	files   int
}

func (a *arguments) rewrite(ctx context.Context) ([]string, error) {
	channel := a.decided.Result.Channel
	args := strings.Fields(channel.Command)
	if len(a.args) < len(args) || !slices.Equal(a.args[:len(args)], args) {
		return nil, refuseArgument("uah has no such command.")
	}
	var operands []string
	for rest := a.args[len(args):]; len(rest) > 0; rest = rest[1:] {
		if rest[0] == "--" {
			operands = append(operands, rest[1:]...)
			break
		}
		if !strings.HasPrefix(rest[0], "-") || rest[0] == "-" {
			operands = append(operands, rest[0])
			continue
		}
		flag, value, joined := strings.Cut(rest[0], "=")
		takes := channel.Flags[flag]
		if takes == "nothing" {
			args = append(args, rest[0])
			continue
		}
		if !joined && len(rest) > 1 {
			value, rest = rest[1], rest[1:]
		}
		value, err := a.value(ctx, flag, takes, value)
		if err != nil {
			return nil, err
		}
		if flag == "-n" {
			flag = "--limit" // only a long flag can be joined to its value
		}
		args = append(args, flag+"="+value)
	}
	return a.withOperands(ctx, args, operands)
}

func (a *arguments) withOperands(ctx context.Context, args, operands []string) ([]string, error) {
	if len(operands) > 0 {
		args = append(args, "--")
	}
	for _, operand := range operands {
		value, err := a.value(ctx, operand, a.decided.Result.Channel.Operands, operand)
		if err != nil {
			return nil, err
		}
		args = append(args, value)
	}
	return args, nil
}

func (a *arguments) value(ctx context.Context, flag, takes, value string) (string, error) {
	switch takes {
	case "text":
		return value, nil
	case "input":
		return a.input(value)
	case "commit":
		return a.commit(ctx, value)
	case "output":
		format, file, named := strings.Cut(value, "=")
		if flag != "--output" || !named {
			return a.output(value)
		}
		staged, err := a.output(file)
		return format + "=" + staged, err
	}
	return "", refuseArgument("A confined command may not give uah the flag %s.", flag)
}

// stage names a file in the launch's own folder, which no confined command can write.
func (a *arguments) stage(name string) (string, error) {
	a.files++
	dir := filepath.Join(a.request.Folder, launch.FilesFolder, strconv.Itoa(a.files))
	return filepath.Join(dir, filepath.Base(name)), os.MkdirAll(dir, 0o700)
}

// output has uah write a copy. The caller puts it in place itself, as far as its own plan lets it.
func (a *arguments) output(name string) (string, error) {
	staged, err := a.stage(name)
	a.outputs[staged] = absolute(a.dir, name)
	return staged, err
}

// input gives uah a copy of a file that the caller may read, so that no link can be swapped in afterwards.
func (a *arguments) input(name string) (string, error) {
	if name == "-" {
		return name, nil
	}
	path := absolute(a.dir, name)
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	opened, err := os.Readlink("/proc/self/fd/" + strconv.Itoa(int(file.Fd())))
	info, unknown := file.Stat()
	if err := errors.Join(err, unknown); err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || strings.HasPrefix(opened, "/proc/") || a.site.Hides(a.callerPlan, opened) {
		return "", refuseArgument("The command's plan does not let it read %s.", name)
	}
	if opened == path && filepath.Dir(path) == filepath.Join(a.Home.Repo.Root, cue.Dir) {
		return name, nil // it cannot change, and a goal is known by its path
	}
	text, err := io.ReadAll(io.LimitReader(file, maxInputFile))
	if err != nil {
		return "", err
	}
	staged, err := a.stage(name)
	if err == nil {
		err = os.WriteFile(staged, text, 0o600)
	}
	return staged, err
}

// commit takes a base only if it has no rules but the worktree's own, since a script can make any commit.
func (a *arguments) commit(ctx context.Context, ref string) (string, error) {
	id, err := a.Home.Repo.Resolve(ctx, ref)
	if err != nil {
		return "", err
	}
	g := git.Git{Root: a.Home.Repo.Root}
	if own, err := g.Line(ctx, "ls-tree", "--name-only", id, "--", cue.Dir); err != nil || own == "" {
		return id, err
	}
	differing, err := g.Line(ctx, slices.Concat([]string{"diff", "--name-only", id, "--", cue.Dir, ":!" + cue.Dir + "/goal.*"}, slices.DeleteFunc(slices.Clone(a.rules.Profile.Files), filepath.IsAbs))...)
	if err == nil && differing != "" {
		err = refuseArgument("The rules at %s are not this worktree's, and a confined command may not choose its own.", ref)
	}
	return id, err
}
