# Records which lines an agent wrote, in the background. After a confined command, uah does that from outside.
(
	[ -z "${UAH_CHANNEL:-}" ] || exit 0
	{{.HookForm.Finding "uah"}}
	exec uah records write
) </dev/null >/dev/null 2>&1 &
