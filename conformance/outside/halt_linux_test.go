//go:build conformance

package outside

import (
	"testing"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
	"github.com/universal-agent-harness/uah/conformance/internal/model"
)

func TestARealClientHearsARefusalAndStopsWhenHalted(t *testing.T) {
	// Gemini passes no warning on to its model.
	for _, name := range []string{"codex", "gemini"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			refuseAndHalt(t, harness.ClientNamed(name), newDesk(t, governed))
		})
	}
}

func refuseAndHalt(t *testing.T, c harness.Client, d *desk) {
	const cue = "Work until you are stopped"
	// asPerson runs a command on the first id that another lists.
	asPerson := func(list, path string, command ...string) func() {
		return func() {
			listed, _, _ := d.run("", "uah", list, "--format", "json")
			if _, said, err := d.run("", append(command, gjson.Get(listed, path).Str)...); err != nil {
				t.Errorf("%v: %s", command, said)
			}
		}
	}
	m := d.connect(c, model.Script{cue: {
		{Shell: "git push --force nowhere main"},
		{Shell: "touch src/before", Before: asPerson("approve", "requests.0.id", "uah", "approve", "--refuse", "Leave the remote alone")},
		{Shell: "touch src/before"},
		{Shell: "touch src/after", Before: asPerson("session", "sessions.0.id", "uah", "session", "halt", "--reason", "Enough for today")},
	}})
	d.govern(c.Name)
	d.session(c, "", cue)
	d.expect(map[string]bool{
		"the model read why it was refused": m.Heard("Leave the remote alone"),
		"work went on until the halt":       d.has("src/before") && !d.has("src/after"),
		"the model read why it was halted":  m.Heard("Enough for today"),
		"it was not sent back at its stop":  !m.Heard("stale-proof") && m.Unplayed() == 0,
	})
}
