package launches

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/plan"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates"
	"github.com/universal-agent-harness/uah/internal/confine"
	"github.com/universal-agent-harness/uah/internal/launch"
	"github.com/universal-agent-harness/uah/internal/process"
	"github.com/universal-agent-harness/uah/policies"
)

// Gates runs the commands of one check.
type Gates struct {
	Home     *home.Home
	Profile  cue.Profile
	Goal     *cue.Goal
	Policies *policies.Set
	// Stamp names the cycle and the worker, if there are any.
	Stamp journal.Stamp
}

// Confine makes a check run its commands confined, if the profile or a confined caller asks for that.
func (g Gates) Confine(rules gates.Rules) gates.Rules {
	if g.Profile.Confines() || os.Getenv(launch.CallerVariable) != "" {
		rules.Confine, rules.Preview = g.run, g.preview
	}
	return rules
}

// planned is a gate's command with its plan.
type planned struct {
	site    *plan.Site
	decided *plan.Decided
	plan    *launch.Plan
}

func (g Gates) planFor(ctx context.Context, command launch.Command) (p planned, err error) {
	if p.site, err = plan.NewSite(ctx, g.Home.Repo, command.Env); err != nil {
		return p, err
	}
	p.site.RuleFiles, p.site.Write, p.site.Secrets = g.Profile.Files, command.Write, command.Hide
	if _, callersRoot, called := strings.Cut(os.Getenv(launch.CallerVariable), ":"); called {
		p.site.Guard(callersRoot)
	}
	p.site.Temp = p.site.NewTemp("gate-" + strconv.Itoa(os.Getpid()))
	if p.decided, err = g.decide(ctx, p.site); err == nil {
		p.plan, err = p.site.Expand(ctx, p.decided)
	}
	return p, err
}

func (g Gates) preview(ctx context.Context) (launch.Preview, error) {
	p, err := g.planFor(ctx, launch.Command{Env: os.Environ()})
	if err != nil {
		return launch.Preview{}, err
	}
	return launch.Preview{Tier: p.plan.Tier, Hide: p.plan.Hide, Read: p.plan.Read, ReadOnly: slices.Concat(p.plan.ReadOnly, p.plan.Absent, p.plan.Empty)}, nil
}

func (g Gates) run(ctx context.Context, command launch.Command) (launch.Outcome, error) {
	p, err := g.planFor(ctx, command)
	if err != nil {
		return launch.Outcome{}, err
	}
	if command.Copy != "" {
		p.site.InCopy(p.plan, command.Copy)
	}
	launched, err := g.record(ctx, command, p.decided)
	if err != nil {
		return launch.Outcome{}, err
	}
	run := gateRun{Gates: g, planned: p, launched: launched}
	return run.toItsEnd(ctx, command)
}

// decide gives a gate that a confined command asked for that command's own plan, so that the caller gains nothing.
func (g Gates) decide(ctx context.Context, site *plan.Site) (*plan.Decided, error) {
	if caller := os.Getenv(launch.CallerVariable); caller != "" {
		return callersPlan(ctx, caller)
	}
	input := plan.NewInput(plan.ForGate, string(confine.Available()), g.Profile, g.Goal)
	input.Git = site.Git()
	decided, err := plan.Decide(ctx, g.Policies, input)
	if err == nil && decided.Record.Decision.Outcome != policies.Allow {
		err = errors.New(slices.Concat(decided.Record.Decision.Deny, decided.Record.Decision.Ask)[0].Message)
	}
	return decided, err
}

// callersPlan reads the plan of the launch "NUMBER:ROOT". The root is not the gate's if the caller moved to a linked worktree.
func callersPlan(ctx context.Context, caller string) (*plan.Decided, error) {
	number, root, _ := strings.Cut(caller, ":")
	seq, _ := strconv.ParseInt(number, 10, 64) // no launch has the number 0
	repo, err := tree.Find(root)
	if err != nil {
		return nil, err
	}
	callers := home.New(repo)
	defer callers.Close()
	store, err := callers.Journal(ctx)
	if err != nil {
		return nil, err
	}
	launched, err := Read(ctx, store.Reader, seq)
	if err != nil {
		return nil, fmt.Errorf("find the plan of the command that called uah: %w", err)
	}
	launched.Planned.Policies, err = storedPolicies(ctx, store.Reader, launched.Planned.Record.Rules)
	return launched.Planned, err
}

func storedPolicies(ctx context.Context, r journal.Reader, digest string) (*policies.Set, error) {
	encoded, err := r.Rules(ctx, digest)
	if err != nil {
		return nil, err
	}
	return policies.Open(encoded)
}

// record creates no journal, so that a check in CI leaves the checkout as it was.
func (g Gates) record(ctx context.Context, command launch.Command, decided *plan.Decided) (launched *Launch, err error) {
	event := journal.Launch{Stamp: g.Stamp, For: plan.ForGate, Summary: g.Home.OneLine(strings.Join(command.Args, " "), "")}
	event.Time, event.Decided = time.Now().UTC(), nil
	if !g.Home.HasJournal() {
		return &Launch{Launch: event, Planned: decided}, nil
	}
	err = g.Home.Update(ctx, journal.Crash, func(tx *journal.Tx) error {
		launched, err = Append(ctx, tx, event, decided)
		return err
	})
	return launched, err
}

// gateRun is one command of a gate, once its launch is on record.
type gateRun struct {
	Gates
	planned
	launched *Launch

	mu     sync.Mutex
	denied []launch.Denial
}

func (r *gateRun) toItsEnd(ctx context.Context, command launch.Command) (launch.Outcome, error) {
	outcome := launch.Outcome{Tier: r.plan.Tier, Plan: r.plan.Digest}
	scrub := slices.DeleteFunc(slices.Clone(r.plan.Scrub), func(name string) bool { return slices.Contains(command.Keep, name) })
	set := r.site.Variables(r.launched.Planned)
	if r.plan.Network == launch.Proxied {
		serving, stop := context.WithCancel(ctx)
		defer stop()
		port, err := r.serveProxy(serving, command.Env)
		if err != nil {
			return outcome, err
		}
		set = append(set, launch.ProxyVariables(port)...)
	}
	cmd := exec.Command(command.Args[0], command.Args[1:]...)
	cmd.Dir, cmd.Env = command.Dir, launch.Environ(command.Env, append(scrub, launch.CallerVariable), set)
	cmd.Stdout, cmd.Stderr = command.Stdout, command.Stderr
	result, err := r.wait(ctx, cmd)
	if err != nil {
		return outcome, err
	}
	outcome.Exit = result.Code
	outcome.Refused, err = r.explain(context.WithoutCancel(ctx), result)
	return outcome, err
}

func (r *gateRun) wait(ctx context.Context, cmd *exec.Cmd) (confine.Result, error) {
	kernelPlan := r.plan.ForKernel()
	kernelPlan.Session, kernelPlan.EndJobs = r.Home.Repo.Root, true
	cmd.SysProcAttr = process.OwnGroup()
	started, err := confine.Start(cmd, kernelPlan, confine.Tier(r.plan.Tier))
	if err != nil {
		return confine.Result{}, err
	}
	end := func() { _ = started.Signal(syscall.SIGKILL) } // it may have ended already
	if r.plan.Tier == string(confine.None) {
		end = func() { _ = process.KillGroup(cmd.Process) }
		defer end()
	}
	defer context.AfterFunc(ctx, end)()
	return started.Wait()
}

func (r *gateRun) serveProxy(ctx context.Context, env []string) (port int, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, fmt.Errorf("start the proxy: %w", err)
	}
	hosts := Hosts{Home: r.Home, Launch: r.launched, Policies: r.Policies, Refused: func(host string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.denied = append(r.denied, launch.Denial{Access: "host", Target: host})
	}}
	go hosts.Serve(ctx, listener, env)
	return listener.Addr().(*net.TCPAddr).Port, nil
}

func (r *gateRun) explain(ctx context.Context, result confine.Result) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	refusal := Explain(ctx, r.site, r.launched.Planned, append(r.denied, launch.DenialsOf(result)...), result.Code != 0)
	if len(refusal.Denied) == 0 || r.launched.Seq == 0 {
		return refusal.Text(""), nil
	}
	return refusal.Text(""), r.Home.Update(ctx, journal.Crash, func(tx *journal.Tx) error {
		_, err := tx.Append(ctx, journal.KindDenial, "", r.launched.Denials(refusal))
		return err
	})
}
