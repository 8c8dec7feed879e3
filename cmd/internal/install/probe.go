package install

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/confine"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/internal/patterns"
)

const (
	probeTimeout = runtimes.HookSeconds * time.Second

	// The probes are only ever put to the hook. No profile can allow the first.
	forbiddenProbe = "uah uninstall"
	harmlessProbe  = "pwd"
)

// probeSession is new each time, because a session stays with the worktree where it was first seen.
var probeSession = own.ProbeSession + strconv.FormatInt(time.Now().UnixMicro(), 36)

// probe runs the installed hook as its runtime would. It takes two calls, since a broken hook blocks too.
func (p *project) probe(ctx context.Context, r runtimes.Runtime) Check {
	line, err := r.Setup.Guard(p.forSetup())
	if err != nil && r.Setup.UserHooksOnly {
		return Check{Status: Failed, Detail: "it has no hook to probe"}
	} else if err != nil {
		return outcome(err, "", "uah init --force")
	}
	if blocked, said := p.send(ctx, line, r.Setup.Probe(probeSession, p.Repo.Root, harmlessProbe)); blocked {
		return Check{Status: Failed, Detail: fmt.Sprintf("its hook blocks even %q: %s", harmlessProbe, said)}
	}
	if blocked, _ := p.send(ctx, line, r.Setup.Probe(probeSession, p.Repo.Root, forbiddenProbe)); !blocked {
		return Check{Status: Failed, Detail: fmt.Sprintf("its hook lets %q through", forbiddenProbe)}
	}
	return Check{Status: OK, Detail: "its hook blocks a forbidden call, and passes a harmless one"}
}

var refusing = patterns.Lazy(`"(permissionDecision|permission|decision|action)":\s*"(deny|block)"`)

func (p *project) send(ctx context.Context, line string, payload any) (blocked bool, said string) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	shell := "sh"
	if exists("/bin/sh") {
		shell = "/bin/sh"
	}
	hook := exec.CommandContext(ctx, shell, "-c", line)
	hook.Dir, hook.Stdin, hook.WaitDelay = p.Repo.Root, bytes.NewReader(encode(payload, "")), time.Second
	out, err := hook.CombinedOutput()
	if said = strings.Join(strings.Fields(string(out)), " "); said == "" && err != nil {
		said = err.Error()
	}
	return err != nil || refusing().Match(out), said
}

func (p *project) obstacles(ctx context.Context, r runtimes.Runtime) (found []Check) {
	if r.Setup.GitHooks {
		found = gitHookObstacles(p)
	}
	if r.Setup.Obstacles != nil {
		for _, o := range r.Setup.Obstacles(ctx, p.forSetup()) {
			check := Check{Status: Failed, Detail: o.Detail, Next: o.Next}
			if o.Partial {
				check.Status = Warning
			}
			found = append(found, check)
		}
	}
	return named(r.Name, found...)
}

// UserStep is the next step for what only a change to the user's own settings can mend.
const UserStep = runtimes.UserStep

// Obstacles lists what keeps the named runtimes, or all that are installed, from running their hooks. It sends no probe.
func Obstacles(ctx context.Context, w *engine.Worktree, names ...string) ([]Check, error) {
	p, err := open(ctx, w)
	if err != nil {
		return nil, err
	}
	p.readProfile()
	asked := p.runtimes
	if len(names) > 0 {
		if asked, err = runtimesNamed(names); err != nil {
			return nil, err
		}
	}
	found := []Check{}
	for _, r := range asked {
		if !slices.Contains(p.Runtimes, r.Name) {
			found = append(found, Check{r.Name, Failed, "its hooks are not installed", "uah init --user --runtime " + r.Name})
			continue
		}
		if _, err := r.Setup.Guard(p.forSetup()); err != nil && !r.Setup.UserHooksOnly {
			found = append(found, named(r.Name, outcome(err, "", "uah init --force"))...)
		}
		found = append(found, p.obstacles(ctx, r)...)
		if _, holding := p.checkHolding(r, string(confine.Available())); len(holding) > 0 && holding[0].Next != "" {
			found = append(found, holding...)
		}
	}
	return found, nil
}
