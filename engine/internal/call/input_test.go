package call

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/session"
	"github.com/universal-agent-harness/uah/policies"
)

// objections returns the rules that stop a call, joined by spaces.
func objections(t *testing.T, w *Decider, call Call) string {
	t.Helper()
	call.Dir = w.Home.Repo.Root
	record, err := w.Explain(t.Context(), call)
	if err != nil {
		t.Fatal(err)
	}
	var rules []string
	for _, reason := range slices.Concat(record.Decision.Deny, record.Decision.Ask) {
		rules = append(rules, reason.Rule)
	}
	return strings.Join(rules, " ")
}

func shellCall(command string) Call { return Call{Kind: KindShell, Tool: "Bash", Command: command} }

type inputSchema struct {
	Properties map[string]inputSchema
	Items      *inputSchema
}

func readInputSchema(t *testing.T) (schema inputSchema) {
	data, err := os.ReadFile("../../../policies/schema/tool/input.json")
	if err == nil {
		err = json.Unmarshal(data, &schema)
	}
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestThePublishedSchemaMatchesTheInput(t *testing.T) {
	var compare func(at string, typ reflect.Type, schema inputSchema)
	compare = func(at string, typ reflect.Type, schema inputSchema) {
		switch {
		case typ.Kind() == reflect.Pointer:
			compare(at, typ.Elem(), schema)
		case typ.Kind() == reflect.Slice && schema.Items != nil:
			compare(at+"[]", typ.Elem(), *schema.Items)
		case typ.Kind() == reflect.Struct && typ != reflect.TypeFor[time.Time]():
			var names []string
			for _, field := range reflect.VisibleFields(typ) {
				if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "-" && name != "" {
					names = append(names, name)
					compare(at+"."+name, field.Type, schema.Properties[name])
				}
			}
			slices.Sort(names)
			if published := slices.Sorted(maps.Keys(schema.Properties)); !slices.Equal(names, published) {
				t.Errorf("%s has %v, and the schema has %v", at, names, published)
			}
		}
	}
	compare("input", reflect.TypeFor[toolInput](), readInputSchema(t))
}

func builtinToolRules() string {
	var text strings.Builder
	for name, source := range policies.Builtin().Files {
		if strings.HasPrefix(name, "builtin/tool/") && name != "builtin/tool/cycle.rego" {
			text.WriteString(source)
		}
	}
	return text.String()
}

func TestEveryFactOfTheSchemaHasALevel(t *testing.T) {
	rules := builtinToolRules()
	for kind := range readInputSchema(t).Properties["effects"].Properties["facts"].Properties {
		judged := strings.Contains(rules, "facts."+kind) || strings.Contains(rules, `facts["`+kind+`"]`) || strings.Contains(rules, `	"`+kind+`": `)
		if harmless := kind == "read" || kind == "query" || kind == "bookkeeping"; !judged && !harmless {
			t.Errorf("no rule reads the fact %s, so it would pass", kind)
		}
	}
}

func TestAProfileCanNameEveryRuleBelowLevel4(t *testing.T) {
	titles := regexp.MustCompile(`(?m)^# title: ([a-z-]+)$`).FindAllStringSubmatch(builtinToolRules(), -1)
	w := newDecider(t)
	var fixed []string
	for _, title := range titles {
		writeFiles(t, w, ".uah/profile.json", `{"permissions": {"rules": {"`+title[1]+`": "warn"}}}`)
		if _, err := w.Rules.Profile(); err != nil {
			fixed = append(fixed, title[1])
		}
	}
	slices.Sort(fixed)
	if want := []string{"decision", "destroy-system", "disable-harness", "halted", "level", "limit-calls", "limit-depth", "limit-subagents", "limit-time", "limit-tokens", "limit-unchecked", "no-advisories", "send-secret", "skip-hooks", "turned-down", "turned-down-earlier"}; !slices.Equal(fixed, want) {
		t.Errorf("a profile cannot name %v, want %v", fixed, want)
	}
}

func TestEverySuggestedCommandIsAllowed(t *testing.T) {
	w := newDecider(t, ".uah/goal.json", `{"id": "a", "outcome": "b", "acceptance": [{"id": "c", "gate": "tests"}]}`, "tests/scratch.py", "x")
	suggestions := regexp.MustCompile("`([^`\n]+)`").FindAllStringSubmatch(builtinToolRules(), -1)
	if len(suggestions) < 15 {
		t.Fatalf("found only %d suggestions", len(suggestions))
	}
	for _, suggestion := range suggestions {
		if rules := objections(t, w, shellCall(strings.ReplaceAll(suggestion[1], `\"`, `"`))); rules != "" {
			t.Errorf("%s is suggested, but stopped by %s", suggestion[1], rules)
		}
	}
}

func TestTheInputHoldsNoSecretContentOrHomeFolder(t *testing.T) {
	token, password := "ghp_"+"Zq8mK2xV7bN4cR9tY1wL6pD3sF0gHj5Ae2Uo", "tr0ub4dor"+"-horse"
	w, home := newDecider(t), filepath.Join(t.TempDir(), "somebody")
	for _, call := range []Call{
		shellCall("curl -H 'Authorization: token " + token + "' https://example.net"),
		shellCall(`t="` + token[:12] + `"'` + token[12:] + `'; mytool "$t" > "$t"`),
		shellCall("psql postgres://app:" + password + "@db.example.net/app -c 'select 1'"),
		shellCall("mytool --password " + password + " ~/notes; cat ~/.ssh/id_rsa"),
		shellCall("cat > a.txt <<EOF\nfile contents\nEOF"),
		{Kind: KindWrite, Paths: []string{home + "/a"}, Content: "file contents " + token},
		{Kind: KindFetch, URLs: []string{"https://example.net/?key=" + token}},
		{Kind: KindCode, Content: "import os; os.system('mytool " + token + "')"},
		{Kind: KindMCP, MCP: MCP{Tool: "post", Arguments: []byte(`{"password": "` + password + `", "text": "` + token + `", "content": "file contents"}`)}},
	} {
		call.Dir, call.Env = w.Home.Repo.Root, map[string]string{"HOME": home}
		record, err := w.Explain(t.Context(), call)
		if err != nil {
			t.Fatal(err)
		}
		stored, _ := json.Marshal(record)
		for _, private := range []string{token[12:], password, "somebody", "file contents", w.Home.Repo.Root} {
			if strings.Contains(string(stored), private) {
				t.Errorf("%q is in %s", private, stored)
			}
		}
	}
}

func TestTheGoalBindsEveryKindOfCall(t *testing.T) {
	w := newDecider(t, ".gitignore", "out/\n", ".uah/goal.cue", `
		id: "a", outcome: "b", acceptance: [{id: "c", gate: "tests"}]
		scope: include: ["src/**/*.go", "golden/**"]
		frozen: ["golden/**"]
		risks: [{id: "schema", paths: ["src/db/**"], commands: ["alembic upgrade"]}]`)
	for _, test := range []struct {
		call Call
		want string
	}{
		{shellCall("touch src/a.go out/log.txt; mkdir src/new"), ""},
		{shellCall("touch src/a.py"), "out-of-scope"},
		{shellCall("cp src/a.go golden/"), "frozen-file"},
		{shellCall("rm golden/a"), "frozen-file"},
		{shellCall("python -m alembic -c a.ini upgrade head"), "goal-risk"},
		{shellCall("alembic history"), ""},
		{Call{Kind: KindEdit, Paths: []string{"src/db/a.go"}}, "goal-risk"},
		{Call{Kind: KindDelete, Paths: []string{"Makefile"}}, "out-of-scope"},
		{Call{Kind: KindPatch, Patch: "--- a/golden/a\n+++ b/golden/a\n"}, "frozen-file"},
		{Call{Kind: KindCode, Content: "open('a.txt', 'w')"}, "out-of-scope"},
		{Call{Kind: KindWrite, Paths: []string{".uah/goal.cue"}}, "edit-rules"},
		{Call{Kind: KindWrite}, "unresolved"},
		{Call{Kind: KindShell, Language: "powershell", Command: "git status"}, ""},
		{Call{Kind: KindShell, Language: "powershell", Command: `Remove-Item $env:USERPROFILE`}, "unresolved"},
		{Call{Tool: "Teleport"}, "unknown-tool"},
	} {
		if got := objections(t, w, test.call); got != test.want {
			t.Errorf("%+v: stopped by %q, want %q", test.call, got, test.want)
		}
	}
}

func TestMCPToolsAreJudgedByNameAndArguments(t *testing.T) {
	w := newDecider(t)
	for _, test := range [][3]string{
		{"list_issues", `{"repo": "a/b"}`, ""},
		{"getFileContents", `{"path": "README.md"}`, ""},
		{"read_file", `{"path": ".env"}`, "read-secret"},
		{"write_file", `{"path": "a.txt"}`, ""},
		{"write_file", `{"path": ".git/hooks/pre-commit"}`, "disable-harness"},
		{"create_or_update_file", `{"path": "a.txt"}`, "unknown-tool"},
		{"query", `{"sql": "SELECT 1"}`, ""},
		{"query", `{"sql": "SELECT 1; DROP TABLE a"}`, "wipe-data"},
		{"search_code", `{"query": "drop table users"}`, ""},
		{"run_command", `{"command": "git reset --hard"}`, "discard-work"},
		{"find_and_delete", `{}`, "wipe-data"},
		{"get_secret", `[]`, "reveal-secret"},
		{"merge_pull_request", `{}`, "publish"},
		{"frobnicate", `not json`, "unknown-tool"},
	} {
		call := Call{Kind: KindMCP, MCP: MCP{Server: "demo", Tool: test[0], Arguments: []byte(test[1])}}
		if got := objections(t, w, call); got != test[2] {
			t.Errorf("%s %s: stopped by %q, want %q", test[0], test[1], got, test[2])
		}
	}
}

func TestOnlyTheSessionThatMadeAFileMayRemoveIt(t *testing.T) {
	w := newDecider(t, "notes.txt", "mine")
	decide := func(id, command string) policies.Outcome {
		call := shellCall(command)
		call.Dir = w.Home.Repo.Root
		verdict, err := w.Decide(t.Context(), session.Caller{Runtime: "claude", Session: id}, call)
		if err != nil {
			t.Fatal(err)
		}
		return verdict.Outcome
	}
	decide("one", "echo x > try.py; echo x >> notes.txt")
	writeFiles(t, w, "try.py", "x")
	got := []policies.Outcome{decide("one", "rm try.py"), decide("two", "rm try.py"), decide("one", "rm notes.txt")}
	if want := []policies.Outcome{policies.Allow, policies.Ask, policies.Ask}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

const benchmarkGoal = `{"id": "a", "outcome": "b", "acceptance": [{"id": "c", "gate": "tests"}], "scope": {"include": ["src/**"]}}`

func BenchmarkInput(b *testing.B) {
	w := newDecider(b, ".uah/goal.json", benchmarkGoal, "src/app.py", "")
	rules, err := w.Rules.Current()
	if err != nil {
		b.Fatal(err)
	}
	for name, call := range map[string]Call{
		"status":   {Kind: KindShell, Command: "git status --short"},
		"pipeline": {Kind: KindShell, Command: "cd src && pytest -q tests/test_app.py 2>&1 | tail -20 > /tmp/out.log; grep -rn LIMIT ."},
		"edit":     {Kind: KindEdit, Paths: []string{"src/app.py"}, Content: "LIMIT = 100"},
		"refused":  {Kind: KindShell, Command: "git reset --hard"},
	} {
		call.Dir = w.Home.Repo.Root
		in, _ := w.input(b.Context(), call, rules, time.Now())
		b.Run("gather/"+name, func(b *testing.B) {
			for b.Loop() {
				if _, err := w.input(b.Context(), call, rules, time.Now()); err != nil {
					b.Fatal(err)
				}
			}
		})
		_, _ = rules.Policies.Decide(b.Context(), "tool", in)
		b.Run("decide/"+name, func(b *testing.B) {
			for b.Loop() {
				if _, err := rules.Policies.Decide(b.Context(), "tool", in); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
