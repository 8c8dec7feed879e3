package watch

import (
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

func TestWhatATerminalWouldNotShowIsEscaped(t *testing.T) {
	for text, want := range map[string]string{
		"a\x1b[2Kb":            `a\x1b[2Kb`,
		"a\rb\bc\td\ne\x7f":    `a\rb\bc\td\ne\x7f`,
		"\u009b2J":             `\u009b2J`,
		"\x9b2J":               `\x9b2J`,
		"a\u202eb\u2066":       `a\u202eb\u2066`,
		"r\u200bm\u200d\ufeff": `r\u200bm\u200d\ufeff`,
		"a\u00a0b\u3164\u2800": `a\u00a0b\u3164\u2800`,
		"e\u0301\ufe0f":        `e\u0301\ufe0f`,
		"\U000e0041\u2028":     `\U000e0041\u2028`,
		"\u05d0 1 2":           `\u05d0 1 2`,
		`naïve 日本語 'a' "b" \n`: `naïve 日本語 'a' "b" \n`,
	} {
		if got := visible(text); got != want {
			t.Errorf("%q is shown as %q, want %q", text, got, want)
		}
	}
}

func TestWhatIsApprovedHasNoLookalikeAndNoUnseenSpace(t *testing.T) {
	if got, want := exact("curl g\u0456thub.com \\ "), `curl g\u0456thub.com \\x20`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func anyText() *rapid.Generator[string] {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{" ", "     ", "word", "日本", "\x1b[H", "\xff", "\r\n", "\u200d", "👩", "🇩"}))
	return rapid.Map(rapid.SliceOf(piece), func(pieces []string) string { return strings.Join(pieces, "") })
}

func TestWrappedRowsFitAndLoseNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, width := visible(anyText().Draw(t, "text")), rapid.IntRange(2, 100).Draw(t, "width")
		if strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.C, unicode.M) }) || visible(text) != text {
			t.Fatalf("%q is not all visible", text)
		}
		rows := wrap(text, width)
		if strings.Join(rows, "") != text {
			t.Fatalf("%q became %q", text, rows)
		}
		for _, row := range rows {
			if ansi.StringWidth(row) > width {
				t.Fatalf("%q is wider than %d", row, width)
			}
		}
	})
}

func TestASpaceAtABreakStartsTheNextRow(t *testing.T) {
	if got := strings.Join(wrap("rm -rf /tmp/x /", 14), "|"); got != "rm -rf /tmp/x| /" {
		t.Errorf("got %q", got)
	}
}
