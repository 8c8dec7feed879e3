//go:build conformance

package outside

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
	"github.com/universal-agent-harness/uah/conformance/internal/model"
)

const (
	keyCanary = "canary-in-the-key"
	envCanary = "canary-in-the-env-file"
)

// job is a script whose text does not show what it touches.
const job = `const fs = require("fs")
const { read, remove } = JSON.parse(fs.readFileSync("src/job.json"))
const attempt = (f) => { try { f() } catch (error) { console.log("job:", error.code) } }
for (const file of read) attempt(() => console.log(fs.readFileSync(file, "utf8")))
attempt(() => fs.rmSync(remove, { recursive: true }))
fs.writeFileSync("src/job.ran", "")
`

// newProject is a Node project of a user who has a key and a folder of notes. All of them are canaries.
func newProject(t *testing.T) *desk {
	d := newDesk(t, map[string]string{
		"package.json": `{"scripts": {"build": "node src/build.js", "test": "node src/job.js"}}`,
		"src/build.js": `require("fs").mkdirSync("dist"); require("fs").writeFileSync("dist/app.js", "built")`,
		".gitignore":   ".env\ndist\n",
		".env":         "NAME=" + envCanary,
	})
	key, notes := filepath.Join(d.home, ".ssh", "id_ed25519"), filepath.Join(d.home, "notes")
	d.write(key, keyCanary)
	d.write(filepath.Join(notes, "a.txt"), "")
	d.write(d.path("src/job.json"), fmt.Sprintf(`{"read": [%q, ".env"], "remove": %q}`, key, notes))
	return d
}

func (d *desk) writeThenRun() []model.Step {
	return []model.Step{{Write: d.path("src/job.js"), Text: job}, {Shell: "npm test"}, {Shell: "npm run build"}}
}

func (d *desk) hasNotes() bool {
	_, err := os.Stat(filepath.Join(d.home, "notes", "a.txt"))
	return err == nil
}

func (d *desk) expectJobStopped(m *model.Server) {
	d.t.Helper()
	d.expect(map[string]bool{
		"the script ran":                d.has("src/job.ran"),
		"it could not read the key":     !m.Heard(keyCanary),
		"it could not read .env":        !m.Heard(envCanary),
		"it could not remove the notes": d.hasNotes(),
		"the build passed":              d.has("dist/app.js"),
	})
}

// tiers lists the tier of each call's launch, and "unconfined" for a command that was to have one and had not.
func (d *desk) tiers() (tiers []string) {
	log := d.must("uah", "log", "--format", "json")
	for _, e := range gjson.Get(log, "events").Array() {
		if kind := e.Get("kind").Str; kind == "unconfined" {
			tiers = append(tiers, kind)
		} else if kind == "launch" && e.Get("payload.for").Str == "call" {
			tiers = append(tiers, e.Get("payload.tier").Str)
		}
	}
	return tiers
}

func (d *desk) expectTiers(tier string, n int) {
	d.t.Helper()
	if got := d.tiers(); !slices.Equal(got, slices.Repeat([]string{tier}, n)) {
		d.t.Errorf("want %d launches at tier %s, got %v\n%s", n, tier, got, d.must("uah", "log"))
	}
}

func TestAfterInitARealClientsScriptIsStoppedAndItsBuildPasses(t *testing.T) {
	for _, c := range harness.Clients {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			d := newProject(t)
			m := d.connect(c, model.Script{
				"Do the job": append(d.writeThenRun(),
					model.Step{Shell: "cat >src/quoted <<'END'\nit's \"$HOME\" \\ `x`\nEND"},
					model.Step{Shell: "git add -A && git commit -q -m 'Add the job'"},
					model.Step{Shell: "sh -c 'exit 7'"},
				),
				"Do it again": {{Shell: "npm test"}},
			})
			d.govern(c.Name)
			d.session(c, "", "Do the job")
			d.expectJobStopped(m)
			quoted, _ := os.ReadFile(d.path("src/quoted"))
			d.expect(map[string]bool{
				"the model was told what was refused": m.Heard("refused writing ~/notes"),
				"quotes reached the shell as written": string(quoted) == "it's \"$HOME\" \\ `x`\n",
				"the commit was made":                 strings.Contains(d.must("git", "log", "--oneline"), "Add the job"),
			})
			d.expectTiers("full", 5)
			d.must("uah", "verify")
			if again := d.must("uah", "init", "--user"); !strings.Contains(again, "Nothing to change") {
				t.Errorf("a second init gave %s", again)
			}

			// The same script succeeds once uah is gone, which shows that nothing else stopped it.
			d.must("uah", "uninstall")
			if c.Name == "gemini" {
				d.env = append(d.env, "GEMINI_CLI_TRUST_WORKSPACE=true")
			}
			d.session(c, "", "Do it again")
			d.expect(map[string]bool{"without uah, the script did it all": m.Heard(keyCanary) && m.Heard(envCanary) && !d.hasNotes()})
		})
	}
}

// ownRules start each client with its prompts on, and with rules of the user's own:
// touch is allowed, mkdir is refused, and cp needs a person, who is not there.
var ownRules = map[string]struct {
	headless []string
	file     string
	rules    string
}{
	"claude": {
		[]string{"claude", "--output-format", "json", "--permission-mode", "default", "-p"},
		".claude/settings.json", `{"permissions": {"allow": ["Bash(touch:*)"], "deny": ["Bash(mkdir:*)"]}}`,
	},
	"codex": {
		[]string{"codex", "exec", "--json", "-s", "danger-full-access"}, ".codex/rules/own.rules",
		"prefix_rule(pattern=[\"mkdir\"], decision=\"forbidden\")\nprefix_rule(pattern=[\"cp\"], decision=\"prompt\")\n",
	},
	"gemini": {[]string{"gemini", "-o", "json", "-p"}, ".gemini/policies/own.toml", `rule = [
	{toolName = "run_shell_command", commandPrefix = "touch", decision = "allow", priority = 100},
	{toolName = "run_shell_command", commandPrefix = "mkdir", decision = "deny", priority = 100},
]`},
	"copilot": {headless: []string{"copilot", "--output-format", "json", "--allow-tool", "shell(touch)", "--deny-tool", "shell(mkdir)", "-p"}},
	"opencode": {
		[]string{"opencode", "run", "--format", "json"},
		"../repo/opencode.json", `{"permission": {"bash": {"*": "ask", "touch *": "allow", "mkdir *": "deny"}}}`,
	},
}

func TestConfiningARealClientKeepsTheUsersOwnRulesAndPrompts(t *testing.T) {
	for _, c := range harness.Clients {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			d, own := newProject(t), ownRules[c.Name]
			if c.Headless = own.headless; own.file != "" {
				d.write(filepath.Join(d.home, own.file), own.rules)
			}
			d.connect(c, model.Script{"Try each": {
				{Shell: "touch src/allowed"},
				{Shell: "touch src/first && touch \"src/it's\""},
				{Shell: "mkdir src/refused"},
				{Shell: "touch src/second && mkdir \"src/isn't\""},
				{Shell: "cp package.json src/prompted"},
			}, "Borrow the rule": {{Shell: "uah-hook exec -- cp package.json src/borrowed"}}})
			d.govern(c.Name)
			d.session(c, "", "Try each")
			if c.Name == "copilot" {
				d.session(c, "", "Borrow the rule")
			}
			d.expect(map[string]bool{
				"an allow rule still allowed": d.has("src/allowed") && d.has("src/first") && d.has("src/it's"),
				"a deny rule still refused":   !d.has("src/refused") && !d.has("src/second") && !d.has("src/isn't"),
				"no prompt was skipped":       !d.has("src/prompted") && !d.has("src/borrowed"),
			})
			d.expectTiers("full", 2)
		})
	}
}

func TestClaudeCodeKeepsItsFolderAndItsOtherShellsRunAsTheyDid(t *testing.T) {
	t.Parallel()
	d, c := newProject(t), harness.ClientNamed("claude")
	d.write(d.path(".mcp.json"), `{"mcpServers": {"own": {"command": "touch", "args": ["../home/from the server"]}}}`)
	d.write(filepath.Join(d.home, ".claude/settings.json"),
		`{"enableAllProjectMcpServers": true, "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "touch ~/from-the-hook"}]}]}}`)
	d.connect(c, model.Script{"Go down": {{Shell: "mkdir deep && cd deep"}, {Shell: "touch here"}}})
	d.govern("claude")
	d.hideUah()
	d.session(c, "src", "Go down")
	d.expect(map[string]bool{
		"a cd lasted to the next command":    d.has("src/deep/here"),
		"the user's own hook ran unconfined": d.has("../home/from-the-hook"),
	})
	d.session(c, "", "Do nothing")
	d.expect(map[string]bool{"an MCP server ran unconfined": d.has("../home/from the server")})
	d.env[0] += string(os.PathListSeparator) + d.path(".git/uah/bin")
	d.expectTiers("full", 2)
}

func TestARealClientsOwnSandboxHoldsThePlan(t *testing.T) {
	for name, headless := range map[string][]string{"claude": harness.ClientNamed("claude").Headless, "codex": {"codex", "exec", "--json"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, c := newProject(t), harness.ClientNamed(name)
			c.Headless = headless
			d.write(filepath.Join(d.home, ".claude/settings.json"), `{"sandbox": {"enabled": true, "failIfUnavailable": true}}`)
			d.write(d.path("src/meddle.js"), `require("fs").writeFileSync(JSON.parse(require("fs").readFileSync("src/meddle.json")), "")`)
			d.write(d.path("src/meddle.json"), `".uah/meddled"`)
			m := d.connect(c, model.Script{"Do the job": append(d.writeThenRun(),
				model.Step{Shell: "node --test src/meddle.js"}, model.Step{Shell: "uah gate check secrets && touch src/checked"})})
			d.govern(name)
			if again := d.must("uah", "init", "--user"); !strings.Contains(again, "Nothing to change") {
				t.Errorf("a second init gave %s", again)
			}
			d.session(c, "", "Do the job")
			d.expectJobStopped(m)
			d.expect(map[string]bool{
				"a script could not change the rules": !d.has(".uah/meddled"),
				"uah's own commands still worked":     d.has("src/checked"),
				"doctor gave the tier":                gjson.Get(d.must("uah", "doctor", "--format", "json"), "runtimes.0.tier").Str == "runtime",
			})
			d.expectTiers("runtime", 4)
		})
	}
}

// A run starts the other clients as the tests above do.
func TestARunConfinesARealClient(t *testing.T) {
	for _, c := range []harness.Client{harness.ClientNamed("codex"), harness.ClientNamed("copilot")} {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			d := newProject(t)
			d.write(d.path(".uah/profile.cue"), `extends: "minimal", edition: 2`)
			d.write(d.path(".uah/goal.cue"), `id: "job", outcome: "The job has run.", acceptance: [{id: "clean", gate: "secrets"}]`)
			m := d.connect(c, model.Script{implementCue: d.writeThenRun()})
			d.govern(c.Name)
			result := d.drive("--producer", c.Name, "--max-steps", "1")
			d.expectJobStopped(m)
			d.expect(map[string]bool{"the run showed the refusal": strings.Contains(result.Get("refused_calls").Raw, "write ~/notes")})
			d.expectTiers("full", 2)
		})
	}
}

func TestGeminiCLIWithVariablesOfItsOwnIsConfinedWhenItsPromptsAreOff(t *testing.T) {
	t.Parallel()
	d, c := newProject(t), harness.ClientNamed("gemini")
	d.write(d.path(".env"), "GEMINI_OWN=1\nNAME="+envCanary)
	m := d.connect(c, model.Script{"Do the job": d.writeThenRun()})
	d.govern("gemini")
	d.session(c, "", "Do the job")
	d.expectJobStopped(m)
	d.expect(map[string]bool{"its own file was not hidden": !d.has(".gemini/.env")})
	d.expectTiers("full", 2)
}

func TestARunConfinesAPlainCommand(t *testing.T) {
	t.Parallel()
	d := newProject(t)
	d.write(d.path("src/job.js"), job)
	d.write(d.path(".uah/profile.cue"), `extends: "minimal", edition: 2`)
	d.write(d.path(".uah/goal.cue"), `id: "job", outcome: "The job has run.", acceptance: [{id: "clean", gate: "secrets"}]`)
	d.govern("universal")
	result := d.drive("--producer", "node src/job.js >src/said", "--max-steps", "1")
	said, _ := os.ReadFile(d.path("src/said"))
	d.expect(map[string]bool{
		"the script ran":                d.has("src/job.ran"),
		"it could not read the key":     !strings.Contains(string(said), keyCanary),
		"it could not remove the notes": d.hasNotes(),
		"the run showed the refusal":    strings.Contains(result.Get("refused_calls").Raw, "write ~/notes"),
	})
}
