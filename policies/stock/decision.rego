# METADATA
# title: Decisions under stock OPA
# description: |
#   Put into each policy bundle, so that any OPA server gives uah's answer about a
#   tool call. uah itself ignores it, and evaluates each layer apart.
package uah.decision

# METADATA
# title: tool
# description: The built-in objections joined with the bundle's own. The strictest wins.
# entrypoint: true
tool := {"outcome": outcome, "deny": reasons("deny"), "ask": reasons("ask"), "warn": reasons("warn")}

outcome := "deny" if {
	count(reasons("deny")) > 0
} else := "ask" if {
	count(reasons("ask")) > 0
} else := "allow" if {
	count(reasons("deny") | reasons("ask")) == 0
}

# The bundle's own rules are beside this file only once it is built.
# regal ignore:unresolved-reference
reasons(name) := data.uah.builtin.tool.decision[name] | {reason | some reason in data.uah.tool[name]}
