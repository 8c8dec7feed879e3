package uah.builtin.gate

# METADATA
# title: command-failed
# description: |
#   A command that exits with anything but 0 fails its gate, however green its report.
#   Only a check that has found the cause can say otherwise, through exit_explained.
deny contains {"rule": "command-failed", "message": message} if {
	input.command.exit != 0
	not exit_explained
	message := sprintf("%s exited with status %d", [input.command.args[0], input.command.exit])
}

# Some tools exit with an error when they have nothing to do.
exit_explained if count(idle) > 0

headline := concat(" ", input.command.args) if input.plugin == "command"

# METADATA
# title: not-run
# description: A command gate has nothing to show but its exit code.
unmeasured contains {"rule": "not-run", "message": "the command was not run"} if {
	input.plugin == "command"
	not input.command
	not input.absent
}

# METADATA
# title: program-missing
# description: A command that ends because a program is not installed has judged nothing.
unmeasured contains {"rule": "program-missing", "message": message, "next": "install the project's tools"} if {
	input.plugin == "command"
	ended_on_missing_program
	message := sprintf("a program could not be started: %s", [input.command.not_found.line])
}

ended_on_missing_program if input.command.exit == 127

# A package manager hides the shell's exit code, and adds a few lines of its own.
ended_on_missing_program if input.command.not_found.after <= 3

# METADATA
# title: command-refused
# description: What a confined command was denied is shown even if it passed, since a test may have skipped its work.
warn contains {"rule": "command-refused", "message": input.command.refused}
