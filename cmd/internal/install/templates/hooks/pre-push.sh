(
	# Only a task with a goal is held to its scope and its gates.
	goal=$(ls .uah/goal.* 2>/dev/null) || exit 0
	{{.HookForm.Finding "uah"}}
	command -v uah >/dev/null || { echo 'uah is not installed. Run: {{.Install}}{{.HookForm.OtherWays}}' >&2; exit 2; }
	uah gate check --goal "$goal"
) </dev/null || exit 1
