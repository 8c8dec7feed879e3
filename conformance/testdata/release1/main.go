// This program was written against release 1, and must never be edited. It judges
// calls, checks the gates, signs the evidence, and takes a step of the cycle.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/gates"
)

const goal = `id: "greet", outcome: "It greets.", scope: include: ["src/**"], acceptance: [{id: "clean", gate: "secrets"}]`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	ctx, root := context.Background(), os.Args[1]
	must(exec.Command("git", "init", "-b", "main", root).Output())
	must(exec.Command("git", "-C", root, "commit", "--allow-empty", "-m", "Start").Output())
	w := must(engine.Open(root))
	defer w.Close()

	_, err := w.GoalFile()
	fmt.Println("no goal:", errors.Is(err, engine.ErrNoGoal), w.HasJournal())
	fmt.Println("goal:", must(w.DraftGoal(ctx, []byte(goal))))
	var rules *engine.Rules = must(w.RulesInForce(ctx))
	fmt.Println("rules:", rules.Goal.ID, rules.Profile.Permissions.Mode, engine.PoliciesDir)

	from := engine.Caller{Runtime: "robot", Session: "one"}
	fmt.Println("brief:", must(w.Begin(ctx, from)) != "")
	for _, call := range []engine.Call{
		{Kind: engine.KindShell, Command: "echo hello >src/hello.txt"},
		{Kind: engine.KindWrite, Paths: []string{"README.md"}},
		{Kind: engine.KindShell, Command: "npm publish"},
		{Kind: engine.KindMCP, MCP: engine.MCP{Server: "tracker", Tool: "list_issues"}},
	} {
		call.Dir = w.Repo.Root
		var verdict engine.Verdict = must(w.Decide(ctx, from, call))
		fmt.Println("call:", verdict.Outcome, verdict.Decision.Outcome, len(verdict.Request))
	}
	fmt.Println("waiting:", len(must(w.Requests(ctx))))

	must(0, os.Mkdir(filepath.Join(root, "src"), 0o755))
	must(0, os.WriteFile(filepath.Join(root, "src", "hello.txt"), []byte("hello\n"), 0o644))
	stop := must(w.Stop(ctx, from, engine.Attempt{Refusable: true}))
	fmt.Println("stop:", stop.Outcome, stop.Deny[0].Rule)

	prefix := filepath.Join(root, "..", "signer")
	passphrase := func(string) ([]byte, error) { return []byte("open sesame"), nil }
	_, _, err = sign.Generate(prefix, passphrase)
	must(0, err)
	signing := engine.Signing{Signer: sign.Signer{Key: must(sign.Open(ctx, prefix+".key", passphrase))}, File: prefix + ".tar.gz", UAH: "example"}
	var proof *engine.Proof = must(w.BundleCheck(ctx, engine.CheckOptions{Options: gates.Options{}, Record: true}, signing))
	fmt.Println("check:", proof.Verdict, proof.Result.Verdict == gates.Pass, proof.Seq > 0, len(must(proof.Standings())))
	fmt.Println("bundle:", must(os.Stat(signing.File)).Size() > 0)
	fmt.Println("stop:", must(w.Stop(ctx, from, engine.Attempt{Refusable: true})).Outcome)

	outcome := must(w.Move(ctx, engine.Move{Action: journal.ActionStart, Worker: "producer"}))
	var status engine.Status = must(w.Status(ctx, ""))
	fmt.Println("cycle:", outcome.Taken(), status.State, status.Goal.ID)
	_, err = w.RetireGoal(ctx)
	fmt.Println("live:", errors.Is(err, engine.ErrLiveCycle))

	must(0, w.End(ctx, from))
	must(must(w.Journal(ctx)).Verify(ctx))
	fmt.Println("history:", w.VerifyCycle(ctx))
}
