# METADATA
# title: Changing a claim's status
# description: Asked by "uah truth promote" and "uah truth demote".
package uah.builtin.claim

# METADATA
# title: decision
# description: Every objection to the change.
# entrypoint: true
decision := {"deny": deny, "ask": set(), "warn": set()}

ladder := {"target": 0, "blocked": 1, "partially integrated": 2, "validated offline": 3, "operational": 4}

# METADATA
# title: unproven-promotion
# description: A claim rises only as far as its proof reaches now.
deny contains {
	"rule": "unproven-promotion",
	"message": sprintf("%s cannot be called %s: %s.", [input.claim, input.to, input.why]),
	"next": "uah truth",
} if {
	input.action == "promote"
	ladder[input.to] > max([ladder[input.supported], ladder.blocked])
}

# METADATA
# title: wrong-direction
# description: A demotion is not checked against proof, so it must really go down.
deny contains {
	"rule": "wrong-direction",
	"message": sprintf("%s is %s, so calling it %s would not %s it.", [input.claim, input.from, input.to, input.action]),
} if {
	(ladder[input.to] - ladder[input.from]) * {"promote": 1, "demote": -1}[input.action] <= 0
}
