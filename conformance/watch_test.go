//go:build unix

package conformance

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/conformance/internal/terminal"
)

// watcher is a person at "uah watch", in a terminal of 80 by 24.
type watcher struct {
	*terminal.Terminal
	t *testing.T
}

// watch starts outside any repository, so that uah has to find them.
func (s *site) watch(env ...string) watcher {
	cmd := exec.Command(filepath.Join(s.bin, "uah"), "watch")
	cmd.Dir, cmd.Env = s.dir, slices.Concat(s.env, []string{"USER=sam"}, env)
	screen, err := terminal.Start(cmd, 80, 24)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = screen.Close() })
	return watcher{screen, s.t}
}

// press types the keys, and waits for a screen that matches each pattern.
func (w watcher) press(keys string, patterns ...string) string {
	w.t.Helper()
	if err := w.Type(keys); err != nil {
		w.t.Fatal(err)
	}
	screen, err := w.Await(func(screen string) bool {
		return !slices.ContainsFunc(patterns, func(pattern string) bool { return !regexp.MustCompile(pattern).MatchString(screen) })
	})
	if err != nil {
		w.t.Fatalf("after %q, want %q, but %v", keys, patterns, err)
	}
	return screen
}

func (w watcher) see(patterns ...string) string {
	w.t.Helper()
	return w.press("", patterns...)
}

// hears sends a command, and demands an answer that holds the text.
func (s *site) hears(text, command string) {
	s.t.Helper()
	if got := s.run(s.bash(command), "uah-hook", "claude"); !strings.Contains(got.stdout, text) {
		s.t.Fatalf("%s: want %q, got %+v", command, text, got)
	}
}

func (s *site) enrol() {
	env := s.env
	s.env = append(slices.Clone(env), "COSIGN_PASSWORD=open sesame")
	if got := s.run("", "uah", "approve", "--enrol"); got.code != 0 {
		s.t.Fatalf("%+v", got)
	}
	s.env = env
}

const asksPerson = "needs a person's approval"

func TestAPersonAnswersRequestsOnTheScreen(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	w := s.watch()
	w.see("No agent has been at work")
	s.hears(asksPerson, "npm publish")
	w.see("1 waiting", `> \w{8} +repo +claude s +now +rule publish, level 3`, "Bash: npm publish", "publish: npm publish")

	// The screen enrols no key, since whoever types would choose its passphrase.
	w.press("a", `1\| run: npm publish`, "y approve once")
	w.press("y", "There is no key to approve with")
	s.enrol()
	w.press("q", "y approve once")
	w.press("y", "type the passphrase")
	w.press("wrong\r", "does not open the key")
	w.press("open sesame\r", `Approved \w{8} once`, "nothing waits")
	s.expect("allow", "npm publish")
	s.hears(asksPerson, "npm publish")

	w.see("1 waiting")
	w.press("w", "w for a while")
	w.press("w", "For how long")
	w.press("soon\r", "not a length of time")
	w.press("w2h\r", "type the passphrase")
	w.press("open sesame\r", `Approved \w{8} until`, "nothing waits")
	s.expect("allow", "npm publish")
	s.expect("allow", "npm publish")

	s.hears(asksPerson, "git push --force origin main")
	w.see("1 waiting")
	w.press("r", "What should the agent be told")
	w.press("Open a pull request.\r", "Refused", "nothing waits")
	s.hears("turned down by sam: Open a pull request.", "git push --force origin main")

	w.press("q")
	if code := w.Wait(); code != 0 || strings.Contains(w.Written(), "sesame") || strings.Contains(w.Screen(), "uah watch") {
		t.Errorf("it ended with %d, and must neither echo the passphrase nor stay on the screen:\n%s", code, w.Screen())
	}
}

func TestARequestThatNeedsTwoApproversStaysOnTheScreen(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.enrol()
	s.write(".uah/policies/two.rego", `package uah.tool

ask contains {"rule": "two-people", "message": "A release needs two.", "approvers": 2} if "npm" in input.effects.programs
`)
	s.hears(asksPerson, "npm publish")
	w := s.watch("COSIGN_PASSWORD=open sesame")
	w.see("1 waiting")
	w.press("a", `2\s+approvers`, "y approve once")
	w.press("y", "Signed. ", "1 waiting")
	s.hears(asksPerson, "npm publish")
}

func TestUnderTmuxOnlyATypedPassphraseApproves(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.enrol()
	s.hears(asksPerson, "npm publish")
	shared := s.watch("TMUX=socket,1,0", "COSIGN_PASSWORD=open sesame")
	shared.see("1 waiting")
	shared.press("a", "y approve once")
	shared.press("y", "type the passphrase")
	s.hears(asksPerson, "npm publish")

	own := s.watch("COSIGN_PASSWORD=open sesame")
	own.see("1 waiting")
	own.press("a", "y approve once")
	own.press("y", "Approved")
	// The request has gone while the first screen was asking, so the passphrase signs nothing more.
	shared.press("open sesame\r", "this request no longer waits")
	s.expect("allow", "npm publish")
	s.hears(asksPerson, "npm publish")

	if agents := s.watch("CLAUDECODE=1"); agents.Wait() != 1 || !strings.Contains(agents.Screen(), "only a person") {
		t.Errorf("an agent with a terminal of its own got:\n%s", agents.Screen())
	}
}

func TestRecordedTextHidesNothingOnTheScreen(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	var command strings.Builder
	command.WriteString("npm publish # \x1b[2J\x1b]0;owned\a\r\u202e\u200bfine")
	for i := range 30 {
		fmt.Fprintf(&command, "\necho line%d", i)
	}
	command.WriteString("\necho" + strings.Repeat(" ", 200) + "the-end")
	s.hears(asksPerson, command.String())

	w := s.watch("NO_COLOR=1")
	escapes := regexp.QuoteMeta(`npm publish # \x1b[2J\x1b]0;owned\a\r\u202e\u200bfine`)
	w.see(escapes + " …")
	w.press("a", escapes, "Rows 1-21 of", "a yes needs all of it shown")
	// Jumping to the end leaves a gap, and a new width starts the count again.
	if err := w.Resize(60, 12); err != nil {
		t.Fatal(err)
	}
	w.see("Rows 1-9 of")
	w.press("Gy", "Go back to row 10")
	if err := w.Resize(20, 5); err != nil {
		t.Fatal(err)
	}
	w.see("Too small")
	if err := w.Resize(80, 24); err != nil {
		t.Fatal(err)
	}
	w.see("Rows 1-21 of")
	w.press(" ", "the-end")
	w.press(" ", "y approve once")

	coloured := regexp.MustCompile(`\x1b\[[0-9;]*[1-9][0-9;]*m`)
	if written := w.Written(); coloured.MatchString(written) || strings.ContainsAny(written, "\u202e\u200b") || strings.Contains(written, "\x1b]0;owned") {
		t.Errorf("the terminal was sent a colour or recorded text: %q", written)
	}
}

func TestAPersonInspectsUndoesAndHaltsASession(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.write("app.py", "old\n")
	edit := func(command, name, text string) {
		s.expect("allow", command)
		s.write(name, text)
		s.run(strings.Replace(s.bash(command), "PreToolUse", "PostToolUse", 1), "uah-hook", "claude")
	}
	content := func(name string) string {
		text, _ := os.ReadFile(filepath.Join(s.repo, name))
		return string(text)
	}
	edit("sed -i s/old/new/ app.py", "app.py", "new\x1b[H\n")
	w := s.watch()
	w.see(`> repo +claude +s +working +none +- +- +Bash sed -i`)
	w.press("t", `ran +Bash sed -i s/old/new/ app.py`)
	edit("echo more > notes.txt", "notes.txt", "more\n")
	w.see(`ran +Bash echo more > notes.txt`)
	w.press("d", `modified "app.py"`, "-old", `\+new\\x1b\[H`, `added "notes.txt"`)

	w.press("u", `delete +notes.txt`, "y undo this")
	if content("notes.txt") == "" {
		t.Fatal("it undid before it was confirmed")
	}
	s.write("notes.txt", "mine\n")
	w.press("y", "nothing was undone")
	s.write("notes.txt", "more\n")
	w.press("q", "Changes by")
	w.press("U", `restore +app.py`, "y undo this")
	w.press("y", "Undone")
	if content("app.py") != "old\n" || content("notes.txt") != "" {
		t.Errorf("app.py holds %q, and notes.txt %q", content("app.py"), content("notes.txt"))
	}

	w.press("h", "Halt claude s in repo")
	w.press("enough\r", "Halted claude", "halted by sam: enough")
	s.hears("halted by sam: enough", "ls")
	w.see("refused: Bash ls")
	w.press("h", "go on")
	w.press("\r", "may go on", "working")
	s.expect("allow", "ls")
}

func TestWatchStreamsToAPipe(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	cmd := exec.CommandContext(t.Context(), filepath.Join(s.bin, "uah"), "watch", "--format", "json")
	cmd.Dir, cmd.Env = s.dir, s.env
	out, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("it did not start: ", err)
	}
	lines := bufio.NewScanner(out)
	next := func(event string) gjson.Result {
		for lines.Scan() {
			if !json.Valid(lines.Bytes()) || strings.ContainsFunc(lines.Text(), func(r rune) bool { return r > '~' }) {
				t.Fatalf("%q is no line of JSON in ASCII", lines.Text())
			}
			if record := gjson.Parse(lines.Text()); record.Get("event").Str == event {
				return record
			}
		}
		t.Fatalf("it ended before a record of %s", event)
		return gjson.Result{}
	}
	const command = "npm publish # \u202e🙂"
	s.hears(asksPerson, command)
	waiting := next("waiting")
	if waiting.Get("request.text").Str != "run: "+command+"\n" || waiting.Get("repository").Str != s.repo {
		t.Errorf("got %s", waiting.Raw)
	}
	s.run("", "uah", "approve", waiting.Get("request.id").Str, "--revoke")
	next("closed")

	// It goes on into the journal that takes the place of a removed one.
	if err := os.RemoveAll(filepath.Join(s.repo, ".agentic-cycle")); err != nil {
		t.Fatal(err)
	}
	s.hears(asksPerson, "cargo publish")
	if got := next("waiting"); got.Get("request.summary").Str != "Bash: cargo publish" {
		t.Errorf("got %s", got.Raw)
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil || cmd.Wait() != nil {
		t.Errorf("Ctrl-C ended it with %v", cmd.ProcessState)
	}
}

func TestStartingUahAsksTheTerminalNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	cmd := exec.Command(filepath.Join(s.bin, "uah"), "--version")
	cmd.Env = s.env
	screen, err := terminal.Start(cmd, 80, 24)
	if err != nil {
		t.Fatal(err)
	}
	defer screen.Close()
	if code := screen.Wait(); code != 0 || !strings.HasPrefix(screen.Written(), "uah ") || strings.Contains(screen.Written(), "\x1b") {
		t.Errorf("it ended with %d, and wrote %q", code, screen.Written())
	}
}
