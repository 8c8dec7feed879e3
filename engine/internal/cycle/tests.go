package cycle

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/undo"
	"github.com/universal-agent-harness/uah/gates"
)

// testSources is how many tests a diff removes and how many it skips, net.
// It stands in for a count when the tests could not count themselves at the start.
type testSources struct {
	Removed int `json:"removed"`
	Skipped int `json:"skipped"`
}

var declaresTest = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(` + strings.Join([]string{
		`func (\(.*\) )?(Test|Fuzz|Example|test)\w*\(`,                     // Go, Swift
		`(async )?def test`,                                                // Python, Ruby
		`x?(it|test|specify|scenario)(\.\w+)*\s*[("'` + "`]",               // JavaScript, RSpec, ExUnit
		`@(Parameterized|Repeated)?[Tt]est\b`,                              // JUnit, Bats
		`#\[(\w+::)?(test|rstest)\b`,                                       // Rust
		`\[(Fact|Theory|Test|TestCase|TestMethod)\b`,                       // .NET
		`(public )?function test|TEST(_F|_P|_CASE)?\(|test_?\w*\s*\(\) ?{`, // PHP, C++, shell
	}, "|") + `)`)
})

var skipsTest = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(skip\w*|xfail|xit|xtest|xdescribe|todo|only|pending|disabled|ignore|assume\w*)\b`)
})

func readTestSources(diff []byte, sources cue.Globs) *testSources {
	found := &testSources{}
	inTests := false
	for line := range bytes.Lines(diff) {
		if header, ok := bytes.CutPrefix(line, []byte("diff --git ")); ok {
			// With no renames, the header is "a/NAME b/NAME".
			header = bytes.TrimSpace(header)
			inTests = sources.Match(strings.TrimPrefix(strings.Trim(string(header[:len(header)/2]), `"`), "a/"))
		}
		if !inTests || line[0] != '+' && line[0] != '-' || bytes.HasPrefix(line, []byte("+++ ")) || bytes.HasPrefix(line, []byte("--- ")) {
			continue
		}
		added := 1
		if line[0] == '-' {
			added = -1
		}
		if declaresTest().Match(line[1:]) {
			found.Removed -= added
		}
		if skipsTest().Match(line[1:]) {
			found.Skipped += added
		}
	}
	return found
}

// diffOfSources returns the cycle's changes. A diff holds every byte, so the files that are too large to keep are left out.
func (t *turn) diffOfSources(ctx context.Context) ([]byte, error) {
	limit := undo.Of(t.Repo).With(t.rules.Profile).Limits.MaxFileMB << 20
	large := slices.DeleteFunc(pathsOf(t.survey.changes), func(name string) bool {
		info, err := os.Lstat(filepath.Join(t.Repo.Root, name))
		return err != nil || info.Size() <= limit || t.rules.Profile.Cycle.Tests.Match(name)
	})
	if len(large) == 0 {
		return t.survey.snapshot.Diff(ctx, t.survey.Base)
	}
	snapshot, err := t.Repo.Snapshot(ctx, append(large, gates.Reports(t.rules.Profile)...)...)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	return snapshot.Diff(ctx, t.survey.Base)
}
