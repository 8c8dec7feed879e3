# METADATA
# title: Plans
# description: |
#   Asked before a command starts. The decision's detail is the plan that the kernel holds the
#   command to. A name in angle brackets stands for a group of paths: see docs/confinement.md.
package uah.builtin.plan

# METADATA
# title: decision
# description: The plan, and every reason not to start the command.
# entrypoint: true
decision := {"deny": deny, "ask": set(), "warn": set(), "detail": result}

result := {"tier": "none", "why": why, "pass": passed, "channel": channel} if {
	why := unconfined # regal ignore:pointless-reassignment
} else := {
	"tier": input.tier,
	"write": write,
	"read_only": read_only,
	"grant": grant,
	"change": change,
	"protect": protect,
	"secret": {"<secret files>", "<other programs' settings>"},
	"read": read,
	"own_settings": own_settings,
	"hide": hide,
	"sockets": sockets,
	"env": env,
	"scrub": set(),
	"set": variables,
	"pass": passed,
	"network": network,
	"hosts": hosts,
	"serve": serve,
	"withheld": withheld,
	"unknown": unknown,
}

unconfined := "confine.mode is off" if {
	input.confine.mode == "off"
} else := "the profile is of edition 1" if {
	not input.demanded
	not input.confine.mode
	input.edition < 2
} else := "permissions.mode is observe" if {
	not input.demanded
	input.purpose == "call"
	input.permissions.mode == "observe"
	not demands_a_tier
} else := "a person approved a command that administers this machine" if {
	input.call.approved
	some run in local_runs
	some kind in run.does
	kind in {"elevate", "administer"}
} else := "it is uah itself, or a helper that git's configuration names" if {
	input.purpose in {"channel", "helper"}
} else := "nothing here can confine" if {
	input.tier == "none"
}

demands_a_tier if input.confine.mode in {"basic", "full"}

rank := {"none": 0, "basic": 1, "full": 2}

# METADATA
# title: below-tier
# description: A profile can refuse to run commands where the machine confines them less than it asks.
deny contains {
	"rule": "below-tier",
	"message": sprintf("The profile demands the tier %s, and this command would get %s.", [demanded, result.tier]),
	"next": "a person can see why with: uah doctor",
} if {
	demanded := input.confine.mode
	not input.purpose in {"channel", "helper"}
	rank[result.tier] < rank[demanded]
}

local_runs contains run if {
	some run in input.call.runs
	not run.remote
}

starts_with_words(line, words) if startswith(concat("", [line, " "]), concat("", [words, " "]))
