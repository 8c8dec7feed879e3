package harness

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/universal-agent-harness/uah/evidence"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/provenance"
)

const releaseProfile = `gates: {
	tests: enabled: false
	secrets: enabled: false
	licence: enabled: false
	style: {plugin: "command", command: ["true"]}
}
confine: mode: "off"
`

// Release is a generated history to audit. Dir gets the repository "app", the folder "evidence", and "release.pub".
type Release struct {
	Dir string
	Env []string
	// Commits is how many follow the tag "start". Every tenth ends a change that has a bundle.
	Commits int
	// Text ends each subject.
	Text string
}

// Make writes the history. The agents' share of it grows with time.
func (r Release) Make(ctx context.Context) error {
	app := filepath.Join(r.Dir, "app")
	if err := errors.Join(os.MkdirAll(app, 0o755), os.MkdirAll(filepath.Join(r.Dir, "evidence"), 0o755)); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"git", "init", "-q", "-b", "main"}, {"git", "fast-import", "--quiet"}, {"git", "reset", "-q", "--hard"},
		{filepath.Join(Root(), "bin", "uah"), "key", "generate", "../release"},
		{filepath.Join(Root(), "bin", "uah"), "gate", "check", "--bundle", "../model.tar.gz", "--key", "../release.key"},
	} {
		cmd := exec.CommandContext(ctx, args[0], args[1:]...)
		if cmd.Dir, cmd.Env = app, r.Env; args[1] == "fast-import" {
			cmd.Stdin = r.history()
		}
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%v: %w\n%s", args, err, out)
		}
	}
	key, err := sign.Open(ctx, filepath.Join(r.Dir, "release.key"), nil)
	if err != nil {
		return err
	}
	commits, err := provenance.List(ctx, app, []string{"--reverse"}, "main")
	if err != nil {
		return err
	}
	notes := map[string][][]byte{}
	for i, commit := range commits {
		if i > 0 && i*37%100 < 20+50*i/r.Commits {
			line, err := SealRecord(commit, key, map[bool]string{true: "none", false: "full"}[i%97 == 0])
			if notes[commit.ID] = [][]byte{line}; err != nil {
				return err
			}
		}
	}
	if err := provenance.Append(ctx, app, notes); err != nil {
		return err
	}
	return r.writeBundles(ctx, app, commits, key)
}

func (r Release) history() *bytes.Buffer {
	var stream bytes.Buffer
	commit := func(at time.Time, message, file, content string) {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter test <test@example.com> %d +0000\ndata %d\n%s\nM 644 inline %s\ndata %d\n%s\n",
			at.Unix(), len(message), message, file, len(content), content)
	}
	start := time.Date(2025, time.January, 6, 9, 0, 0, 0, time.UTC)
	commit(start, "Start", ".uah/profile.cue", releaseProfile)
	stream.WriteString("reset refs/tags/start\nfrom refs/heads/main\n\n")
	step := min(24*time.Hour, 360*24*time.Hour/time.Duration(r.Commits))
	for i := 1; i <= r.Commits; i++ {
		message := fmt.Sprintf("Set limit %d%s", i, r.Text)
		if i%11 == 2 {
			message += "\n\nAssisted-by: codex"
		}
		commit(start.Add(step*time.Duration(i)), message, fmt.Sprintf("src/part%d/limit%d.py", i%20, i%499), fmt.Sprintf("LIMIT = %d\n", i))
	}
	return &stream
}

// writeBundles signs the one real check again for each change. One in four is as if checked before a rebase, so only its patch matches.
func (r Release) writeBundles(ctx context.Context, app string, commits []provenance.Commit, key *sign.Key) error {
	repo, err := tree.Find(app)
	if err != nil {
		return err
	}
	j, err := journal.Open(ctx, filepath.Join(app, ".agentic-cycle", "journal.db"))
	if err != nil {
		return err
	}
	defer j.Close()
	var model journal.Event
	for model, err = range j.Events(ctx, journal.Filter{Kinds: []string{journal.KindProof}, Limit: 1}) {
		break
	}
	var proof map[string]any
	if err := cmp.Or(err, model.Decode(&proof)); err != nil {
		return err
	}
	result, _ := proof["result"].(map[string]any)
	for last := min(10, r.Commits); last <= r.Commits; last += 10 {
		first := max(last-8, 2)
		source, err := repo.Source(ctx, commits[first].ID, commits[last].ID)
		if err != nil {
			return err
		}
		if last%40 == 0 {
			source.Tree, source.Commit = fmt.Sprintf("%040d", last), fmt.Sprintf("%040d", last+1)
		}
		result["tree"], proof["time"] = source.Tree, commits[last].Time
		payload, _ := json.Marshal(proof) // it came from JSON
		var event journal.Event
		err = j.Update(ctx, journal.Crash, func(tx *journal.Tx) (err error) {
			event, err = tx.Append(ctx, journal.KindProof, source.Tree, json.RawMessage(payload))
			return err
		})
		if err != nil {
			return err
		}
		material := evidence.Material{Journal: j.Reader, First: event.Seq, Last: event.Seq, Proof: event.Seq, Source: source, UAH: "devel"}
		if err := evidence.Write(ctx, filepath.Join(r.Dir, "evidence", fmt.Sprintf("%d.tar.gz", last)), material, sign.Signer{Key: key}); err != nil {
			return err
		}
	}
	return nil
}
