package uah.builtin.plan

# serve names the programs that ask for a launch of their own when the command starts them.
serve contains run.program if {
	input.purpose == "call"
	some run in local_runs
	is_served(run)
}

serve contains helper if {
	some work in git_work
	some helper in git_helpers[work]
}

is_served(run) if {
	served[run.program]
	not "unknown-program" in run.does
}

is_served(run) if count(work_of(run)) > 0

# The line of an unknown program cannot write .git, but git on that line can.
is_served(run) if {
	limited
	run.program == "git"
}

# METADATA
# title: needs-nothing
# description: A git command that a script could run as well stays under its line's plan.
deny contains {"rule": "needs-nothing", "message": "Its line's plan is enough."} if {
	input.purpose == "program"
	input.program.run.program == "git"
	count(git_work) == 0
	not input.program.line_limited
	not line_adds_repository
}

# METADATA
# title: not-served
# description: A program gets more than its line only for a command that the line named and that runs no other code.
deny contains {"rule": "not-served", "message": message} if {
	input.purpose == "program"
	some message in unservable
}

# METADATA
# title: not-allowed
# description: What a confined command asks for is judged as if the agent had typed it.
deny contains {"rule": "not-allowed", "message": message, "next": next} if {
	input.purpose in {"program", "channel"}
	input.program.outcome != "allow"
	not is_approved
	message := sprintf("%s would not be allowed as a call of its own (%s).", [
		input.program.run.command,
		concat(", ", input.program.rules),
	])
	next := "make it a call of its own, so that a person can be asked"
}

# The line's plan was made before the new worktree or submodule had its folder in .git.
line_adds_repository if {
	some run in input.program.line
	run.command in {"git worktree add", "git submodule add", "git submodule update"}
}

unservable contains "The line that was judged does not name this command." if {
	not input.program.run.command in {run.command | some run in input.program.line}
}

unservable contains "It is run in a repository whose settings a script could have written." if input.program.foreign

# A copy within this machine could be made to copy the keys.
unservable contains "It reaches no other machine." if {
	input.program.run.program in {"scp", "rsync"}
	not input.call.hosts
}

unservable contains "One of its arguments could make it run other code." if {
	not is_approved
	some arg in input.program.run.args
	regex.match(served[input.program.run.program].unless, arg)
}

unservable contains sprintf("The line sets %s for it.", [name]) if {
	some name in input.program.variables
	regex.match(`^(GIT|GH|GLAB|DOCKER|COMPOSE|AWS|CLOUDSDK|AZURE|HELM)_|^(KUBECONFIG|HOME|EDITOR|VISUAL)$`, name)
	not name in passed
	not endswith(name, "_PAGER")
}

passed contains name if {
	some name in input.program.variables
	regex.match(`^(GIT_((AUTHOR|COMMITTER)_[A-Z]+|TERMINAL_PROMPT|LFS_SKIP_SMUDGE)|NO_COLOR|LANG|LC_\w+|TZ)$`, name)
}

passed contains name if {
	some name in served[input.program.run.program].passes
	name in input.program.variables
}

# An editor that does nothing is how scripts keep git from opening one.
passed contains name if some name in input.program.idle_editors

passed contains name if {
	input.purpose == "channel"
	some name in ["UAH_WORKER", "GIT_INDEX_FILE"]
	name in input.program.variables
}

# The approval covers the arguments that a person saw. One that was not known then may be anything.
is_approved if {
	input.program.line_approved
	input.program.outcome != "deny"
	asked := input.program.run
	some run in input.program.line
	run.command == asked.command
	count(run.args) == count(asked.args)
	every i, arg in run.args {
		is_same_argument(arg, asked.args[i])
	}
}

is_same_argument(judged, asked) if judged == asked

is_same_argument(judged, asked) if {
	contains(judged, "…")
	not startswith(asked, "-")
}
