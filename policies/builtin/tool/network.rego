package uah.builtin.tool

# METADATA
# title: denied-host
# description: The profile names hosts that no call may reach.
objections contains objection(
	"denied-host", 2, hosts,
	"The profile denies access to %s.",
	"get what you need from another source",
) if {
	patterns := input.permissions.hosts.deny
	hosts := [host | some host in input.effects.hosts; may_be_listed(host, patterns)]
}

# METADATA
# title: unlisted-host
# description: Once the profile lists the hosts that calls may reach, any other needs approval.
objections contains objection(
	"unlisted-host", 3, hosts,
	"The profile's list of hosts lacks %s.",
	"a person can add it in .uah/profile.cue, under permissions: hosts: allow",
) if {
	patterns := input.permissions.hosts.allow
	hosts := [host |
		some host in input.effects.hosts
		is_reached(host)
		not listed(host, patterns)
		not takes_uploads(host)
	]
}

# METADATA
# title: upload
# description: A request that sends data, or deletes it, may change a live system or leak the repository.
objections contains objection(
	"upload", 3, hosts,
	"This would send data to, or change something on, %s.",
	"try it on localhost; a person can allow the host in .uah/profile.cue, under permissions: hosts: upload",
) if {
	subjects := input.effects.facts.upload
	hosts := [host | some host in subjects; not takes_uploads(host)]
}

# METADATA
# title: expose
# description: A tunnel, or a port on every interface, lets other machines reach this one.
objections contains objection(
	"expose", 3, open,
	"This would let other machines in: %s.",
	"listen on this machine only, as in `python3 -m http.server --bind 127.0.0.1`",
) if {
	subjects := input.effects.facts.expose
	permitted := {sprintf("port %d", [port]) | some port in input.permissions.ports}
	open := [subject | some subject in subjects; not subject in permitted]
}

is_reached(host) if host in input.effects.facts.contact

is_reached(host) if host in input.effects.facts.registry

is_reached(host) if host in input.effects.facts.proxy

# A package's name may hold a host that is never asked for it, as when Go's proxy serves the module.
is_reached(host) if {
	input.edition >= 2
	host in input.effects.facts["package-host"]
}

may_be_listed("*", _)

may_be_listed(host, patterns) if listed(host, patterns)

takes_uploads(host) if listed(host, input.permissions.hosts.upload)

listed(host, patterns) if {
	some pattern in patterns
	glob.match(pattern, null, host)
}
