package notify

import (
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	"pgregory.net/rapid"
)

func TestInertTextStaysReadable(t *testing.T) {
	for text, want := range map[string]string{
		"git push --force ../a ./b 2>&1":     "git push --force ../a ./b 2>&1",
		"Bash: rm .env. Then # this":         "Bash: rm .env. Then # this",
		"<!channel> @here #general":          "‹!channel> [at]here [#]general",
		"<https://a.example|here> www.b。org": "‹https[:]//a[.]example|here> www[.]b[。]org",
		"[pay](mailto:a@b) `id` :smile:":     "[pay] (mailto[:]a[at]b) 'id' :smile:",
		" --help\n\x1b[2J\u202e":             ` [-]-help\n\x1b[2J\u202e`,
		strings.Repeat("é", 301):             strings.Repeat("é", 300) + " …",
	} {
		if got := inert(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestNoTextMakesALinkAMentionOrMarkup(t *testing.T) {
	active := regexp.MustCompile("[<@`]|^\\s*-|\\w:[\\w/]|\\w[.。]\\w|#\\w|\\]\\(")
	pieces := rapid.SampledFrom([]string{"<", ">", "@", "`", "-", " ", ":", "//", ".", "。", "#", "[", "]", "(", "a", "com", "\n", "\u200b", "\xff", "\\"})
	rapid.Check(t, func(t *rapid.T) {
		got := inert(strings.Join(rapid.SliceOfN(pieces, 0, 12).Draw(t, "pieces"), ""))
		if active.MatchString(got) || strings.ContainsFunc(got, func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Fatalf("%q", got)
		}
	})
}

func TestTheDesktopGetsTextAsData(t *testing.T) {
	m := message{Data: details{Title: "uah: t", Text: `\074b> &lt;"`}}
	if got, _ := desktopCommand("linux", m); strings.Join(got[2:], "|") != `--|uah: t|\\074b&gt; &amp;lt;"` {
		t.Errorf("notify-send gets %q", got)
	}
	if got, _ := desktopCommand("darwin", m); strings.Contains(got[2], "074") || got[4] != m.Data.Text {
		t.Errorf("osascript gets %q", got)
	}
}

func TestNoMinuteHoldsMoreThanTheLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h, now, limit := ledger("").read(), time.Unix(1e9, 0), rapid.IntRange(1, 4).Draw(t, "limit")
		var sent []time.Time
		for _, gap := range rapid.SliceOf(rapid.IntRange(0, 40)).Draw(t, "gaps") {
			now = now.Add(time.Duration(gap) * time.Second)
			fits := len(sent) < limit || now.Sub(sent[len(sent)-limit]) >= time.Minute
			if wait := h.wait(refusal, limit, now); (wait == 0) != fits || wait > time.Minute {
				t.Fatalf("after %v, at %v, the wait is %v", sent, now, wait)
			}
			if fits {
				sent, h.Sent[refusal] = append(sent, now), append(h.Sent[refusal], now)
			}
		}
	})
}
