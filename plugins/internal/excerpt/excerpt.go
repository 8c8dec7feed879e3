// Package excerpt picks, out of a test's output, the lines and the place that a person needs.
package excerpt

import (
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/quote"
)

// maxScanned bounds the work for one failure, in bytes, however much it printed.
const maxScanned = 64 << 10

// Plain removes terminal colours and carriage returns.
func Plain(text string) string {
	text = strings.ReplaceAll(text, "\r", "")
	if !strings.Contains(text, "\x1b") {
		return text
	}
	var out strings.Builder
	for {
		before, after, ok := strings.Cut(text, "\x1b")
		out.WriteString(before)
		if !ok {
			return out.String()
		}
		// libtest ends a colour with ESC ( B, which has the same form.
		if text = after; strings.HasPrefix(after, "[") || strings.HasPrefix(after, "(") {
			text = strings.TrimLeft(after[1:], "0123456789;:?")
			text = text[min(1, len(text)):]
		}
	}
}

// Reason returns the first lines that say why a test failed, without its stack trace.
func Reason(output string) string {
	lines := strings.Split(Plain(output[:min(len(output), maxScanned)]), "\n")
	// pytest marks the lines that matter among the source that it quotes.
	if marked := slices.DeleteFunc(slices.Clone(lines), func(l string) bool { return !strings.HasPrefix(l, "E   ") }); len(marked) > 0 {
		for i := range marked {
			marked[i] = marked[i][1:]
		}
		return join(marked)
	}
	var kept []string
	inTraceback := false
	for _, line := range lines {
		text := strings.TrimSpace(line)
		if strings.HasPrefix(text, "goroutine ") && strings.HasSuffix(text, "]:") || text == "stack backtrace:" {
			break
		}
		// Mocha follows the message with a stack trace that starts by repeating it.
		if len(kept) > 1 && strings.Contains(text, "Error") && strings.HasSuffix(text, ": "+kept[0]) {
			break
		}
		inTraceback = strings.HasPrefix(text, "Traceback (most recent") || inTraceback && strings.HasPrefix(line, " ")
		if !inTraceback && !isNoise(line) {
			kept = append(kept, line)
		}
	}
	return join(kept)
}

// Cause returns the lines of a command's output that say why it stopped: those
// from its first error on, if it has one, or else its last ones.
func Cause(output string) (cause string, hasError bool) {
	lines := strings.Split(Plain(output[max(len(output)-maxScanned, 0):]), "\n")
	lines = slices.DeleteFunc(lines, func(line string) bool { return isNoise(line) || strings.HasPrefix(line, "[INFO]") })
	first := slices.IndexFunc(lines, func(line string) bool {
		line = strings.ToLower(strings.TrimSpace(line))
		return strings.HasPrefix(line, "error") || strings.HasPrefix(line, "[error]") || strings.Contains(line, "error: ") || line == "* what went wrong:"
	})
	if first < 0 {
		return join(lines[max(len(lines)-quote.MaxLines, 0):]), false
	}
	return join(lines[first:]), true
}

// isNoise is true of blank lines, rules, stack frames and advice that is the same for every failure.
func isNoise(line string) bool {
	text := strings.TrimSpace(line)
	if strings.Trim(text, "-=_^⎯─") == "" || strings.HasPrefix(text, "at ") && (text != line || strings.HasSuffix(text, ")")) {
		return true
	}
	for _, prefix := range []string{"note: run with `RUST_BACKTRACE", "❯ ", "● Test suite failed to run", "# "} {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return text == "Message:" || text == "Stack:" || text == "Pending:" || strings.HasPrefix(text, "... ") && strings.HasSuffix(text, " more")
}

func join(lines []string) string {
	margin := quote.MaxLineLength
	for _, line := range lines {
		margin = min(margin, len(line)-len(strings.TrimLeft(line, " \t")))
	}
	for i, line := range lines {
		lines[i] = strings.TrimRight(line[margin:], " \t")
	}
	return quote.Text(strings.Join(lines, "\n"))
}
