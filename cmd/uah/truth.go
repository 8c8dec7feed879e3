package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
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
	return cmp.Or(c.print(in, term.NewTruth(proof.Result, standings)), exitOf(proof.Verdict))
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
		return refusedIf(decision.Outcome != policies.Allow, in.out.JSON(term.Decided{Decision: decision}))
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
