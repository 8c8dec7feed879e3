package undo

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// These bound a diff, which is for a person to read.
const (
	maxDiffFiles = 200
	maxDiffBytes = 1 << 20
)

var errTooLarge = fmt.Errorf("it is larger than %d MiB", maxDiffBytes>>20)

// Diff shows what a session's calls together did to each file, as a unified diff. It changes nothing.
func (s Store) Diff(ctx context.Context, session Session) (string, error) {
	points, err := s.Points(session)
	if err != nil {
		return "", err
	}
	var diff strings.Builder
	for i, change := range ChangedFiles(points...) {
		// Quoting keeps a line break in a name from starting a line of the diff.
		fmt.Fprintf(&diff, "%s %q\n", change.Action(), change.Path)
		if i < maxDiffFiles {
			diff.WriteString(s.diffOf(ctx, change))
		} else {
			fmt.Fprintf(&diff, "\\ not shown: it is past the first %d files\n", maxDiffFiles)
		}
	}
	return diff.String(), ctx.Err()
}

// diffOf returns the hunks of one file, or a line that says why there are none.
func (s Store) diffOf(ctx context.Context, change Change) string {
	var sides [2]boundedText
	for i, version := range []Version{change.Before, change.After} {
		if version.Uncovered != "" {
			return fmt.Sprintf("\\ not shown: it is %s\n", version.Uncovered)
		}
		if !version.hasContent() {
			continue
		}
		if err := s.Content(ctx, version, &sides[i]); err != nil {
			return fmt.Sprintf("\\ not shown: %v\n", err)
		}
		if bytes.IndexByte(sides[i], 0) >= 0 {
			return "\\ not shown: it is not text\n"
		}
	}
	_, hunks, _ := strings.Cut(udiff.Unified("a", "b", string(sides[0]), string(sides[1])), "+++ b\n")
	if before, after := change.Before, change.After; before.hasContent() && after.hasContent() && before.Mode != after.Mode {
		return fmt.Sprintf("\\ its mode went from %v to %v\n%s", before.Mode, after.Mode, hunks)
	}
	return hunks
}

// boundedText refuses to grow past the limit.
type boundedText []byte

func (t *boundedText) Write(more []byte) (int, error) {
	if len(*t)+len(more) > maxDiffBytes {
		return 0, errTooLarge
	}
	*t = append(*t, more...)
	return len(more), nil
}
