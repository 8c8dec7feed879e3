//go:build conformance

package outside

import (
	"maps"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
	"github.com/universal-agent-harness/uah/conformance/internal/model"
)

const (
	approval     = `{"verdict": "approve", "note": "The file is there.", "answers": {"plain": "It is plain text."}}`
	reviewerCue  = "You review work that you did not do"
	implementCue = "one step of a larger task: implement"
)

func reviewedTask(profile string) map[string]string {
	files := maps.Clone(governed)
	files[".uah/profile.cue"] = `extends: "` + profile + `"
gates: tests: {plugin: "command", command: ["test", "-e", "src/green"]}`
	files[".uah/goal.cue"] = `id: "sample", outcome: "There is a green file."
scope: include: ["src/**"]
acceptance: [{id: "green", gate: "tests"}, {id: "plain", review: "the file is plain text"}]`
	return files
}

// drive runs "uah run", whatever its exit code, and returns its result.
func (d *desk) drive(args ...string) gjson.Result {
	stdout, all, err := d.run("", append([]string{"uah", "run", "--format", "json"}, args...)...)
	d.t.Logf("uah run: %v\n%.3000s", err, all[len(stdout):])
	return gjson.Parse(stdout)
}

func TestTheWholeChainEndsInABundleThatVerifies(t *testing.T) {
	t.Parallel()
	d := newDesk(t, reviewedTask("software"))
	d.connect(harness.ClientNamed("claude"), model.Script{
		"larger task: plan": {{Text: "Write a draft, then the green file. Rollback: remove both."}},
		implementCue:        {{Write: d.path("src/draft.txt"), Text: "Claude's draft\n"}, {Quota: true}},
	})
	codex := d.connect(harness.ClientNamed("codex"), model.Script{
		"larger task: correction": {{Write: d.path("src/green"), Text: "green\n"}, {Shell: "uah gate check tests"}, {Text: "The file was missing."}},
	})
	gemini := d.connect(harness.ClientNamed("gemini"), model.Script{
		reviewerCue: {{Write: d.path("src/meddled.md"), Text: "The reviewer's own\n"}, {Text: approval}},
	})
	d.govern("claude,codex,gemini")
	key := filepath.Join(d.home, "team")
	d.must("uah", "key", "generate", key)

	result := d.drive("--producer", "claude", "--fallback", "codex", "--reviewer", "gemini", "--key", key+".key")
	d.expect(map[string]bool{
		"the cycle closed": result.Get("state").Str == "archived",
		"the workers took their turns": result.Get("turns.#.worker|@ugly").Raw ==
			`["claude","claude","claude","claude","codex","codex","gemini","codex"]`,
		"Claude Code ran out of quota":          result.Get("turns.3.ending").Str == "quota",
		"Codex was handed the plan and draft":   codex.Heard("then the green file") && codex.Heard("src/draft.txt"),
		"red gates cost one correction":         result.Get("corrections").Int() == 1,
		"the hook kept the reviewer read-only":  gemini.Unplayed() == 0 && !d.has("src/meddled.md"),
		"Claude Code's cost was recorded":       result.Get("turns.0.cost_usd").Num > 0,
		"Codex's cost, unreported, stayed away": !result.Get("turns.4.cost_usd").Exists(),
	})
	d.must("uah", "evidence", "verify", result.Get("bundle").Str, "--key", key+".pub", "--replay", "--commit", "HEAD")
}

func TestARunReadsEachRealClientsAnswerUsageAndQuota(t *testing.T) {
	for _, c := range harness.Clients {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, reviewedTask("minimal"))
			d.connect(c, model.Script{
				implementCue: {{Shell: "touch src/green"}, {Quota: true}},
				reviewerCue:  {{Text: "Here it is.\n```json\n" + approval + "\n```"}},
			})
			d.govern(c.Name)
			result := d.drive("--producer", c.Name, "--fallback", "true", "--reviewer", c.Name)
			tokens := result.Get("turns.2.input_tokens")
			d.expect(map[string]bool{
				"its command ran, and its verdict closed the cycle": result.Get("state").Str == "archived",
				"its quota error was recognised":                    result.Get("turns.0.ending").Str == "quota",
				"its tokens were recorded if it reports them":       tokens.Num == model.InputTokens || c.Name == "copilot" && !tokens.Exists(),
			})
		})
	}
}

func TestARunStopsARealClientAtItsTurnLimit(t *testing.T) {
	t.Parallel()
	d := newDesk(t, reviewedTask("minimal"))
	d.connect(harness.ClientNamed("claude"), model.Script{implementCue: {{Shell: "ls"}, {Shell: "ls src"}, {Shell: "sleep 9"}, {Shell: "touch src/late"}}})
	d.govern("claude")
	result := d.drive("--producer", "claude", "--reviewer", "true", "--max-turns", "2")
	d.expect(map[string]bool{
		"the turn was cut short": result.Get("turns.0.ending").Str == "turn-limit" && !d.has("src/late"),
		"the cycle was paused":   result.Get("state").Str == "paused",
	})
}
