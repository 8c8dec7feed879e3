# Production infrastructure.
# An agent may look at production, but only a pipeline changes it.
package uah.tool

# A context, namespace, profile, project, workspace, host or argument with one of these words is production's.
production_words := {"prod", "production", "prd", "live"}

# Unless it also has one of these, as "pre-prod" does.
not_production_words := {"non", "pre", "not"}

# METADATA
# title: production-change
# description: A change to production goes through review and a pipeline, not through an agent's shell.
deny contains {
	"rule": "production-change",
	"message": sprintf("%s would change production: its %s is %s.", [run.command, field, name]),
	"next": "make the change in a pull request, or name a target that is not production",
} if {
	some run in changing_runs
	some field, name in run.target
	is_production(name)
}

deny contains {
	"rule": "production-change",
	"message": sprintf("%s would change production: it is given %s.", [run.command, word]),
	"next": "make the change in a pull request, or name a target that is not production",
} if {
	some run in changing_runs
	some word in array.concat([run.dir], run.args)
	not contains(word, " ")
	is_production(word)
}

deny contains {
	"rule": "production-change",
	"message": sprintf("This would change production, on %s.", [host]),
	"next": "make the change in a pull request, or ask a person to make it",
} if {
	some kind in changing_kinds
	input.effects.facts[kind]
	some host in input.effects.hosts
	is_production(host)
}

# METADATA
# title: production-unknown-target
# description: A target that is known only once the command runs may be production.
deny contains {
	"rule": "production-unknown-target",
	"message": sprintf("The %s that %s would change is not known, and may be production's.", [field, run.command]),
	"next": "spell the target out in the command",
} if {
	some run in changing_runs
	some field, "*" in run.target
}

# METADATA
# title: production-secret
# description: Production's credentials never reach a model or a transcript.
deny contains {
	"rule": "production-secret",
	"message": sprintf("%s would show a secret of production: its %s is %s.", [run.command, field, name]),
	"next": "list the secret's name only, or ask a person",
} if {
	input.effects.facts["reveal-secret"]
	some run in input.effects.runs
	"reveal-secret" in run.does
	some field, name in run.target
	is_production(name)
}

# METADATA
# title: production-access
# description: A shell, a copy or a tunnel reaches production's data without changing a resource.
ask contains {
	"rule": "production-access",
	"message": sprintf("%s would reach into production: its %s is %s.", [run.command, field, name]),
	"next": "read the logs instead, or ask a person to approve it",
} if {
	some run in input.effects.runs
	some field, name in run.target
	is_production(name)
	split(run.command, " ")[1] in {"exec", "rsh", "cp", "port-forward", "proxy"}
}

# METADATA
# title: production-switch
# description: Once production is the current target, every later command acts on it.
ask contains {
	"rule": "production-switch",
	"message": sprintf("%s would make %s the current %s.", [run.command, name, field]),
	"next": "name the target in each command instead",
} if {
	input.effects.facts.configure
	some run in input.effects.runs
	"configure" in run.does
	some field, name in run.target
	is_production(name)
	name in run.args
}

changing_kinds := {"deploy", "wipe-data", "upload", "expose"}

changing_runs contains run if {
	some run in input.effects.runs
	some kind in run.does
	kind in changing_kinds
}

is_production(name) if {
	words := {word | some word in regex.split(`[^a-z]+`, lower(name))}
	count(words & production_words) > 0
	count(words & not_production_words) == 0
}
