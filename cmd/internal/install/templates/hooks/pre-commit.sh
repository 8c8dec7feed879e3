(
	{{.HookForm.Finding "uah"}}
	command -v uah >/dev/null || { echo 'uah is not installed. Run: {{.Install}}{{.HookForm.OtherWays}}' >&2; exit 2; }
	# Branches from before uah share these hooks.
	[ ! -f .uah/install.json ] || uah gate check secrets --staged
) </dev/null || exit 1
