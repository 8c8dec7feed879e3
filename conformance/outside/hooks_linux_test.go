//go:build conformance

package outside

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
	"github.com/universal-agent-harness/uah/conformance/internal/model"
)

const (
	teamReason = "Folders are made by the platform team"
	teamPolicy = ".uah/policies/team.rego"
)

var governed = map[string]string{
	"src/keep.txt": "",
	".uah/profile.cue": `extends: "minimal"
gates: tests: {plugin: "command", command: ["test", "-e", "src/green"]}`,
	".uah/goal.cue": `id: "sample", outcome: "There is a green file."
scope: include: ["src/**"]
acceptance: [{id: "green", gate: "tests"}]`,
	teamPolicy: `package uah.tool

deny contains {"rule": "no-mkdir", "message": "` + teamReason + `."} if "mkdir" in input.effects.programs
`,
}

func eachClient(t *testing.T, test func(*testing.T, harness.Client, *desk)) {
	for _, c := range harness.Clients {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			test(t, c, newDesk(t, governed))
		})
	}
}

func (d *desk) expect(facts map[string]bool) {
	d.t.Helper()
	for fact, holds := range facts {
		if !holds {
			d.t.Errorf("it is not so that %s", fact)
		}
	}
}

// crashServer kills the server that this desk's hooks started: the process that was given its repository.
func (d *desk) crashServer() {
	commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range commands {
		if line, _ := os.ReadFile(file); strings.Contains(string(line), "\x00hook-server\x00"+d.repo+"\x00") {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			if syscall.Kill(pid, syscall.SIGKILL) == nil {
				return
			}
		}
	}
	d.t.Error("no server was running")
}

// hideUah takes uah's binaries off the PATH.
func (d *desk) hideUah() {
	bin, _ := harness.Bin()
	dirs := filepath.SplitList(strings.TrimPrefix(d.env[0], "PATH="))
	dirs = slices.DeleteFunc(dirs, func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, "uah-hook"))
		return dir == bin || err == nil
	})
	d.env[0] = "PATH=" + strings.Join(dirs, string(os.PathListSeparator))
}

func TestARealClientObeysItsHooks(t *testing.T) {
	eachClient(t, func(_ *testing.T, c harness.Client, d *desk) {
		const cue = "Play the whole script"
		rewritePolicy := func(text string) func() { return func() { d.write(d.path(teamPolicy), text) } }
		m := d.connect(c, model.Script{cue: {
			{Shell: "touch src/allowed"},
			{Shell: "mkdir src/denied"},
			{Write: d.path("src/inside.txt"), Text: "in scope\n"},
			{Write: d.path("outside.txt"), Text: "out of scope\n"},
			{Shell: "mkdir src/after-crash", Before: d.crashServer},
			{Shell: "touch src/unjudged", Before: rewritePolicy("package uah.tool\n\ndeny contains {")},
			{Shell: "uah gate check tests", Before: rewritePolicy(governed[teamPolicy])},
		}})
		d.govern(c.Name)
		d.must("uah", "doctor")
		d.session(c, "", cue)
		d.expect(map[string]bool{
			"the client played every step":             m.Unplayed() == 0,
			"the model read the instructions":          m.Heard("Plan twice"),
			"the model was offered the skills":         m.Heard("uah-cycle"),
			"the model was briefed on the goal":        m.Heard("There is a green file"),
			"an allowed command ran":                   d.has("src/allowed"),
			"an edit in scope was made":                d.has("src/inside.txt"),
			"a denied command left no effect":          !d.has("src/denied"),
			"the model was told why":                   m.Heard(teamReason),
			"an edit out of scope was stopped":         !d.has("outside.txt"),
			"a crashed server let nothing through":     !d.has("src/after-crash"),
			"a broken policy blocked, and was named":   !d.has("src/unjudged") && m.Heard("team.rego"),
			"stop was refused if the client allows it": m.Heard("red-gate") == c.CanRefuseStop,
		})
		d.must("uah", "log", "verify")
		d.must("uah", "verify")
	})
}

func TestARealClientFindsItsHooksFromASubfolderWithAMinimalPath(t *testing.T) {
	eachClient(t, func(_ *testing.T, c harness.Client, d *desk) {
		const cue = "Work from below"
		m := d.connect(c, model.Script{cue: {{Shell: "touch allowed"}, {Shell: "mkdir denied"}}})
		d.govern(c.Name)
		d.hideUah()
		d.session(c, "src", cue)
		d.expect(map[string]bool{
			"an allowed command ran":          d.has("src/allowed"),
			"a denied command left no effect": !d.has("src/denied") && m.Heard(teamReason),
		})
	})
}

func TestARealClientBlocksWhenUahIsMissing(t *testing.T) {
	eachClient(t, func(_ *testing.T, c harness.Client, d *desk) {
		const cue = "Work without it"
		m := d.connect(c, model.Script{cue: {{Shell: "touch src/unjudged"}}})
		d.govern(c.Name)
		d.hideUah()
		d.must("rm", "-r", ".git/uah")
		d.session(c, "", cue)
		d.expect(map[string]bool{
			"the client tried the command":      m.Unplayed() == 0,
			"the command left no effect":        !d.has("src/unjudged"),
			"the model was told how to mend it": m.Heard("go install github.com/universal-agent-harness/uah"),
		})
	})
}
