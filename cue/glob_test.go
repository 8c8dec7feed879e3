package cue

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/internal/own"
)

func TestAGlobMatchesWhatItSaysAsTyped(t *testing.T) {
	deep := strings.Repeat("[a]/", 9) + "x"
	for _, c := range [][3]string{
		// The pattern, a file that it matches, and one that it does not.
		{"src/app/[id]/page.tsx", "src/app/[id]/page.tsx", "src/app/[slug]/page.tsx"},
		{"src/app/[id]/page.tsx", "src/app/i/page.tsx", "src/app/id/page.tsx"},
		{`src/app/\[id\]/**`, "src/app/[id]/page.tsx", "src/app/i/page.tsx"},
		{"app/[[...slug]]/", "app/[[...slug]]/page.tsx", "app/page.tsx"},
		{"**/(shop)/[id]/v[0-9].{ts,tsx}", "app/(shop)/[id]/v1.tsx", "app/(shop)/[id]/vx.ts"},
		{"{{cookiecutter.name}}/setup.py", "{{cookiecutter.name}}/setup.py", "setup.py"},
		{`src/app\[id]\page.tsx`, "src/app/[id]/page.tsx", "src/app/page.tsx"},
		{`tests/golden\**`, "tests/golden/a/b", "tests/a"},
		{" tests/golden/**\u00a0", "tests/golden/a", "tests/a"},
		{"src/{a, b}/**", "src/b/c", "src/c"},
		{"caf\u00e9/**", "cafe\u0301/menu", "cafe/menu"},
		{deep, deep, "x"},
	} {
		var globs Globs
		if err := json.Unmarshal(fmt.Appendf(nil, "%q", c[0]), &globs); err != nil || !globs.Match(c[1]) || globs.Match(c[2]) {
			t.Errorf("%s is read as %q, %v", c[0], globs.Readings(own.Key{}), err)
		}
	}
}

func TestAGoalsGlobThatCanMatchNothingIsRefused(t *testing.T) {
	for pattern, want := range map[string]string{
		"~/project/src": "from the repository's root", `C:\project\src`: "from the repository's root", "$ROOT/src": "from the repository's root",
		"'src/**'": "the quotes", "“src/**”": "the quotes", "src/@(a|b)/**": "{a,b}", "src/!(a)": "{a,b}", "^src/.*$": "regular expression",
		"./pkg/...": "write **", "v{1..3}.sql": "a range", "src/**, tests/**": "its own item", "src/** tests/**": "its own item",
		"a.py;docs/b.md": "its own item", "src/\u200ba": "cannot be seen",
		"app/routes/$id.tsx": "", "app/(shop)/@modal/(.)photo": "", "My Documents/a b/**": "", "*.{a,b}": "", "app/[...slug]": "", "a, b/c": "", "**/.*": "",
	} {
		fsys := files("g.cue", validGoal+fmt.Sprintf("frozen: [%q]", pattern), "a, b/c", "")
		_, err := LoadGoal(fsys, "g.cue", Profile{Gates: map[string]Gate{"tests": {}}})
		if (err == nil) != (want == "") || err != nil && (!strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "g.cue:4:10")) {
			t.Errorf("%s: got %v, want %q", pattern, err, want)
		}
	}
}

func TestUnmatchedListsWhatProtectsNoFile(t *testing.T) {
	goal := Goal{Frozen: Globs{"Tests/**", "tests", "*.lock", "app/[id]/**"}}
	if got := goal.Unmatched(files("tests/a", "", "web/yarn.lock", "", "app/[id]/a", ""), own.Key{}); !slices.Equal(got, []string{"Tests/**", "*.lock"}) {
		t.Errorf("got %q", got)
	}
}
