# METADATA
# title: An organisation's floor
# description: |
#   Asked whenever a profile is read over a floor. Each way in which they differ is
#   refused unless it is known to tighten, so a new field starts out locked.
package uah.builtin.floor

# METADATA
# title: decision
# description: The differences that loosen the floor, and those that a waiver excuses.
# entrypoint: true
decision := {"deny": deny, "ask": set(), "warn": warn}

loosened contains i if {
	some i, difference in input.differences
	not tightens(difference)
	not is_open(difference)
}

refused contains i if {
	some i in loosened
	count(waivers_for(input.differences[i])) == 0
}

# METADATA
# title: below-floor
# description: A repository can tighten its organisation's floor, but not loosen it.
deny contains {"rule": "below-floor", "message": sprintf("%s loosens the floor %s", [field, input.floor])} if {
	some i in refused
	field := input.differences[i].field
}

# METADATA
# title: floor-waived
# description: A waiver in the signed bundle excuses one field of some repositories, until a date.
warn contains {"rule": "floor-waived", "message": message} if {
	some i in loosened
	some waiver in waivers_for(input.differences[i])
	message := sprintf("%s is below the floor until %s: %s", [input.differences[i].field, waiver.expires, waiver.reason])
}

waivers_for(difference) := {waiver |
	some waiver in input.waivers
	within(difference.field, waiver.field)
	glob.match(waiver.repository, ["/"], input.repository)
	substring(input.now, 0, 10) <= waiver.expires
}

is_open(difference) if {
	some field in input.open
	within(difference.field, field)
}

within(field, section) if startswith(concat("", [field, "."]), concat("", [section, "."]))
