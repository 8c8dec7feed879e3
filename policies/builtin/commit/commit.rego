# METADATA
# title: One commit of an audit
# description: |
#   Asked by "uah audit" of each commit. Only evidence that was tampered with is refused
#   here. An auditor adds demands in package uah.commit, with --policy.
package uah.builtin.commit

# METADATA
# title: decision
# description: The exceptions of one commit, and the kinds of evidence that it lacks.
# entrypoint: true
decision := {"deny": deny, "ask": set(), "warn": warn, "detail": {"missing": missing}}

missing contains "record" if {
	input.origin != "agent"
	count(input.paths) > 0
}

missing contains "bundle" if count(input.bundles) == 0

missing contains "review" if not input.reviewer

agent_work if {
	input.origin in {"agent", "declared"}
	count(input.paths) > 0
}

# METADATA
# title: record-forged
# description: A record that was never signed for this commit counts for nothing, and someone put it there.
deny contains {"rule": "record-forged", "message": sprintf("a record is forged: %s", [found.problem])} if {
	some found in input.records
	found.status == "forged"
}

# METADATA
# title: record-altered
# description: A record that is not what its key signed counts for nothing, and someone changed it.
deny contains {"rule": "record-altered", "message": sprintf("a record is altered: %s", [found.problem])} if {
	some found in input.records
	found.status == "altered"
}

# METADATA
# title: record-newer
# description: A record in a later format cannot be judged, so the report would say too little.
deny contains {"rule": "record-newer", "message": sprintf("a record cannot be read: %s", [found.problem])} if {
	some found in input.records
	found.status == "newer"
}

# METADATA
# title: record-untrusted
# description: A record counts only if the auditor trusts its key.
warn contains {"rule": "record-untrusted", "message": message} if {
	some found in input.records
	found.status == "untrusted"
	message := sprintf("a record counts for nothing: its key %s is untrusted", [substring(found.key, 0, 23)])
}

# METADATA
# title: only-declared
# description: A trailer says that an agent took part, and nothing says how it ran.
warn contains {"rule": "only-declared", "message": "it names an agent, and has no verified record"} if {
	agent_work
	input.origin == "declared"
}

# METADATA
# title: agent-unconfined
# description: A command that ran unconfined could reach whatever its user could.
warn contains {"rule": "agent-unconfined", "message": message} if {
	some found in input.records
	found.record.commands > 0
	found.record.tier == "none"
	message := unconfined_message(found.record.runtime)
}

# METADATA
# title: agent-unchecked
# description: No bundle and no record gives the gates' verdict on an agent's work.
warn contains {"rule": "agent-unchecked", "message": "nothing shows that this agent work was checked"} if {
	agent_work
	input.gates.verdict == "unchecked"
}

# METADATA
# title: agent-unreviewed
# description: No closure and no signed review covers an agent's work. A review on the forge is not seen.
warn contains {"rule": "agent-unreviewed", "message": "nothing shows that this agent work was reviewed"} if {
	agent_work
	not input.reviewer
}

# METADATA
# title: gates-not-passed
# description: The last check of a commit failed, could not run, or left gates out.
warn contains {"rule": "gates-not-passed", "message": message} if {
	not input.gates.verdict in {"pass", "unchecked"}
	message := sprintf("its last check has the verdict %s", [input.gates.verdict])
}

# METADATA
# title: waiver
# description: A pass that rests on a waiver should not look like one that does not.
warn contains {"rule": "waiver", "message": message} if {
	some w in input.waivers
	message := sprintf("gate %s used a waiver: %s (until %s)", [w.gate, w.reason, w.expires])
}

# METADATA
# title: rules-changed
# description: Later commits were judged by the rules that this one wrote.
warn contains {"rule": "rules-changed", "message": message} if {
	count(input.changed_rules) > 0
	message := sprintf("it changes %s", [concat(", ", input.changed_rules)])
}

# A bare "uah exec" has no runtime, and no session whose calls could be counted.
unconfined_message("") := "nothing shows that all of its commands ran confined"

unconfined_message(runtime) := sprintf("the %s session ran a command unconfined", [runtime]) if runtime != ""
