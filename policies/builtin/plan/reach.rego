package uah.builtin.plan

default network := "open"

network := "none" if {
	limited
	not connects_directly
} else := "proxy" if {
	count(input.permissions.hosts.allow) > 0
	not connects_directly
} else := "proxy" if {
	runs_own_script
	not connects_directly
}

connects_directly if true in needs.direct

connects_directly if {
	some granted in input.granted
	granted.access == "connect"
}

# The proxy puts every host to the tool rules. For these, an ask has been answered already.
hosts contains host if {
	input.call.approved
	some host in input.call.hosts
	host != "*"
}

hosts contains granted.target if {
	some granted in input.granted
	granted.access == "host"
}

sockets contains path if {
	not limited
	some path in input.confine.sockets
}

sockets contains path if some path in needs.sockets

sockets contains granted.target if {
	some granted in input.granted
	granted.access == "socket"
}

env contains name if some name in input.confine.env

env contains name if some name in needs.env

# A person who approves printing a secret has been shown its name.
env contains trim_left(subject, "$") if {
	input.call.approved
	some subject in input.call.facts["reveal-secret"]
	regex.match(`^\$?\w+$`, subject)
}

default variables := {}

# husky installs itself again at each "npm install", and would fail on git's configuration.
variables := {"HUSKY": "0"} if {
	input.git.husky
	not "git" in {run.program | some run in local_runs}
	some run in local_runs
	"install" in run.does
}

limited if count(unknown) > 0

# unknown lists the programs that nobody has vouched for. Their line gets less than a script.
unknown contains run.command if {
	input.purpose == "call"
	not input.call.approved
	not unknown_is_allowed
	some run in local_runs
	"unknown-program" in run.does
	not has_level(run)
}

unknown_is_allowed if input.permissions.rules["unknown-program"] in {"allow", "warn"}

unknown_is_allowed if input.permissions.levels.unknown in {"allow", "warn"}

has_level(run) if {
	some name, _ in input.permissions.programs
	some line in [run.command, concat(" ", array.concat([run.program], run.args))]
	starts_with_words(line, name)
}

has_level(run) if {
	some name in input.call.approved_programs
	name in {run.program, run.command}
}
