package bundle

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/evidence/journal"
)

// tell gives a story one event a line, as a kind and its payload, numbered from 1.
func tell(t *testing.T, lines ...string) *Story {
	t.Helper()
	story := newStory()
	for i, line := range lines {
		kind, payload, _ := strings.Cut(line, " ")
		if err := story.take(Event{Event: journal.Event{Seq: int64(i + 1), Kind: kind, Payload: json.RawMessage(payload)}}); err != nil {
			t.Fatal(line, err)
		}
	}
	return story
}

func call(kind, outcome, more string) string {
	return fmt.Sprintf(`call {"request": "r", "summary": "make", "outcome": %q, "decided": [{"input": {"call": {"kind": %q}}}]%s}`, outcome, kind, more)
}

func launch(purpose string, call int, tier string) string {
	return fmt.Sprintf(`launch {"for": %q, "call": %d, "tier": %q, "plan": "p", "summary": "make"}`, purpose, call, tier)
}

func gates(list string) string { return `proof {"result": {"gates": [` + list + `]}}` }

func TestEachCommandCountsOnceAtTheTierThatHeldIt(t *testing.T) {
	const result, missed = `result {"request": "r"}`, `unconfined {"request": "r"}`
	allowed, asked := call("shell", "allow", ""), call("shell", "ask", "")
	for name, c := range map[string]struct {
		events []string
		// want is confined/commands, the tier, and how many had no launch and are listed.
		want string
	}{
		"nothing":                   {nil, "0/0 none 0 0"},
		"launched":                  {[]string{allowed, launch("call", 1, "full"), result}, "1/1 full 0 0"},
		"never launched":            {[]string{allowed}, "0/1 none 1 1"},
		"twice, launched once":      {[]string{allowed, allowed, launch("call", 1, "full")}, "1/2 none 1 1"},
		"the weakest":               {[]string{allowed, allowed, launch("call", 1, "full"), result, launch("call", 2, "runtime")}, "2/2 runtime 0 0"},
		"launched with no tier":     {[]string{allowed, launch("call", 1, "none")}, "0/1 none 0 1"},
		"a tier from later":         {[]string{allowed, launch("call", 1, "stronger")}, "0/1 none 0 1"},
		"denied, or only asked":     {[]string{call("shell", "deny", ""), asked}, "0/0 none 0 0"},
		"a yes at the prompt":       {[]string{asked, result}, "0/1 none 1 1"},
		"denied, but only observed": {[]string{call("shell", "deny", `, "observed": true`)}, "0/1 none 1 1"},
		"during a pause":            {[]string{`call {"outcome": "allow", "paused": true}`}, "0/1 none 1 1"},
		"code that a runtime ran":   {[]string{call("code", "allow", "")}, "0/1 none 1 1"},
		"found to have no launch":   {[]string{allowed, missed, result}, "0/1 none 1 1"},
		"with no call at all":       {[]string{missed}, "0/1 none 1 1"},
		"what no shell runs": {
			[]string{call("write", "allow", ""), call("shell", "allow", `, "via": "uah mcp"`), call("shell", "allow", `, "session": "uah-doctor-1"`), result},
			"0/0 none 0 0",
		},
		"a served program": {[]string{allowed, launch("call", 1, "full"), launch("program", 1, "basic"), launch("channel", 1, "none")}, "1/1 basic 0 0"},
		"a gate's launch": {
			[]string{launch("gate", 0, "basic"), gates(`{"command": {"exit": 0, "tier": "basic", "plan": "p"}}, {"name": "no command"}`)},
			"1/1 basic 0 0",
		},
		"a gate with no launch": {
			[]string{launch("gate", 0, "full"), gates(`{"command": {"exit": 0}}, {"command": {"args": ["never started"]}}`)},
			"1/2 none 0 1",
		},
		"another job's gate": {[]string{gates(`{"evidence": "reported", "command": {"exit": 0, "tier": "full", "plan": "p"}}`)}, "1/1 full 0 0"},
	} {
		commands := tell(t, c.events...).Commands
		sum := commands.Confinement()
		if got := fmt.Sprintf("%d/%d %s %d %d", sum.Confined, sum.Commands, sum.Tier, sum.Unlaunched, len(commands.Unconfined())); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAllCommandsAreCountedThoughFewAreListed(t *testing.T) {
	var events []string
	for range maxListed + 5 {
		events = append(events, call("shell", "allow", ""), `denial {"denied": [{"access": "read", "target": "~/.ssh"}]}`)
	}
	commands := tell(t, events...).Commands
	if sum := commands.Confinement(); sum.Unlaunched != maxListed+5 || sum.Denials != maxListed+5 || len(commands.Unconfined()) != maxListed || len(commands.Denied) != maxListed {
		t.Errorf("got %+v", sum)
	}
}
