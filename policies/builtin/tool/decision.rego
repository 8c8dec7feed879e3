# METADATA
# title: Tool calls
# description: |
#   Asked before each tool call. Each file beside this one turns facts about the
#   call into objections; this one turns objections into a decision.
package uah.builtin.tool

# METADATA
# title: decision
# description: Every objection to the call, and its level.
# entrypoint: true
decision := {
	"deny": deny,
	"ask": ask,
	"warn": warn,
	"detail": {"level": level, "observed": observed, "skip_prompt": skip_prompt},
}

deny contains reason if some [reason, "deny"] in ruled

ask contains reason if some [reason, "ask"] in ruled

warn contains reason if some [reason, "warn"] in ruled

ruled contains [reason, ruling(reason)] if some reason in objections

default observed := false

observed if input.permissions.mode == "observe"

default skip_prompt := false

skip_prompt if {
	highest := input.permissions.skip_prompts_to_level
	level <= highest
	not observed
	count(objections) == 0
}

# Level 4 comes first, so that nothing in a profile can lift it.
ruling(reason) := "deny" if {
	reason.level == 4
} else := "warn" if {
	observed
	intended(reason) != "allow"
} else := intended(reason)

intended(reason) := input.permissions.rules[reason.rule] if {
	reason.rule != "level"
} else := "deny" if {
	reason.rule in {"out-of-scope", "excluded-path", "frozen-file", "denied-host", "malicious-package"}
} else := "deny" if {
	startswith(reason.rule, "cycle-")
} else := input.permissions.levels[level_name(reason)] if {
	reason.rule != "unlisted-host"
} else := "ask"

level_name(reason) := format_int(reason.level, 10)

level_name(reason) := "unknown" if not reason.level

# objection words a rule's reason. It is undefined if the profile has given each subject a level of its own.
objection(rule, rule_level, subjects, format, next) := reason if {
	open := [subject | some subject in subjects; not reclassified(subject, rule_level)]
	count(open) > 0
	reason := {"rule": rule, "level": rule_level, "message": sprintf(format, [some_of(open)]), "next": next}
}

reclassified(subject, 3) if input.permissions.programs[subject]

reclassified(subject, 3) if {
	subject == input.call.tool
	profile_names_tool
}

shown := 4

some_of(names) := concat(", ", names) if count(names) <= shown

some_of(names) := sprintf("%s and %d more", [concat(", ", array.slice(names, 0, shown)), count(names) - shown]) if {
	count(names) > shown
}
