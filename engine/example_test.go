package engine_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/sign"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sampleWorktree is a new repository with a goal, for a user who has never run uah.
func sampleWorktree() (w *engine.Worktree, remove func()) {
	dir, state := must(os.MkdirTemp("", "uah-example")), os.Getenv("XDG_STATE_HOME")
	must(0, os.Setenv("XDG_STATE_HOME", filepath.Join(dir, "state")))
	root := filepath.Join(dir, "repo")
	must(exec.Command("git", "init", root).Output())
	must(exec.Command("git", "-C", root, "-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false",
		"commit", "--allow-empty", "-m", "Start").Output())
	w = must(engine.Open(root))
	must(w.DraftGoal(context.Background(), []byte(`id: "greet", outcome: "It greets.", scope: include: ["src/**"]
		acceptance: [{id: "clean", gate: "secrets"}]`)))
	return w, func() { _, _, _ = w.Close(), os.RemoveAll(dir), os.Setenv("XDG_STATE_HOME", state) }
}

func ExampleWorktree_Decide() {
	w, remove := sampleWorktree()
	defer remove()

	for _, command := range []string{"echo hello >src/hello.txt", "cd src && echo hello >../README.md"} {
		call := engine.Call{Kind: engine.KindShell, Command: command, Dir: w.Repo.Root}
		verdict := must(w.Decide(context.Background(), engine.Caller{Runtime: "robot"}, call))
		fmt.Println(verdict.Outcome)
		for _, reason := range verdict.Deny {
			fmt.Println(reason.Rule)
		}
	}
	// Output:
	// allow
	// deny
	// out-of-scope
}

func ExampleWorktree_Move() {
	w, remove := sampleWorktree()
	defer remove()
	ctx := context.Background()

	for _, move := range []engine.Move{
		{Action: journal.ActionStart, Worker: "producer"},
		{Action: journal.ActionAdvance, Worker: "stranger", Note: "Let me."},
		{Action: journal.ActionAdvance, Worker: "producer", Note: "Nothing greets yet."},
	} {
		outcome := must(w.Move(ctx, move))
		fmt.Println(move.Worker, outcome.Taken(), must(w.Status(ctx, "")).State)
	}
	// Output:
	// producer true inspect
	// stranger false inspect
	// producer true plan
}

func ExampleWorktree_Approve() {
	w, remove := sampleWorktree()
	defer remove()
	ctx := context.Background()

	keyFile := filepath.Join(w.Repo.Root, "..", "person")
	passphrase := func(string) ([]byte, error) { return []byte("open sesame"), nil }
	public, _, err := sign.Generate(keyFile, passphrase)
	must(0, err)
	must(0, engine.Enrol(engine.Approver{Name: "person", Key: public}))

	publish := func() engine.Verdict {
		return must(w.Decide(ctx, engine.Caller{Runtime: "robot"}, engine.Call{Kind: engine.KindShell, Command: "npm publish", Dir: w.Repo.Root}))
	}
	verdict := publish()
	request, _, err := w.Request(ctx, verdict.Request)
	must(0, err)
	_, decision, err := w.Approve(ctx, request, must(sign.Open(ctx, keyFile+".key", passphrase)), engine.Terms{Rollback: "Unpublish it."})
	must(0, err)

	// The approval serves once.
	fmt.Println(verdict.Outcome, decision.Outcome, publish().Outcome, publish().Outcome)
	// Output: ask allow allow ask
}
