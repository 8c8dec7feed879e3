package uah.builtin.evidence

strength := {"none": 0, "runtime": 1, "basic": 2, "full": 3}

# METADATA
# title: below-tier
# description: With --tier, or under a profile or floor whose confine.mode names one, no command may have run below it.
deny contains {"rule": "below-tier", "message": message, "next": "to list those commands: uah evidence show FILE"} if {
	input.confinement.commands > 0
	some who, tier in demanded_tiers
	strength[input.confinement.tier] < strength[tier]
	message := sprintf("%s the tier %s, and the weakest here is %s", [who, tier, input.confinement.tier])
}

# METADATA
# title: tier-not-shown
# description: Commands that nobody recorded may have run at any tier, so they cannot meet an auditor's demand.
deny contains {"rule": "tier-not-shown", "message": message} if {
	strength[input.tier] > 0
	some gap in unrecorded
	message := sprintf("you demand the tier %s, and %s", [input.tier, gap])
}

# METADATA
# title: unconfined
# description: A profile that confines commands still runs them where nothing can, and a runtime may skip the launcher.
warn contains {"rule": "unconfined", "message": message} if {
	meant_to_confine
	input.confinement.commands > 0
	input.confinement.tier == "none"
	message := sprintf(
		"the profile confines commands, but not all was confined: %d of %d commands were, and %d ran with no launch",
		[input.confinement.confined, input.confinement.commands, input.confinement.unlaunched],
	)
}

demanded_tiers["you demand"] := input.tier

demanded_tiers["the profile demands"] := input.profile.confine.mode

unrecorded contains "no command is recorded" if input.confinement.commands == 0

unrecorded contains "no hook saw the commands of this work" if unwatched

unrecorded contains sprintf("no hook saw the commands of %s", [worker]) if {
	not unwatched
	some worker in input.hooks.unseen_workers
}

meant_to_confine if input.profile.confine.mode in {"auto", "basic", "full"}

meant_to_confine if {
	input.profile.edition >= 2
	not input.profile.confine.mode
}
