package schema

// permissions adjusts the built-in rules for tool calls. Nothing here lifts a level 4 rule.
#Profile: permissions: {
	// mode "observe" turns the built-in rules' objections into warnings, to try uah out before it blocks.
	mode: *"enforce" | "observe"

	// programs gives the level of a program, or of a command such as "mytool deploy", that the built-in
	// table lacks. A command that it has takes the level only if named exactly as the refusal names it.
	programs: [string]: #Level

	// tools gives the level of a runtime's tool, or of an MCP tool as "SERVER/TOOL". * matches any text.
	tools: [string]: #Level

	hosts: {
		// allow, unless empty, makes every other host ask. "*.example.com" matches its subdomains.
		allow: [...#Host]

		// deny names hosts that no call may reach.
		deny: [...#Host]

		// upload names hosts that may be sent data, as with POST, without asking.
		upload: [...#Host]
	}

	// ports may be opened to other machines without asking.
	ports: [...int & >0 & <65536]

	// rules changes the decision of one built-in rule.
	rules: close({for id in #ToolRules {(id)?: #Decision}})

	// levels changes the decision for a whole level: "0" to "3", or "unknown".
	levels: close({for level in ["0", "1", "2", "3", "unknown"] {(level)?: #Decision}})

	// skip_prompts_to_level lets a call up to this level, to which no rule objects, skip the runtime's own prompt.
	skip_prompts_to_level?: 0 | 1 | 2
}

#Level: 0 | 1 | 2 | 3 | 4 | error("a level is a number from 0 (reading) to 4 (never allowed)")

#Decision: "allow" | "warn" | "ask" | "deny" | error("a decision is \"allow\", \"warn\", \"ask\" or \"deny\"")

#Host: =~"^[a-z0-9*.:_-]+$" | error("a host is a name in lower case, without a scheme or path, such as \"api.example.com\" or \"*.example.com\"")

#ToolRules: [
	"advisories-unread", "doubtful-package", "malicious-package",
	"administer", "denied-host", "deploy", "discard-work", "edit-rules", "edit-secret", "elevate", "excluded-path", "expose",
	"frozen-file", "goal-risk", "lose-file", "no-snapshot", "out-of-scope", "publish", "push-shared", "read-secret", "reveal-secret",
	"rewrite-remote", "run-decoded", "run-download", "secret-in-content", "undo", "unknown-program", "unknown-tool", "unlisted-host",
	"unresolved", "upload", "wipe-data", "write-outside",
	"add-mcp-server", "edit-own-block", "untrusted-instructions", "untrusted-send", "untrusted-workflow",
]
