package uah.builtin.plan

# The commands of uah that a confined command may have run outside. Any other runs under the caller's own plan.
channel_commands := {
	"gate check", "goal check", "goal new", "goal done", "verify", "profile show", "stats",
	"log list", "log show", "log verify", "session list", "session show", "undo",
	"policy explain", "policy list", "policy suggest", "policy new",
	"memory add", "memory search", "memory propose", "memory promote", "memory reject",
	"truth show", "truth promote", "truth demote", "assets search", "assets pack", "assets list",
	"cycle start", "cycle advance", "cycle plan", "cycle review", "cycle close", "cycle amend", "cycle abort",
	"cycle pause", "cycle block", "cycle resume", "cycle release", "cycle checkpoint", "cycle restore", "cycle revert",
	"cycle status", "cycle log", "cycle handoff", "cycle todo add", "cycle todo done", "cycle todo list",
}

persons_commands := {
	"approve", "review", "pause", "init", "uninstall", "doctor", "run", "watch", "agree",
	"key generate", "assets fetch", "log prune", "log recover", "session halt",
}

# What each flag takes. The engine copies a file in or out for the caller, under the caller's own plan.
flag_values := {
	"nothing": [
		"--all", "--external", "--staged", "--verbose", "-v", "--follow", "-f", "--list", "--yes", "-y",
		"--historical", "--history", "--accept-rules", "--write-baseline",
	],
	"text": [
		"--format", "--worker", "--note", "--reason", "--rollback", "--verdict", "--answer", "--outcome", "--include",
		"--exclude", "--gate", "--review", "--grep", "--kind", "--limit", "-n", "--rule", "--runtime", "--session",
		"--since", "--cycle", "--subject", "--entity", "--tag", "--title", "--type", "--status", "--tier", "--to",
		"--capability", "--budget", "--mode", "--path", "--program",
	],
	"input": ["--file", "--goal", "--key"],
	"output": ["--output", "--bundle"],
	"commit": ["--base"],
}

default channel := {}

channel := {"command": channel_command, "flags": flags, "operands": operands} if {
	input.purpose == "channel"
	flags := {flag: value |
		some arg in input.program.run.args
		flag := split(arg, "=")[0]
		some value, listed in flag_values
		flag in listed
	}
	operands := object.get({"goal check": "input"}, channel_command, "text")
}

channel_command := command if {
	some command in channel_commands
	starts_with_words(concat(" ", input.program.run.args), command)
}

# METADATA
# title: not-listed
# description: The channel takes listed commands only. Any other runs confined, as its caller does.
deny contains {"rule": "not-listed", "message": "The channel does not take this command."} if {
	input.purpose == "channel"
	not channel_command
}

# METADATA
# title: persons-command
# description: Approving, pausing, installing and accepting changed tests are a person's, in a terminal of their own.
deny contains {
	"rule": "persons-command",
	"message": sprintf("Only a person may run uah %s.", [command]),
	"next": "ask a person to run it in their own terminal",
} if {
	input.purpose == "channel"
	some command in persons_commands
	starts_with_words(concat(" ", input.program.run.args), command)
}
