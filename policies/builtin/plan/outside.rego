package uah.builtin.plan

# Once a session has read outside content, a script cannot write what the tool rules would ask about.
read_only contains group if {
	not "checkout" in git_work
	some rule, group in {"untrusted-instructions": "<instructions>", "untrusted-workflow": "<workflows>"}
	guards_with(rule)
}

# Nothing has judged where a script of the session's own would send data, so its hosts go through the proxy.
runs_own_script if {
	guards_with("untrusted-send")
	not input.call.approved
	some run in local_runs
	some word in script_words(run)
	some file in input.call.untrusted.written
	endswith(concat("", ["/", file]), concat("", ["/", regex.replace(word, `^.*/`, "")]))
}

script_words(run) := {run.path} if {
	"build" in run.does
	not is_interpreter(run)
}

script_words(run) := {arg | some arg in run.args} if {
	is_interpreter(run)
	not "-m" in run.args
}

is_interpreter(run) if regex.match(`^((ba|z|da|k)?sh|python|node|deno|bun|tsx|ts-node|ruby|perl|php)$`, run.program)

is_interpreter(run) if run.command in {"go run", "uv run"}

guards_with(rule) if {
	input.call.untrusted
	enforced
	not object.get(input.permissions, ["rules", rule], "ask") in {"allow", "warn"}
}
