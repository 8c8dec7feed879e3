package runtimes

// These go into the plugin. OpenCode announces the totals of each session, and a subagent has a session of its own.
const (
	openCodeSumSpend = `  const sessions = new Map()
  const rootOf = (id) => (sessions.get(id)?.parentID ? rootOf(sessions.get(id).parentID) : id)
  const spendOf = ({ input, event }) =>
    [...sessions.values()]
      .filter(({ id }) => rootOf(id) === rootOf((input ?? event.properties).sessionID))
      .map(({ tokens, cost }) => ({ tokens, cost }))
`
	openCodeSendSpend = ", spend: spendOf(payload)"
	openCodeNoteSpend = `      if (event.type === "session.updated") sessions.set(event.properties.info.id, event.properties.info)
`
)

func openCodeSpend(p object) (spend Spend) {
	sessions, _ := p["spend"].([]any)
	for _, session := range sessions {
		totals, _ := session.(map[string]any)
		spend.Tokens += object(totals).count("tokens.input", "tokens.output", "tokens.reasoning", "tokens.cache.read", "tokens.cache.write")
		spend.CostUSD += object(totals).sum("cost")
	}
	return spend
}
