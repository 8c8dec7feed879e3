#!/bin/sh
# Usage: sh make.sh FOLDER. Takes a sample project through a whole cycle with the
# uah on PATH, and leaves its bundle, its journal and two public keys in FOLDER.
set -eu
mkdir "$1"
out=$(cd "$1" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/home" "$scratch/api"
unset XDG_CONFIG_HOME XDG_STATE_HOME COSIGN_PASSWORD
export HOME="$scratch/home" GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.com
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.com
cd "$scratch/api"

uah key generate ../evidence
COSIGN_PASSWORD=sample uah key generate ../approver
mkdir src docs tests .uah
cat >.uah/profile.cue <<END
gates: tests: command: ["sh", "tests/run.sh"]
approvals: keys: "on-call": """
$(cat ../approver.pub)
"""
END
printf 'echo 1..1\necho ok 1 - serves requests\n' >tests/run.sh
printf 'LIMIT = None\n\n\ndef answer(count):\n    return 200\n' >src/limit.py
echo '# API' >docs/api.md
git init -q -b main
git remote add origin https://git.example.com/shop/api.git
git add -A
git commit -qm 'Serve requests'
git checkout -qb rate-limit
cat >.uah/goal.cue <<'END'
id:      "rate-limit"
outcome: "The API answers 429 above 100 requests a minute per key."
scope: {include: ["src/**", "tests/**", "docs/**"], exclude: ["src/billing/**"]}
acceptance: [{id: "tests-pass", gate: "tests"}, {id: "documented", review: "docs/api.md describes the 429 reply"}]
constraints: ["no new dependency"]
END

advance() { uah cycle advance --worker "$1" --note "$2"; }
call() {
	printf '{"session_id":"one","cwd":"%s","hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"%s"}}' "$PWD" "$1" |
		uah hook claude
}

uah cycle start --worker claude
advance claude 'Every request goes through answer() in src/limit.py.'
advance claude 'Count per key in memory. Rollback: revert the commit.'
advance claude 'A fixed window, since the limit need not be exact.'
call 'git status'
call 'echo free > src/billing/plans.py'
request=$(call 'npm publish' | sed -n 's/.*uah approve \([0-9a-f]*\).*/\1/p')
COSIGN_PASSWORD=sample uah approve "$request" --key ../approver.key --yes --rollback 'npm unpublish the version'
call 'npm publish'
cat >tests/run.sh <<'END'
echo 1..2
echo ok 1 - serves requests
grep -q 429 src/limit.py || printf 'not '
echo ok 2 - limits them
END
advance claude 'Added the test.'
advance claude 'Ran it.' || true # the gate is red
uah cycle pause --worker claude --reason 'Out of context.'

uah cycle resume --worker codex
advance codex 'The comparison is missing.'
printf 'LIMIT = 100\n\n\ndef answer(count):\n    if count > LIMIT:\n        return 429\n    return 200\n' >src/limit.py
printf '\nAbove 100 requests a minute, the reply is 429.\n' >>docs/api.md
git commit -qam 'Limit requests'
advance codex 'Added the comparison, and described it.'
advance codex 'Both tests pass.'
advance codex 'Every gate is green.'
uah cycle release --worker codex
uah cycle review --worker gemini --verdict approve --note 'The limit and its description agree.'
advance codex 'docs/api.md has it.'
uah cycle close --worker codex --note 'Nothing to keep.' --key ../evidence.key --bundle "$out/bundle.tar.gz"

cp ../evidence.pub ../approver.pub "$out"
test ! -s .agentic-cycle/journal.db-wal
gzip -9n <.agentic-cycle/journal.db >"$out/journal.db.gz"
