package scrub

import (
	"fmt"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/secrets"
)

// MaxDiffBytes is how much of a diff a bundle keeps.
const MaxDiffBytes = 16 << 20

// Diff scrubs a git patch, line for line. It drops the content of binary files, which cannot be searched.
func (s *Scrubber) Diff(patch []byte) (scrubbed []byte, changed bool) {
	marks, bodies, cut := splitMarks(string(patch))
	// Secrets are looked for in the lines as their files have them, so that one that spans lines is found.
	_, matches := secrets.Redact(strings.Join(bodies, ""))
	var out strings.Builder
	start := 0
	for i, body := range bodies {
		out.WriteString(marks[i])
		end, done := start+len(strings.TrimSuffix(body, "\n")), start
		for len(matches) > 0 && matches[0].End <= start {
			matches = matches[1:]
		}
		for _, match := range matches {
			if match.Start >= end {
				break
			}
			out.WriteString(body[done-start:max(match.Start, start)-start] + "[redacted:" + match.Kind + "]")
			done = min(match.End, end)
		}
		out.WriteString(body[done-start:])
		start += len(body)
	}
	if cut {
		fmt.Fprintf(&out, "[the rest of the diff is past the limit of %d MiB]\n", MaxDiffBytes>>20)
	}
	text := s.shorten(out.String())
	return []byte(text), text != string(patch)
}

// splitMarks parts each line of a hunk from the sign before it. A line of a header has no mark.
func splitMarks(patch string) (marks, bodies []string, cut bool) {
	var inHunk, inBinary bool
	room := MaxDiffBytes
	for line := range strings.Lines(patch) {
		width := 0
		switch {
		case strings.HasPrefix(line, "diff --git "):
			inHunk, inBinary = false, false
		case inBinary:
			continue
		case line == "GIT binary patch\n":
			inBinary, line = true, "Binary files differ\n"
		case strings.HasPrefix(line, "@@ "):
			inHunk = true
		case inHunk && line != "\n":
			width = 1
		}
		if room -= len(line); room < 0 {
			return marks, bodies, true
		}
		marks, bodies = append(marks, line[:width]), append(bodies, line[width:])
	}
	return marks, bodies, false
}
