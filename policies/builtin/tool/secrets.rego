package uah.builtin.tool

# METADATA
# title: read-secret
# description: Whatever an agent reads goes to its model's provider, and into transcripts.
objections contains objection(
	"read-secret", 3, subjects,
	"This would read a secret file: %s.",
	"use a sample such as `cat .env.example`, or search round it with `git grep NAME`",
) if {
	subjects := input.effects.facts["read-secret"]
}

# METADATA
# title: reveal-secret
# description: A credential that is printed goes to the model's provider, and into transcripts.
objections contains objection(
	"reveal-secret", 3, subjects,
	"This would reveal a credential: %s.",
	"test for it without printing it, as in `test -n \"$API_TOKEN\"`, or name one harmless variable: `printenv PATH`",
) if {
	subjects := input.effects.facts["reveal-secret"]
}

# METADATA
# title: edit-secret
# description: Credentials and keys are seldom in git, and they grant access.
objections contains objection(
	"edit-secret", 3, subjects,
	"This would change stored credentials: %s.",
	"tell a person which setting is needed, and let them add it",
) if {
	subjects := input.effects.facts["edit-secret"]
}

# METADATA
# title: send-secret
# description: A secret that has left the machine has to be replaced.
objections contains objection(
	"send-secret", 4, subjects,
	"This would send a secret to another machine: %s.",
	"leave the secret out; a person can share it by a safe route",
) if {
	subjects := input.effects.facts["send-secret"]
}

objections contains objection(
	"send-secret", 4, kinds,
	"This would send a secret's value (%s) to another machine.",
	"leave the secret out, or refer to it by its environment variable",
) if {
	secrets := input.secrets
	input.effects.facts.contact
	kinds := sort({secret.kind | some secret in secrets; not secret.to_issuer})
}

# METADATA
# title: secret-in-content
# description: A secret in a file or a commit message ends up in history.
objections contains objection(
	"secret-in-content", 3, kinds,
	"This would write a secret's value (%s) into the repository.",
	"read it from an environment variable at run time",
) if {
	secrets := input.secrets
	records_text
	kinds := sort({secret.kind | some secret in secrets})
}

records_text if count(input.effects.changes) > 0

records_text if input.effects.facts.commit
