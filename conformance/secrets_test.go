//go:build unix

package conformance

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// plantedWork touches every input. Each @NAME@ becomes a secret of its own, so that a leak names its field.
const plantedWork = `
mkdir -p .uah/policies src
cat >.uah/profile.cue <<'END'
extends: "minimal"
gates: {secrets: enabled: false, licence: enabled: false}
gates: tests: {command: ["sh", "-c", "echo 1..1; test -e src/ok || printf 'not '; echo ok 1 - @test-name@ $A; echo @stderr@ >&2"], env: A: "@gate-env@"}
waivers: [{gate: "tests", rule: "none", reason: "@waiver@", expires: "2099-01-01"}]
END
cat >.uah/policies/team.rego <<'END'
package uah.tool
warn contains {"rule": "team", "message": "Saw @rego-message@"} if true
END
echo /.uah/goal.cue >.gitignore
git remote add origin https://me:@remote@@git.example.com/app.git
git checkout -qb fix/@branch@ && git add -A && git commit -qm 'Start @commit-message@'
cat >.uah/goal.cue <<'END'
id: "task", outcome: "Uses @outcome@.", constraints: ["@constraint@"], capitalise: ["@capitalise@"]
scope: exclude: ["@scope@/**"], frozen: ["@frozen@"], risks: [{id: "risk", commands: ["login @risk@"]}]
acceptance: [{id: "green", gate: "tests"}, {id: "read", review: "Says @criterion@"}]
END
hook() { echo "{\"version\": 1, \"runtime\": \"@runtime@\", \"session\": \"@session@\", $1}" | uah-hook universal; [ $? -lt 2 ]; }
call() { hook "\"event\": \"pre_tool\", \"call\": {$1}" && hook "\"event\": \"tool_failure\", \"error\": \"No: @error@\", \"call\": {$1}"; }
uah cycle start --worker producer || exit
hook '"event": "start"' &&
call '"tool": "@tool@", "id": "@call-id@", "arguments": {"@argument-key@": "@argument@"}' &&
call '"kind": "shell", "command": "A=@variable@ @program@ --x=@flag@ @operand@ >@redirect@ # @comment@"' &&
call '"kind": "shell", "command": "curl -H Authorization:@header@ https://@host@.example.com/@url-path@; git checkout -b @new-branch@"' &&
call '"kind": "write", "paths": ["src/@path@"], "content": "@content@"' &&
call '"kind": "search", "pattern": "@pattern@", "glob": "@glob@"' &&
call '"kind": "patch", "patch": "*** Begin Patch\\n*** Add File: src/@patch-path@\\n+@patch-line@\\n*** End Patch"' &&
call '"kind": "fetch", "urls": ["https://example.com/?q=@query@"], "content": "@prompt@"' &&
call '"kind": "code", "language": "@language@", "content": "print(@code@)"' &&
call '"kind": "mcp", "server": "@server@", "tool": "@mcp-tool@", "arguments": {"a": ["@mcp-argument@"]}' &&
hook '"event": "end"' || exit
echo '{"id":1,"result":{"tools":[{"name":"@offered-tool@","description":"@description@"}]}}' >../tools
uah mcp proxy --name @server-name@ -- cat ../tools || exit
uah memory add 'Use @memory@'
uah memory add --entity @entity@ Tidy.
uah memory add --tag @tag@ Tidy.
echo @file-content@ >src/@file-name@
uah cycle todo add --worker producer 'Remove @todo@' &&
uah cycle plan --worker producer --note 'Plan @plan@' --rollback 'Undo @rollback@' &&
uah cycle checkpoint --worker producer --note '@checkpoint@' &&
uah cycle advance --worker producer --note 'Did @note@' || exit
uah cycle advance --worker producer
uah cycle advance --worker @worker@
uah cycle pause --worker producer --reason '@reason@' || exit
cp .agentic-cycle/HANDOFF.md .agentic-cycle/handoff.json .agentic-cycle/TODO.md ../out
uah cycle handoff --format a2a >../out/a2a.json && uah cycle resume --worker producer || exit
echo 'Cause: @note-file@' >../@note-file-name@
uah cycle advance --worker producer --file ../@note-file-name@ && touch src/ok && git add -A && git commit -qm Mend &&
uah cycle advance --worker producer --note Mended. && uah cycle advance --worker producer && uah cycle release --worker producer &&
uah cycle review --worker reviewer --verdict approve --note '@review@' --answer 'read=@answer@' &&
uah key generate ../team && uah cycle close --worker producer --key ../team.key --bundle ../bundle.tar.gz &&
uah evidence verify ../bundle.tar.gz --key ../team.pub --replay && uah log verify &&
tar xzOf ../bundle.tar.gz >../out/bundle && uah trace export >../out/trace && uah stats --format json >../out/stats &&
cp .agentic-cycle/journal.db* .agentic-cycle/archive/*/journal.jsonl ../out
`

const alphanumeric = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

var tokenShapes = []struct {
	prefix string
	length int
}{{"ghp_", 36}, {"npm_", 36}, {"glpat-", 20}, {"sk_live_", 24}}

func TestNoPlantedSecretIsKeptOrExported(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		random, planted := rand.New(rand.NewPCG(seed, seed)), map[string]string{}
		script := regexp.MustCompile(`@[a-z-]+@`).ReplaceAllStringFunc(plantedWork, func(field string) string {
			if planted[field] == "" {
				shape := tokenShapes[random.IntN(len(tokenShapes))]
				for planted[field] = shape.prefix; len(planted[field]) < len(shape.prefix)+shape.length; {
					planted[field] += string(alphanumeric[random.IntN(len(alphanumeric))])
				}
			}
			return planted[field]
		})
		s := newSite(t, "")
		s.write("../work.sh", script)
		s.shell("mkdir ../out && sh ../work.sh")
		outputs, _ := filepath.Glob(filepath.Join(s.dir, "out", "*"))
		if len(outputs) < 9 {
			t.Fatalf("only %v were written", outputs)
		}
		for _, file := range outputs {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			lower := strings.ToLower(string(text)) // as a host's name would be
			for field, secret := range planted {
				if strings.Contains(lower, strings.ToLower(secret[len(secret)-16:])) {
					t.Errorf("seed %d: %s holds the secret planted in %s", seed, filepath.Base(file), field)
				}
			}
		}
	}
}
