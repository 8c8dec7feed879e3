package report

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// GitHub drops a job summary of more than 1 MiB, so each gate's share is bounded.
const (
	maxListed    = 50
	maxTextWidth = 500
)

var marks = [...]string{Error: "⚠️", Fail: "❌", Pass: "✅", Skipped: "➖"}

func (r *Result) writeMarkdown(w io.Writer) error {
	var b strings.Builder
	fmt.Fprintf(&b, "## %s uah gate check: %s\n\n| Gate | Verdict | Summary |\n|---|---|---|\n", marks[r.Verdict], r.Verdict)
	for _, gate := range r.Gates {
		fmt.Fprintf(&b, "| %s | %s %s | %s |\n", plain(gate.Name), marks[gate.Verdict], gate.Verdict, plain(gate.Headline()))
	}
	r.review(&b)
	for _, gate := range r.Gates {
		if gate.Verdict != Skipped {
			gate.markdown(&b)
		}
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&b, "\n> %s\n", plain(note))
	}
	fmt.Fprintf(&b, "\nGates: %s. Tree `%.12s`.\n", r.Tally(), r.Tree)
	_, err := io.WriteString(w, b.String())
	return err
}

func (g Gate) markdown(b *strings.Builder) {
	var items []string
	for _, reason := range g.OtherReasons() {
		items = append(items, plain(reason))
	}
	for _, f := range g.Having(Failing) {
		items = append(items, plain(f.String()))
	}
	for _, warning := range g.Warnings {
		items = append(items, "**Warning:** "+plain(warning))
	}
	for _, f := range g.Having(Waived) {
		items = append(items, "**Waived:** "+plain(f.String())+": "+plain(f.Waiver))
	}
	for _, f := range g.Notes() {
		items = append(items, "**Note:** "+plain(f.String()))
	}
	if len(items) == 0 {
		return
	}
	if len(items) > maxListed {
		items = append(items[:maxListed], fmt.Sprintf("and %d more", len(items)-maxListed))
	}
	for _, next := range g.Next {
		items = append(items, "**Next:** "+plain(next))
	}
	fmt.Fprintf(b, "\n### %s\n\n- %s\n", plain(g.Name), strings.Join(items, "\n- "))
	if g.Command != nil && g.Command.Output != "" {
		fence := "```"
		for strings.Contains(g.Command.Output, fence) {
			fence += "`"
		}
		fmt.Fprintf(b, "\n<details><summary>Output</summary>\n\n%stext\n%s\n%[1]s\n\n</details>\n", fence, visible(g.Command.Output, "\n\t"))
	}
}

// plain keeps text from becoming markup, a link or a mention.
func plain(text string) string {
	if len(text) > maxTextWidth {
		text = strings.ToValidUTF8(text[:maxTextWidth], "") + "…"
	}
	return markup.Replace(visible(text, ""))
}

var markup = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "#", `\#`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", " @", " @&#8203;", "://", ":&#8203;//",
)

// visible turns control characters, but for those to keep, into spaces.
func visible(text, keep string) string {
	return strings.Map(func(r rune) rune {
		if (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) && !strings.ContainsRune(keep, r) {
			return ' '
		}
		return r
	}, text)
}
