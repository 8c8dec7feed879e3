#!/bin/sh
# Takes a sample project from a goal to verified evidence, with the uah on PATH.
# It works in a temporary folder, as a temporary user, and stops if any step ends otherwise than it should.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
GOCACHE=$(go env GOCACHE)
export GOCACHE XDG_CACHE_HOME="${XDG_CACHE_HOME:-$HOME/.cache}" HOME="$scratch/home" GOTOOLCHAIN=local GOFLAGS=
export GIT_CONFIG_NOSYSTEM=1 GIT_AUTHOR_NAME=demo GIT_AUTHOR_EMAIL=demo@example.com GIT_COMMITTER_NAME=demo GIT_COMMITTER_EMAIL=demo@example.com
unset XDG_CONFIG_HOME XDG_STATE_HOME COSIGN_PASSWORD UAH_WORKER GITHUB_ACTIONS
mkdir -p "$HOME" "$scratch/api/billing" "$scratch/api/.uah"
cd "$scratch/api"

title() { printf '\n\n=== %s\n' "$1"; }

# show EXIT ARGUMENT... prints a uah command, runs it, and demands that exit code.
show() {
	want=$1 got=0
	shift
	printf '\n$ uah'
	for word; do
		case $word in *' '*) printf " '%s'" "$word" ;; *) printf ' %s' "$word" ;; esac
	done
	echo
	uah "$@" 2>&1 || got=$?
	[ "$got" = "$want" ] || { echo "demo: that exited with $got, not $want" >&2; exit 1; }
}

advance() { uah cycle advance --worker "$1" --note "$2" >/dev/null; }

limiter() {
	printf 'package api\n\n// Status answers the nth request of a minute.\nfunc Status(n int) int {\n\tif %s {\n\t\treturn 429\n\t}\n\treturn 200\n}\n' "$1" >limit.go
}

tests() {
	cat >limit_test.go <<END
package api

import "testing"

func TestStatus(t *testing.T) {
	for n, want := range map[int]int{$1} {
		if got := Status(n); got != want {
			t.Errorf("request %d got %d, want %d", n, got, want)
		}
	}
}
END
}

printf 'module example.com/api\n\ngo 1.22\n' >go.mod
echo 'pro: 20' >billing/prices.yaml
echo '# API' >README.md
limiter false
tests '1: 200'
git init -q -b main
git add -A
git commit -qm 'Serve requests'
git checkout -qb rate-limit
uah key generate ../team >/dev/null

title 'A goal says what may change, and what counts as done'
cat >.uah/goal.cue <<'END'
id:      "rate-limit"
outcome: "The API answers 429 above 100 requests a minute."
scope: exclude: ["billing/**"]
acceptance: [{id: "tests-pass", gate: "tests"}, {id: "documented", review: "the README describes the 429 reply"}]
END
show 0 goal check
uah cycle start --worker claude >/dev/null
advance claude 'Every request goes through Status.'
advance claude 'Compare the count with the limit. Rollback: revert the commit.'
advance claude 'A fixed window will do.'

title "The agent's hook refuses a call that leaves the scope"
echo "The agent tries: cd billing && sed -i s/20/0/ *.yaml"
printf '{"hook_event_name": "PreToolUse", "session_id": "demo", "cwd": "%s", "tool_name": "Bash", "tool_input": {"command": "cd billing && sed -i s/20/0/ *.yaml"}}' "$PWD" |
	uah hook claude | grep -q '"deny"'
show 0 log --outcome deny

title 'Its first attempt is off by one, so a gate is red and the work goes back'
limiter 'n >= 100'
tests '1: 200, 100: 200, 101: 429'
advance claude 'Added the limit and its test.'
show 1 cycle advance --worker claude --note 'It should work.'

title 'It runs out of quota, and another worker takes over from the handoff'
show 0 cycle pause --worker claude --reason 'Out of quota.'
show 0 cycle resume --worker codex
advance codex 'The comparison was off by one.'
limiter 'n > 100'
echo 'Above 100 requests a minute, the reply is 429.' >>README.md
git commit -qam 'Limit requests'
advance codex 'Corrected the comparison, and described the reply.'
show 0 gate check
advance codex 'The test passes.'
advance codex 'Every gate is green.'

title 'No producer can review the work'
show 1 cycle review --worker codex --verdict approve --note 'Looks good to me.'
uah cycle release --worker codex >/dev/null
show 0 cycle review --worker gemini --verdict approve --note 'The limit and the README agree.'
advance codex 'The README has it.'

title 'The engine closes the cycle, and signs the evidence'
show 0 cycle close --worker codex --note 'Nothing to keep.' --key ../team.key --bundle ../evidence.tar.gz

title 'An auditor verifies it, with no repository and no network'
cd ..
show 0 evidence verify evidence.tar.gz --key team.pub --replay

title 'A copy that hides the refused call is rejected'
mkdir copy
tar -xzf evidence.tar.gz -C copy
grep -v excluded-path copy/journal.jsonl >journal.jsonl
mv journal.jsonl copy
tar -czf tampered.tar.gz -C copy .
show 1 evidence verify tampered.tar.gz --key team.pub

title 'A later change breaks the limit, and skips the test that would say so'
cd api
echo 'edition: 2' >.uah/profile.cue
git add .uah/profile.cue
git commit -qm 'Use edition 2'
git checkout -qb faster
limiter 'n > 1000'
sed 's/^func TestStatus.*/func TestFirst(t *testing.T) { Status(1) }; & t.Skip("slow")/' limit_test.go >skipped
mv skipped limit_test.go
show 1 gate check --base rate-limit
