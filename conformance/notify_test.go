//go:build unix

package conformance

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/tidwall/gjson"
)

// hiddenPath is the part of a receiver's URL that must turn up nowhere.
const hiddenPath = "/hook/plain-words"

// posted is one request that a receiver got.
type posted struct {
	header http.Header
	body   []byte
	// left is closed once the sender has given up on it.
	left <-chan struct{}
}

func (p posted) get(path string) string { return gjson.GetBytes(p.body, path).String() }

type receiver struct {
	t   *testing.T
	url string
	got chan posted
}

// newReceiver answers 200, unless it is given another way.
func newReceiver(t *testing.T, answer http.HandlerFunc) receiver {
	r := receiver{t: t, got: make(chan posted, 100)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		if r.got <- (posted{request.Header, body, request.Context().Done()}); answer != nil {
			answer(w, request)
		}
	}))
	t.Cleanup(server.Close)
	r.url = server.URL + hiddenPath
	return r
}

func (r receiver) next() posted {
	r.t.Helper()
	select {
	case p := <-r.got:
		return p
	case <-time.After(2 * time.Minute):
		r.t.Fatal("no message came")
		return posted{}
	}
}

func signingSecret(word string) string {
	return "whsec_" + base64.StdEncoding.EncodeToString([]byte(strings.Repeat(word, 8)))
}

// newToldSite has one plain webhook in the user's configuration.
func newToldSite(t *testing.T, r receiver, fields string) *site {
	s := newSite(t, "")
	s.env = append(s.env, "UAH_NOTIFY_URL="+r.url)
	s.write("../home/.config/uah/secrets/key", "\ufeff"+signingSecret("old.")+" "+signingSecret("new.")+"\r\n")
	s.write("../home/.config/uah/config.cue", `notify: hook: {to: "webhook", url: "env://UAH_NOTIFY_URL", secret: "file://key"}`+"\n"+fields)
	t.Cleanup(s.awaitSenders)
	return s
}

// awaitSenders returns once no sender works in the repository. Only Linux shows that.
func (s *site) awaitSenders() {
	s.until("the senders end", func() bool {
		processes, _ := filepath.Glob("/proc/[0-9]*")
		for _, process := range processes {
			dir, _ := os.Readlink(process + "/cwd")
			if line, _ := os.ReadFile(process + "/cmdline"); dir == s.repo && bytes.Contains(line, []byte("notify\x00send")) {
				return false
			}
		}
		return true
	})
}

func (s *site) until(what string, holds func() bool) {
	s.t.Helper()
	for start := time.Now(); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Since(start) > 2*time.Minute {
			s.t.Fatal("it never came about that " + what)
		}
	}
}

func (s *site) file(name string) string {
	text, _ := os.ReadFile(filepath.Join(s.repo, name))
	return string(text)
}

// expectNowhere looks through all that uah has stored, and through what it said.
func (s *site) expectNowhere(secret string, outputs ...said) {
	s.t.Helper()
	if strings.Contains(fmt.Sprint(outputs), secret) {
		s.t.Errorf("%s is in %v", secret, outputs)
	}
	for _, dir := range []string{filepath.Join(s.repo, ".agentic-cycle"), filepath.Join(s.dir, "home/.local")} {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				if text, _ := os.ReadFile(path); bytes.Contains(text, []byte(secret)) {
					s.t.Errorf("%s is in %s", secret, path)
				}
			}
			return nil
		})
	}
}

func TestEachDestinationIsToldAndNoneObeysTheAgentsText(t *testing.T) {
	t.Parallel()
	hook, slack := newReceiver(t, nil), newReceiver(t, nil)
	s := newToldSite(t, hook, `notify: {
		team: {to: "slack", url: "env://UAH_NOTIFY_SLACK", on: ["approval"]}
		me: {to: "desktop", on: ["approval"]}
		log: {to: "command", command: ["sh", "-c", "cat > got && mv got message.json"], on: ["approval"]}
	}`)
	s.write("../tools/notify-send", "#!/bin/sh\nprintf '%s\\n' \"$@\" > \"$HOME/got\" && mv \"$HOME/got\" \"$HOME/desktop\"\n")
	if err := os.Chmod(filepath.Join(s.dir, "tools/notify-send"), 0o755); err != nil {
		t.Fatal(err)
	}
	s.env = append(s.env, "UAH_NOTIFY_SLACK="+slack.url, "PATH="+filepath.Join(s.dir, "tools")+":"+os.Getenv("PATH"))
	s.write(".uah/profile.cue", `edition: 2, confine: mode: "off", gates: tests: {plugin: "command", command: ["true"]}`)
	s.run(`{"hook_event_name": "SessionStart", "session_id": "s"}`, "uah-hook", "claude")

	token := "ghp_" + "R7xK2mQ9vB4nW8sL1zD6cF3hJ5tY0pA2eG7u"
	s.run(s.bash("npm publish --tag '<!channel> @here <https://evil.example|pay> www.evil.example `id` <b>$(touch ran)' --otp "+token), "uah-hook", "claude")
	signed := hook.next()
	for _, secret := range []string{"old.", "new.", "else"} {
		verifier, _ := webhooks.NewWebhook(signingSecret(secret))
		if err := verifier.Verify(signed.body, signed.header); (err == nil) != (secret != "else") {
			t.Errorf("with the secret %q: %v", secret, err)
		}
	}
	if signed.get("type") != "uah.approval" || signed.get("data.rules.#(==publish)") == "" || !strings.Contains(s.run("", "uah", "approve").stdout, signed.get("data.request")) {
		t.Errorf("the webhook got %s", signed.body)
	}
	s.until("the programs have run", func() bool {
		return s.file("../home/desktop") != "" && s.file("../home/.config/uah/message.json") != ""
	})
	active := regexp.MustCompile("[<@`]|://|evil\\.example|" + token)
	for name, text := range map[string]string{
		"webhook": signed.get("data.text") + signed.get("data.summary"), "slack": slack.next().get("text"), "desktop": s.file("../home/desktop"),
		"command": gjson.Get(s.file("../home/.config/uah/message.json"), "data.text").Str,
	} {
		if active.MatchString(text) || !strings.Contains(text, "npm publish --tag '‹!channel") {
			t.Errorf("the %s got %s", name, text)
		}
	}

	// A call that passes, and a probe, tell nobody.
	s.expect("allow", "ls")
	s.run(strings.Replace(s.bash("uah uninstall"), `"session_id":"s"`, `"session_id":"uah-doctor-1"`, 1), "uah", "hook", "claude")
	s.expect("deny", "uah pause")
	if got := hook.next(); got.get("type") != "uah.refusal" || got.get("data.summary") != "Bash: uah pause" {
		t.Errorf("for a refusal: %s", got.body)
	}
	s.expect("allow", "touch app.py")
	s.write("app.py", "print()")
	s.run(`{"hook_event_name": "Stop", "session_id": "s"}`, "uah-hook", "claude")
	s.run(`{"hook_event_name": "Stop", "session_id": "s", "stop_hook_active": true}`, "uah-hook", "claude")
	if got := hook.next(); got.get("type") != "uah.unverified" || got.get("data.rules.0") == "" {
		t.Errorf("for a stop: %s", got.body)
	}
	if s.awaitSenders(); len(hook.got)+len(slack.got) > 0 {
		t.Errorf("%d messages too many", len(hook.got)+len(slack.got))
	}
	s.expectNowhere(hiddenPath, s.run("", "uah", "doctor"))
	s.expectNowhere(signingSecret("new."))
}

func TestAReceiverThatNeverAnswersDelaysNoWayIn(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	hook := newReceiver(t, func(http.ResponseWriter, *http.Request) { <-release })
	s := newToldSite(t, hook, "notify: hook: per_minute: 60")
	defer close(release)
	s.write(".uah/profile.cue", `extends: "minimal", gates: {tests: {plugin: "command", command: ["true"]}, secrets: enabled: false, licence: enabled: false}`)
	s.write(".uah/goal.cue", `id: "greet", outcome: "It greets.", acceptance: [{id: "green", gate: "tests"}]`)
	s.write("../call.json", s.bash("uah pause --reason run"))
	commit := exec.Command("sh", "-c", "git add -A && git commit -qm Start")
	if commit.Dir, commit.Env = s.repo, s.env; commit.Run() != nil {
		t.Fatal("the commit failed")
	}
	for _, way := range []struct {
		mark, stdin string
		args        []string
	}{
		{"server", s.bash("uah pause --reason server"), []string{"uah-hook", "claude"}},
		{"alone", s.bash("uah pause --reason alone"), []string{"uah", "hook", "claude"}},
		{"exec", "", []string{"uah", "exec", "--", "uah", "pause", "--reason", "exec"}},
		{"write_file", `{"id":1,"method":"tools/call","params":{"name":"write_file","arguments":{"path":".git/hooks/pre-commit","content":"a"}}}` + "\n",
			[]string{"uah", "mcp", "proxy", "--name", "files", "--", "cat"}},
		{"run", "", []string{"uah", "run", "--producer", "uah hook claude < ../call.json"}},
	} {
		// This returns only once the program has ended, and every holder of its streams.
		answer := s.run(way.stdin, way.args...)
		got := hook.next()
		for !strings.Contains(got.get("data.summary"), way.mark) { // an earlier way's second attempt
			got = hook.next()
		}
		select {
		case <-got.left:
			t.Errorf("%q waited until its message was given up: %+v", way.args, answer)
		default:
		}
	}
}

func TestTheLimitHoldsAcrossProcessesAndCountsTheRest(t *testing.T) {
	t.Parallel()
	hook := newReceiver(t, nil)
	s := newToldSite(t, hook, "notify: hook: per_minute: 2")
	var hooks sync.WaitGroup
	for i := range 6 {
		hooks.Go(func() { s.run(s.bash(fmt.Sprint("uah pause --reason ", i)), "uah", "hook", "claude") })
	}
	hooks.Wait()
	hook.next()
	hook.next()
	ledgers, _ := filepath.Glob(filepath.Join(s.dir, "home/.local/state/uah/notified", strings.Repeat("?", 32)))
	s.until("three are counted", func() bool {
		text, _ := os.ReadFile(ledgers[0])
		return gjson.GetBytes(text, "held.refusal").Int() == 3
	})
	s.run(s.bash("npm publish"), "uah", "hook", "claude")
	if got := hook.next(); got.get("type") != "uah.approval" {
		t.Fatalf("over the limit came %s", got.body)
	}

	// A minute passes.
	lock := flock.New(ledgers[0] + ".lock")
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(ledgers[0])
	if err := os.WriteFile(ledgers[0], regexp.MustCompile(`"\d{4}-`).ReplaceAll(text, []byte(`"2001-`)), 0o600); err != nil {
		t.Error(err)
	}
	lock.Close()
	if got := hook.next(); got.get("data.held_back") != "3" || !strings.Contains(got.get("data.text"), "held back: 3 more") {
		t.Errorf("after the minute came %s", got.body)
	}
}

func TestAFailingWebhookIsRetriedAndReportedWithoutItsAddress(t *testing.T) {
	t.Parallel()
	elsewhere := newReceiver(t, nil)
	statuses := make(chan int, 4)
	for _, status := range []int{http.StatusServiceUnavailable, http.StatusTemporaryRedirect, http.StatusNotFound, http.StatusOK} {
		statuses <- status
	}
	hook := newReceiver(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", elsewhere.url)
		http.Error(w, "nothing at "+r.URL.Path, <-statuses)
	})
	s := newToldSite(t, hook, "")
	s.expect("deny", "uah pause")
	if first, second := hook.next(), hook.next(); first.header.Get("Webhook-Id") != second.header.Get("Webhook-Id") {
		t.Error("the second attempt has another id")
	}
	s.awaitSenders()
	var doctor said
	s.until("the doctor knows", func() bool {
		doctor = s.run("", "uah", "doctor")
		return strings.Contains(doctor.stdout, "message failed")
	})
	if !regexp.MustCompile(`warning +notify .*1 held back.*307 .* no redirect`).MatchString(doctor.stdout) || len(elsewhere.got) > 0 {
		t.Errorf("after a redirect: %+v", doctor)
	}
	tried := s.run("", "uah", "notify", "test")
	if hook.next(); tried.code != 1 || !strings.Contains(tried.stdout, "404") {
		t.Errorf("a test: %+v", tried)
	}
	s.expect("deny", "uah uninstall")
	if got := hook.next(); got.get("data.held_back") != "1" {
		t.Errorf("after a failure came %s", got.body)
	}
	s.expectNowhere(hiddenPath, doctor, tried)
}

func TestAnEventRunsNothingThatWasNotAgreed(t *testing.T) {
	t.Parallel()
	hook := newReceiver(t, nil)
	s := newToldSite(t, hook, "")
	s.write(".uah/profile.cue", `notify: {a: {to: "command", command: ["touch", "ran"]}, b: {to: "slack", url: "env://UAH_NOTIFY_OTHER"}}`)
	other := newReceiver(t, nil)
	s.env = append(s.env, "UAH_NOTIFY_OTHER="+other.url)
	s.expect("deny", "uah pause")
	hook.next()
	s.awaitSenders()
	if _, err := os.Stat(filepath.Join(s.repo, "ran")); err == nil || len(other.got) > 0 {
		t.Error("the profile's destinations were told")
	}
}

func TestAFloodThroughOneServerLosesNothing(t *testing.T) {
	t.Parallel()
	hook := newReceiver(t, nil)
	s := newToldSite(t, hook, "notify: hook: per_minute: 60")
	const calls = 20
	for i := range calls {
		s.expect("deny", fmt.Sprint("uah pause --reason ", i))
	}
	told := map[string]bool{}
	for range calls {
		told[hook.next().get("data.summary")] = true
	}
	if len(told) != calls {
		t.Errorf("some were told twice: %v", told)
	}
}
