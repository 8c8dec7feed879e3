package schema

// session says what binds an agent's session, with or without a goal. docs/sessions.md explains each part.
#Profile: session: {
	// check_stop sends a session with no goal back once if it changed code and no green check covers it. Left out, it is true in edition 2.
	check_stop?: bool

	// guard_untrusted asks, once a session has read outside content, before it edits agents' instructions
	// or CI workflows, or sends data to a new host. Left out, it is true in edition 2.
	guard_untrusted?: bool

	// guard_configuration asks before a session adds an MCP server or edits uah's own instructions. Left out, it is true in edition 2.
	guard_configuration?: bool

	// limits are totals for a session and all its subagents.
	limits: {
		// calls counts the tool calls that were not refused.
		calls?: int & >=1

		// subagents counts those that were started. 0 forbids them.
		subagents?: int & >=0

		// depth 1 lets the agent start subagents, but lets none of those start another.
		depth?: int & >=0

		// time is counted from the session's first event.
		time?: #Duration

		// tokens counts what the runtime reports as read and written by the model.
		tokens?: int & >=1
	}
}
