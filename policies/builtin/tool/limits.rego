package uah.builtin.tool

deny contains reason if {
	not observed
	some reason in over_limits
}

warn contains reason if {
	observed
	some reason in over_limits
}

# METADATA
# title: limit-unchecked
# description: Tokens are never estimated, so a limit on them cannot hold where the runtime reports none.
# scope: rule
warn contains {
	"rule": "limit-unchecked",
	"message": "The runtime has reported no tokens, so their limit is not checked.",
} if {
	input.session.limits.tokens
	not input.session.tokens
}

# METADATA
# title: limit-calls
# description: The profile bounds the tool calls of a session and its subagents.
over_limits contains over_limit("calls", sprintf("This session has made all of its %d calls.", [most])) if {
	most := input.session.limits.calls
	input.session.calls >= most
}

# METADATA
# title: limit-time
# description: The profile bounds how long a session goes on.
over_limits contains over_limit("time", sprintf("This session has used up its time of %s.", [most])) if {
	most := input.session.limits.time
	input.session.seconds * 1000000000 >= time.parse_duration_ns(most)
}

# METADATA
# title: limit-tokens
# description: The profile bounds the tokens that the runtime reports for a session and its subagents.
over_limits contains over_limit("tokens", sprintf("This session has used %d of its %d tokens.", [used, most])) if {
	most := input.session.limits.tokens
	used := input.session.tokens
	used >= most
}

# METADATA
# title: limit-subagents
# description: The profile bounds how many subagents a session starts, at any depth.
over_limits contains over_limit("subagents", sprintf("This session may start %d subagents in all.", [most])) if {
	input.call.delegates == true
	most := input.session.limits.subagents
	input.session.subagents >= most
}

# METADATA
# title: limit-depth
# description: The profile bounds how far work is handed down, from subagent to subagent.
over_limits contains over_limit("depth", sprintf("Subagents may be nested only %d deep.", [most])) if {
	most := input.session.limits.depth
	deepest > most
}

deepest := input.session.depth + 1 if {
	input.call.delegates
} else := input.session.depth

over_limit(name, message) := {
	"rule": sprintf("limit-%s", [name]),
	"message": message,
	"next": sprintf("%s; a person can raise session: limits: %s in .uah/profile.cue", [instead(name), name]),
}

instead(name) := "do the work without another subagent" if {
	name in {"subagents", "depth"}
} else := "stop, and say what is left to do"
