# Once the remote has taken the commits, their records follow.
(
	[ -z "${UAH_CHANNEL:-}" ] || exit 0
	{{.HookForm.Finding "uah"}}
	exec uah records push --if-on --await -- "$1"
) </dev/null >/dev/null 2>&1 &
