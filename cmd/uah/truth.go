package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/gates"
	"github.com/universal-agent-harness/uah/policies"
)

func init() {
	register("truth", forAuditors, "Show which claims are proven, and whether the whole qualifies.", &truthCmd{})
}

type truthCmd struct {
	Show    truthShowCmd   `cmd:"" default:"withargs" help:"Run every gate and print the table. This is the default."`
	Promote truthChangeCmd `cmd:"" help:"Raise a claim's status, as far as its proof reaches."`
	Demote  truthChangeCmd `cmd:"" help:"Lower a claim's status."`
}

func (truthCmd) Help() string {
	return "Examples:\n\n  uah truth\n  uah truth promote search --to operational --reason 'The holdout gate passes.'"
}

type truthShowCmd struct{ formatFlag }

func (c truthShowCmd) Run(in *invocation) error {
	proof, err := gateCheckCmd{}.check(in)
	if err != nil {
		return err
	}
	standings, err := proof.Standings()
	if err != nil {
		return err
	}
	passing, blocking := 0, []string{}
	for _, gate := range proof.Gates {
		if gate.Verdict == gates.Pass {
			passing++
		} else if gate.Verdict != gates.Skipped {
			blocking = append(blocking, gate.Name)
		}
	}
	qualification := term.Good.Of("QUALIFIED")
	if proof.Verdict != gates.Pass {
		qualification = term.Bad.Of("BLOCKED")
	}
	if c.json() {
		err = in.out.JSON(map[string]any{
			"version": 1, "qualification": qualification.Text(), "tree": proof.Tree, "claims": standings,
			"passing": passing, "total": passing + len(blocking), "blocking": blocking,
		})
	} else {
		printStandings(in.out, standings)
		for _, gate := range proof.Gates {
			if gate.Verdict == gates.Error {
				in.out.Printf("%s could not run: %s\n", gate.Name, strings.Join(gate.Reasons, "; "))
			}
		}
		in.out.Printf("%s: %d of %d gates pass.", qualification, passing, passing+len(blocking))
		if len(blocking) > 0 {
			in.out.Printf(" Not passing: %s.\nnext: uah gate check", strings.Join(blocking, ", "))
		}
		in.out.Printf("\n")
	}
	return cmp.Or(err, exitOf(proof.Verdict))
}

func printStandings(out *term.Stream, standings []engine.Standing) {
	width := 0
	for _, s := range standings {
		width = max(width, len(s.ID))
	}
	for _, s := range standings {
		status, remark := term.Good.Of(s.Status), s.Missing
		if !s.Holds {
			status, remark = term.Bad.Of(s.Status), "UNPROVEN: "+s.Why
		}
		if out.Printf("%s  %-20s  %s\n", term.Strong.Of(fmt.Sprintf("%-*s", width, s.ID)), status, s.Says); remark != "" {
			out.Printf("%s%s\n", strings.Repeat(" ", width+24), term.Faint.Of(remark))
		}
	}
	if len(standings) > 0 {
		out.Printf("\n")
	}
}

type truthChangeCmd struct {
	Claim  string `arg:"" help:"The claim's id."`
	To     string `required:"" enum:"operational,validated offline,partially integrated,blocked,target" help:"The new status."`
	Reason string `required:"" help:"Why, for the journal."`
	Worker string `env:"UAH_WORKER" help:"Who asks."`
	formatFlag
}

func (c truthChangeCmd) Run(in *invocation, command *kong.Context) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	decision, err := w.Restate(in.ctx, engine.Restatement{Claim: c.Claim, Action: command.Selected().Name, To: c.To, Reason: c.Reason, Worker: c.Worker})
	if err != nil {
		return err
	}
	if c.json() {
		return refusedIf(decision.Outcome != policies.Allow, in.out.JSON(map[string]any{"version": 1, "decision": decision}))
	}
	if err := refusalOf(decision); err != nil {
		return err
	}
	in.out.Printf("%s is now %s.\n", c.Claim, c.To)
	return nil
}

// refusalOf words a decision that does not allow.
func refusalOf(decision policies.Decision) error {
	if decision.Outcome == policies.Allow {
		return nil
	}
	var refusal term.Refusal
	var lines []string
	for _, reason := range slices.Concat(decision.Deny, decision.Ask) {
		lines, refusal.Next = append(lines, fmt.Sprintf("%s (rule %s)", reason.Message, reason.Rule)), cmp.Or(refusal.Next, reason.Next)
	}
	refusal.What = strings.Join(lines, "\n")
	return refusal
}
