package grants

import (
	"bytes"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/universal-agent-harness/uah/internal/encoded"
)

var (
	noon    = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	request = Request{
		ID: "7f3a9c21", Kind: "call", Worktree: "/srv/shop", Asker: "claude", Asked: noon, Summary: "Bash: npm publish", TTL: 3600,
		Text:    "run: npm publish --tag 'caf\u00e9 \U0001f600' > out \x1b[2K\u202e \xff " + strings.Repeat("and a long line ", 12) + "ends\n",
		Reasons: []Reason{{"publish", "This publishes.", 2}}, Digest: strings.Repeat("7f", 32), Repository: "r", Event: "e",
	}.Sealed()
	grant = Grant{
		header: header{grantFile, formatVersion}, Request: request.ID, Event: "e", Shown: request.SHA256, Issued: noon, Expires: noon.Add(time.Hour),
		Rollback: "Unpublish it: see the  runbook.", Nonce: nonceLetters, Key: "ssh-ed25519 AAAA", Signature: bytes.Repeat([]byte{0xfb}, 200),
	}
)

func files(t testing.TB) (string, string) {
	asked, err := request.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return string(asked), string(grant.Encode())
}

func TestAFileReadsTheSameHoweverItTravelled(t *testing.T) {
	replace := func(pattern, with string) func(string) string {
		return func(text string) string { return regexp.MustCompile(pattern).ReplaceAllString(text, with) }
	}
	marked := func(mark string) func(string) string {
		return func(text string) string { return string(encoded.Encode(text, mark)) }
	}
	asked, granted := files(t)
	for name, change := range map[string]func(string) string{
		"as written": strings.Clone, "CRLF": replace(`\n`, "\r\n"), "CR": replace(`\n`, "\r"),
		"BOM": marked(encoded.UTF8), "UTF-16LE": marked(encoded.UTF16LE), "UTF-16BE": marked(encoded.UTF16BE),
		"folded": replace(`(.{40})`, "$1\n"), "wrapped at spaces": replace(`(.{30,60}) `, "$1\n"), "flowed": replace(`(.{30,60}) `, "$1 \n"),
		"quoted": replace(`(?m)^`, "> > "), "one line": replace(`\n *`, " "), "no-break margin": replace(`(?m)^  `, "\u00a0 "),
		"another zone": replace(`T12:00:00Z`, "T17:30:00+05:30"),
		"in a chat":    func(text string) string { return "Here it is:\n```json\n" + text + "```\nThanks!\n" },
	} {
		if got, err := ReadRequest([]byte(change(asked))); err != nil || !reflect.DeepEqual(got, request) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
		if got, err := ReadGrant([]byte(change(granted))); err != nil || !reflect.DeepEqual(got, grant) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	if strings.ContainsFunc(asked+granted, func(r rune) bool { return r > '~' || r < ' ' && r != '\n' }) {
		t.Errorf("a file is not printable ASCII:\n%q", asked+granted)
	}
}

func TestAChangedFileIsRefusedWithItsCause(t *testing.T) {
	asked, granted := files(t)
	edit := func(text, old, with string) string { return strings.Replace(text, old, with, 1) }
	for _, test := range []struct{ text, cause string }{
		{edit(asked, "run: npm publish", "run: npm test"), "not as it was exported"},
		{edit(asked, `"approvers": 2`, `"approvers": 1`), "not as it was exported"},
		{edit(asked, `"text":`, `"text": "run: ls", "text":`), `"text" twice`},
		{edit(asked, `"text":`, `"t\u0065xt": "run: ls", "text":`), `"text" twice`},
		{edit(asked, `"rule":`, `"rule": "", "rule":`), `"rule" twice`},
		{edit(asked, `"text":`, `"text": "run: ls", "TEXT":`), `"TEXT" is not spelt`},
		{edit(asked, `"kind":`, "\"\u212aind\":"), "is not spelt"},
		{edit(asked, `"text":`, `"note": "harmless", "text":`), `unknown field "note"`},
		{edit(asked, `"version": 1`, `"version": 2`), "format version 2"},
		{edit(asked, `"id"`, "\u201cid\u201d"), "as an attached file"},
		{asked + asked, "more follows"}, {asked[:200], "cut short"}, {asked[:len(asked)-20], "cut short"},
		{granted, "it is a grant"}, {"", "holds no request"}, {"{}", "holds no request"},
		{string(encoded.Encode(asked, encoded.UTF16LE)[2:]), "UTF-16"},
		{asked + strings.Repeat(" ", MaxBytes), "limit of 4 MiB"},
	} {
		if _, err := ReadRequest([]byte(test.text)); err == nil || !strings.Contains(err.Error(), test.cause) {
			t.Errorf("want %q, got %v", test.cause, err)
		}
	}
	for _, test := range []struct{ text, cause string }{
		{asked, "it is a request"}, {granted + granted, "more follows"},
		{edit(granted, `"nonce":`, `"Nonce":`), "is not spelt"},
		{edit(granted, `"nonce":`, `"reusable": true, "nonce":`), "unknown field"},
		{edit(granted, request.ID, "1; reboot"), `"request" is missing or damaged`},
		{edit(granted, "2030", "9999"), `"issued" is missing or damaged`},
		{edit(granted, nonceLetters, ""), `"nonce" is missing`},
		{edit(granted, `"2030-01-01T13:00:00Z"`, "null"), `"expires" is missing`},
	} {
		if _, err := ReadGrant([]byte(test.text)); err == nil || !strings.Contains(err.Error(), test.cause) {
			t.Errorf("want %q, got %v", test.cause, err)
		}
	}
}

func TestARequestTooLongToReadIsNotWritten(t *testing.T) {
	long := request
	long.Text = strings.Repeat("x", MaxBytes/2)
	if _, err := long.Encode(); err == nil {
		t.Fatal("it was written")
	}
}

// Whatever is accepted must mean the same when it is written and read again, and a request's digest must name it alone.
func FuzzRequestAndGrant(f *testing.F) {
	asked, granted := files(f)
	for _, seed := range []string{asked, granted, "> " + strings.ReplaceAll(granted, "\n", "\r\n> "), `{"uah":"request","version":1,"reasons":[{}]}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := ReadRequest(data); err == nil && got.SHA256 == request.SHA256 && !bytes.Equal(encode(got), []byte(asked)) {
			t.Fatalf("another request has the same digest: %+v", got)
		}
		if got, err := ReadGrant(data); err == nil {
			if again, err := ReadGrant(got.Encode()); err != nil || !bytes.Equal(again.Encode(), got.Encode()) {
				t.Fatalf("%+v came back as %+v, %v", got, again, err)
			}
		}
		written := request
		written.Text = string(data)
		if file, err := written.Sealed().Encode(); err == nil {
			if got, err := ReadRequest(file); err != nil || got.Text != string([]rune(written.Text)) {
				t.Fatalf("%q came back as %q, %v", data, got.Text, err)
			}
		}
	})
}
