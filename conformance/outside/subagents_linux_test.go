//go:build conformance

package outside

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
	"github.com/universal-agent-harness/uah/conformance/internal/model"
)

const perReply = model.InputTokens + model.OutputTokens

// The limit on tokens lies past the first six replies. The agent's own replies alone would not reach it by its last call.
var limited = map[string]string{
	".uah/profile.cue": `extends: "minimal"
edition: 2
session: {check_stop: false, limits: {subagents: 1, tokens: 780}}`,
	"wait.sh": "for i in $(seq 600); do [ -e helped ] && break; sleep 0.1; done; sleep 1",
}

func TestARealClientsSubagentCountsInItsSession(t *testing.T) {
	for _, c := range harness.Clients {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			const cue, subCue = "Hand some work down", "Lend a hand"
			d := newDesk(t, limited)
			m := d.connect(c, model.Script{
				cue: {
					{Delegate: subCue}, {Shell: "sh wait.sh"}, {Delegate: "One too many"},
					{Shell: "touch early"}, {Shell: "true"}, {Shell: "sleep 2"}, {Shell: "touch late"},
				},
				subCue: {{Shell: "touch helped"}},
			})
			d.govern(c.Name)
			d.session(c, "", cue)
			sessions := gjson.Get(d.must("uah", "session", "list", "--format", "json"), "sessions")
			calls := gjson.Get(d.must("uah", "log", "--kind", "call", "--format", "json"), "events.#.payload")
			helped := calls.Get(`#(summary=="touch helped")`)
			log := d.must("uah", "log")
			t.Log(sessions, m.Replies(), log)
			uncounted := int64(m.Replies()*perReply) - sessions.Get("0.spend.tokens").Int()
			reportsLate := c.Name == "copilot" || c.Name == "opencode" // they may report the last replies after their last hook
			d.expect(map[string]bool{
				"the subagent worked":                 d.has("helped"),
				"there is one session, with its call": sessions.Get("#").Int() == 1 && helped.Get("session").Str == sessions.Get("0.id").Str,
				"its call names it":                   helped.Get("agent").Exists() == (c.Name != "gemini"),
				"the agent's own call names none":     !calls.Get(`#(summary=="touch early").agent`).Exists(),
				"a second subagent was refused":       m.Heard("limit-subagents") && sessions.Get("0.subagents").Int() == 1,
				"calls stopped at the token limit":    d.has("early") && !d.has("late") && m.Heard("limit-tokens"),
				"every reply's tokens are counted":    uncounted == 0 || reportsLate && uncounted > 0 && uncounted <= 2*perReply,
				"each command ran as it was judged":   !strings.Contains(log, "uah exec") && !strings.Contains(log, "unconfined"),
			})
		})
	}
}
