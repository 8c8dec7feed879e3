package runtimes

import (
	"strings"
	"testing"
)

// Whatever a client hands over, the launcher runs that very text. A line that was rewritten or quoted comes back as it was.
func FuzzHandedText(f *testing.F) {
	f.Add("eval 'ls' < /dev/null" + claudeEnding + "/tmp/cwd")
	f.Add("shopt -u a" + geminiJobsFile + "/tmp/jobs" + geminiOpening + "bash -c 'ls'" + geminiClosing)
	f.Add("uah-hook shell codex 'ls'; exit\nls")
	around := Surroundings{Hook: "/a folder/uah-hook"}
	f.Fuzz(func(t *testing.T, text string) {
		for _, r := range All() {
			if got := r.Unwrap(text); got.Before+got.After != text {
				t.Errorf("%s would run %+v", r.Name, got)
			}
		}
		if got, rewritten := codex.Original(codex.Rewrite(text, around), around); got != text || !rewritten {
			t.Errorf("from Codex: %q", got)
		}
		quoted := "eval '" + strings.ReplaceAll(text, "'", `'"'"'`) + "' < /dev/null" + claudeEnding + "/tmp/cwd"
		if got := claude.Unwrap(quoted); text != "" && got.Line != text {
			t.Errorf("from Claude Code: %q", got.Line)
		}
	})
}
