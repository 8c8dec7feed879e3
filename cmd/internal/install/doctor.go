package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	goruntime "runtime"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/gates"
)

// Status is how one check came out. Only [OK] and [Warning] are healthy.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failed  Status = "failed"
)

// Check is one line of a diagnosis.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	// Next is what would mend it.
	Next string `json:"next,omitempty"`
}

// Diagnosis says whether a worktree is governed as its files claim.
type Diagnosis struct {
	Healthy bool `json:"healthy"`
	// Tier is that at which uah itself confines commands here: "full", "basic" or "none".
	Tier     string          `json:"tier"`
	Checks   []Check         `json:"checks"`
	Runtimes []RuntimeHealth `json:"runtimes"`
}

// RuntimeHealth is one installed runtime's part of a diagnosis.
type RuntimeHealth struct {
	Name string `json:"name"`
	// Enforcing is true if its hook blocked the probe, and nothing is known to keep it from running that hook.
	Enforcing bool `json:"enforcing"`
	// Tier is that of its commands, which may also be "runtime".
	Tier   string             `json:"tier"`
	Checks []Check            `json:"checks"`
	Can    runtimes.Abilities `json:"can"`
}

func healthy(checks []Check) bool {
	return !slices.ContainsFunc(checks, func(c Check) bool { return c.Status != OK && c.Status != Warning })
}

// outcome is a check that passes, with detail, unless there is an error. An error may end with its own next step.
func outcome(err error, detail, next string) Check {
	if err == nil {
		return Check{Status: OK, Detail: detail}
	}
	cause, own, found := strings.Cut(err.Error(), "\nnext: ")
	if found {
		next = own
	}
	return Check{Status: Failed, Detail: cause, Next: next}
}

func named(name string, checks ...Check) []Check {
	for i := range checks {
		checks[i].Name = name
	}
	return checks
}

// Diagnose checks all that governs the worktree. A fault is a finding, never an error.
func Diagnose(ctx context.Context, w *engine.Worktree, version string) Diagnosis {
	d := Diagnosis{Tier: noTier, Runtimes: []RuntimeHealth{}}
	d.Checks = slices.Concat(named("binary", checkBinary(version)), checkRules(ctx, w), named("journal", checkJournal(ctx, w)), named("keys", checkKeys(ctx, w)))
	p, err := open(ctx, w)
	var drift []Change
	if err == nil {
		drift, err = p.drift()
		p.readProfile()
		var launcher Check
		d.Tier, launcher = p.checkLauncher()
		d.Checks = slices.Concat(d.Checks, p.checkCopies(), p.checkEdition(), []Check{launcher})
		for _, r := range p.runtimes {
			tier, holding := p.checkHolding(r, d.Tier)
			checks := slices.Concat(p.obstacles(ctx, r), named(r.Name, p.probe(ctx, r)), holding)
			d.Runtimes = append(d.Runtimes, RuntimeHealth{r.Name, healthy(checks), tier, checks, r.Setup.Can})
		}
	}
	files := outcome(err, "as the profile and the templates give them", "")
	if err == nil && len(drift) > 0 {
		files = Check{Status: Warning, Detail: fmt.Sprintf("%d differ from their source, such as %s", len(drift), drift[0].Path), Next: "uah verify"}
	}
	d.Checks = slices.Concat(d.Checks, named("files", files), checkNotify(w), checkAgreements(w))
	if until, paused := w.PausedUntil(); paused {
		d.Checks = append(d.Checks, Check{"pause", Failed, "calls pass unchecked until " + until.Local().Format(time.TimeOnly), "uah pause --end"})
	}
	d.Healthy = healthy(d.Checks) && !slices.ContainsFunc(d.Runtimes, func(r RuntimeHealth) bool { return !r.Enforcing })
	return d
}

func checkBinary(version string) Check {
	hook := program(runtimes.HookProgram)
	if hook == "" {
		return Check{Status: Failed, Detail: runtimes.HookProgram + " is neither on the PATH nor beside uah", Next: runtimes.InstallLine + runtimes.NewestHookForm.OtherWays()}
	}
	return Check{Status: OK, Detail: "uah " + version + ", with " + hook}
}

func checkRules(ctx context.Context, w *engine.Worktree) []Check {
	rules, err := w.Rules()
	if err != nil {
		unread := Check{Status: Failed, Detail: "not checked, because the rules cannot be read"}
		return slices.Concat(named("contracts", outcome(err, "", "mend the file")), named("policies", unread), named("plugins", unread))
	}
	goal := "no goal"
	if rules.Goal != nil {
		goal = "goal " + rules.Goal.ID
	}
	plugins := gates.LoadPlugins(ctx, gates.Rules{Profile: rules.Profile, Files: os.DirFS(w.Repo.Root)})
	return slices.Concat(
		named("contracts", outcome(nil, "profile "+rules.Profile.Extends+", "+goal, "")),
		named("policies", outcome(rules.Policies.Compile(ctx), "they compile", "mend the file")),
		named("plugins", outcome(plugins, "each one loads in the sandbox", "")),
	)
}

func checkJournal(ctx context.Context, w *engine.Worktree) Check {
	if !w.HasJournal() {
		return Check{Status: OK, Detail: "nothing recorded yet"}
	}
	j, err := w.Journal(ctx)
	if err != nil {
		return outcome(err, "", "uah log verify")
	}
	head, err := j.Verify(ctx)
	return outcome(err, fmt.Sprintf("the chain is whole, to event %d", head.Seq), "uah log verify")
}

func checkKeys(ctx context.Context, w *engine.Worktree) Check {
	profile, _ := w.Profile() // its faults are reported under contracts
	for name, text := range profile.Approvals.Keys {
		if _, err := sign.ParsePublicKey(text); err != nil {
			return outcome(fmt.Errorf("the profile's approval key %q: %w", name, err), "", "mend it in the profile")
		}
	}
	prefix, err := sign.DefaultPrefix()
	if err != nil {
		return outcome(err, "", "set HOME")
	}
	private, err := os.Stat(prefix + sign.PrivateSuffix)
	if errors.Is(err, os.ErrNotExist) {
		return Check{Status: OK, Detail: "an evidence key will be made on first use"}
	}
	if err == nil && private.Mode().Perm()&0o077 != 0 && goruntime.GOOS != "windows" {
		return Check{Status: Failed, Detail: "other users can read the evidence key", Next: "chmod 600 " + runtimes.ShellQuote(prefix+sign.PrivateSuffix)}
	}
	public, err := sign.ReadPublicKey(ctx, prefix+sign.PublicSuffix)
	if err != nil {
		return outcome(err, "", "")
	}
	return Check{Status: OK, Detail: "evidence key " + public.Fingerprint()}
}
