package command

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/launches"
	"github.com/universal-agent-harness/uah/engine/internal/plan"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/launch"
	"github.com/universal-agent-harness/uah/policies"
)

// serving is one program that a confined command has started and that asks for a launch of its own.
// All that the request says of it comes from that command, and so is not trusted.
type serving struct {
	Commands
	setting
	request launch.Request
	caller  *launches.Launch
	// callerPlan is the caller's plan as it stands on the disk now.
	callerPlan *launch.Plan

	name string
	args []string
	dir  string
	// repo is the repository that holds dir, if there is one.
	repo    tree.Repo
	decided *plan.Decided
	judged  policies.Record
}

var inPlace = launch.Order{InPlace: true}

func (c Commands) serve(ctx context.Context, request launch.Request) (launch.Order, error) {
	v := &serving{Commands: c, request: request, name: request.Argv[0], args: request.Argv[1:], dir: request.In}
	var err error
	if v.setting, v.caller, err = c.launched(ctx, request.Env, request.Launch); err != nil {
		return launch.Order{}, err
	}
	if !filepath.IsAbs(v.dir) {
		return inPlace, nil
	}
	v.site.Temp = v.site.NewTemp(request.Folder)
	if v.callerPlan, err = v.site.Expand(ctx, v.caller.Planned); err != nil {
		return launch.Order{}, err
	}
	switch {
	case v.name == "uah" && v.caller.For != plan.ForProgram:
		return v.serveUah(ctx)
	case !slices.Contains(v.callerPlan.Serve, v.name):
		return inPlace, nil
	case v.caller.For == plan.ForProgram:
		return v.serveHelper(ctx)
	}
	return v.serveProgram(ctx)
}

// locate finds the repository that the program is started in, and follows its folder's links once and for all.
func (v *serving) locate() (err error) {
	if v.dir, err = filepath.EvalSymlinks(v.dir); err != nil {
		return err
	}
	if v.repo, err = tree.Find(v.dir); errors.Is(err, tree.ErrNoRepository) {
		return nil
	}
	return err
}

// decide judges the program as a call of its own, and then asks for its plan.
func (v *serving) decide(ctx context.Context, purpose string, addFacts func(*plan.Input)) (err error) {
	from := callerOf(v.request)
	from.Runtime, from.Session, from.Tier = v.caller.Runtime, v.caller.Session, ""
	if worker := launch.Getenv(v.request.Changed, "UAH_WORKER"); worker != "" {
		from.Worker = worker
	}
	if v.judged, err = v.ExplainAs(ctx, from, callOf(v.request, v.dir, append([]string{v.name}, v.args...))); err != nil {
		return err
	}
	outcome, line := v.judged.Decision.Outcome, v.caller.Planned.Input
	input := v.input(purpose, v.request.Tier)
	input.Demanded, input.Granted = line.Demanded, line.Granted
	lineApproved := line.Call != nil && line.Call.Approved
	if input.Call, err = plan.CallOf(v.judged, lineApproved && outcome == policies.Ask); err != nil {
		return err
	}
	if len(input.Call.Runs) == 0 {
		return errors.New("uah cannot tell what " + v.name + " would do")
	}
	program := &plan.Program{Run: input.Call.Runs[0], Outcome: outcome, Rules: []string{}, Line: []plan.Run{}, LineApproved: lineApproved}
	for _, reason := range slices.Concat(v.judged.Decision.Deny, v.judged.Decision.Ask) {
		program.Rules = append(program.Rules, reason.Rule)
	}
	if line.Call != nil {
		program.Line = slices.DeleteFunc(slices.Clone(line.Call.Runs), func(run plan.Run) bool { return run.Program != program.Run.Program })
	}
	for _, variable := range v.request.Changed {
		name, value, _ := strings.Cut(variable, "=")
		if program.Variables = append(program.Variables, name); strings.HasSuffix(name, "EDITOR") && slices.Contains([]string{"true", ":", "cat"}, value) {
			program.IdleEditors = append(program.IdleEditors, name)
		}
	}
	program.LineLimited = len(v.caller.Planned.Result.Unknown) > 0
	program.Foreign = v.repo.Root != "" && !v.site.Owns(v.repo)
	input.Program = program
	if addFacts != nil {
		addFacts(&input)
	}
	v.decided, err = plan.Decide(ctx, v.rules.Policies, input)
	return err
}

// objections returns why the program is not served.
func (v *serving) objections() []policies.Reason {
	return slices.Concat(v.decided.Record.Decision.Deny, v.decided.Record.Decision.Ask)
}

// unserved lets the program run under its caller's plan. The reason is shown if it is then denied something.
func (v *serving) unserved() launch.Order {
	order := inPlace
	isNamed := slices.ContainsFunc(v.decided.Input.Program.Line, func(run plan.Run) bool { return run.Command == v.decided.Input.Program.Run.Command })
	if reasons := v.objections(); isNamed && reasons[0].Rule != "needs-nothing" {
		order.Say = "uah: " + v.decided.Input.Program.Run.Command + " got no more than a script: " + reasons[0].Message + "\n"
	}
	return order
}

// launchAs journals the program's launch. It starts from the supervisor's environment, not from its caller's.
func (v *serving) launchAs(ctx context.Context, argv []string) (launch.Order, error) {
	event := journal.Launch{
		Stamp: v.caller.Stamp, For: v.decided.Input.Purpose, Call: v.caller.Call, Request: v.caller.Request,
		Summary: v.Summary(callOf(v.request, v.dir, append([]string{v.name}, v.args...))),
	}
	event.Time, event.Decided = time.Now().UTC(), []policies.Record{v.judged}
	v.site.Visit(v.dir)
	order, err := v.order(ctx, v.setting, event, v.decided)
	order.Argv, order.Dir = argv, v.dir
	for _, variable := range v.request.Changed {
		if slices.Contains(v.decided.Result.Pass, launch.NameOf(variable)) {
			order.Set = append(order.Set, variable)
		}
	}
	return order, err
}

func (v *serving) serveProgram(ctx context.Context) (launch.Order, error) {
	program, path := v.site.LookPath(v.name, v.callerPlan)
	var words gitWords
	if v.name == "git" {
		words = splitGit(v.dir, v.args)
		v.dir, v.args = words.dir, slices.Concat(words.options, words.rest)
	}
	if program == "" || v.locate() != nil {
		return inPlace, nil //nolint:nilerr // the program itself will say what is wrong with its folder
	}
	err := v.decide(ctx, plan.ForProgram, func(input *plan.Input) {
		if v.name == "git" {
			v.addGitFacts(input, words)
		}
	})
	if err != nil {
		return launch.Order{}, err
	}
	if len(v.objections()) > 0 {
		return v.unserved(), nil
	}
	args, receiver := v.args, ""
	if v.name == "git" {
		args, receiver = v.gitArguments(words)
	}
	order, err := v.launchAs(ctx, append([]string{program}, args...))
	order.Set = slices.Concat(order.Set, []string{"PATH=" + path}, v.gitVariables(receiver != ""))
	order.Hooks = v.site.HookNames()
	if receiver != "" {
		order.Hooks, order.Receiver = append(order.Hooks, launch.ReceivePack), v.site.Receiving(v.callerPlan, receiver)
	}
	return order, err
}

// serveHelper runs, outside any plan, the user's own program that a served git needs for a key or a password.
// Git itself never gets those, since a link planted in .git could make it print a file.
func (v *serving) serveHelper(ctx context.Context) (launch.Order, error) {
	v.dir = v.Home.Repo.Root
	if err := v.decide(ctx, plan.ForHelper, nil); err != nil {
		return launch.Order{}, err
	}
	name, args := v.name, v.args
	if reasons := v.objections(); len(reasons) > 0 && reasons[0].Next != "" {
		return launch.Order{}, refusedFor(reasons[:1])
	} else if len(reasons) > 0 {
		return inPlace, nil
	} else if name == credentialHelper {
		name, args = "git", []string{"--git-dir=" + v.Home.Repo.GitDir, "credential", credentialVerbs[args[0]]}
	}
	program, path := v.site.LookPath(name, v.callerPlan)
	if program == "" {
		return inPlace, nil
	}
	order, err := v.launchAs(ctx, append([]string{program}, args...))
	order.Set = append(order.Set, "PATH="+path)
	return order, err
}
