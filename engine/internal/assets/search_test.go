package assets

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/internal/paths"
)

func write(t *testing.T, root string, files ...string) {
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(root, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func newLibrary(t *testing.T, files ...string) *Library {
	profile, err := cue.LoadProfile(nil, "")
	if err != nil {
		t.Fatal(err)
	}
	return reopen(t, &Library{root: t.TempDir(), state: t.TempDir(), config: profile.Assets}, files...)
}

func reopen(t *testing.T, l *Library, files ...string) *Library {
	write(t, l.root, files...)
	l, err := Open(t.Context(), l.root, l.state, l.config, Sources{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	return l
}

func search(t *testing.T, l *Library, query Query) (ids []string) {
	query.Limit = 5
	answer, err := l.Search(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range answer.Results {
		ids = append(ids, r.ID)
	}
	return ids
}

func skill(name, frontMatter string) []string {
	return []string{".uah/assets/" + name + "/SKILL.md", "---\n" + frontMatter + "\n---\n"}
}

func TestFiltersAndHistoryKeepAssetsOut(t *testing.T) {
	l := newLibrary(t, slices.Concat(
		skill("plain", "description: deploy\nsupersedes: older"),
		skill("older", "description: deploy"),
		skill("lapsed", "description: deploy\nexpires: 2001-01-01"),
		skill("codex", "description: deploy\nmetadata: {runtimes: codex, capabilities: [ship]}"),
		skill("helm", "description: deploy\nneeds_files: ['**/Chart.yaml']"),
		skill("tool", "description: deploy\nneeds_programs: no-such-program"),
		[]string{"docs/archive/old.md", "deploy"},
	)...)
	for filter, want := range map[Filter]string{
		{}:                                "codex plain",
		{Runtime: "claude"}:               "plain",
		{Capability: "SHIP"}:              "codex",
		{Kind: "doc"}:                     "",
		{Historical: true, Kind: "skill"}: "codex lapsed older plain",
		{Historical: true, Kind: "doc"}:   "docs/archive/old.md",
	} {
		if got := slices.Sorted(slices.Values(search(t, l, Query{Text: "deploying", Filter: filter}))); strings.Join(got, " ") != want {
			t.Errorf("%+v: got %q", filter, got)
		}
	}
}

func TestTheIndexFollowsTheFilesAndHeals(t *testing.T) {
	l := newLibrary(t, slices.Concat(skill("a", "description: kumquat"), skill("b", "description: zeppelin"))...)
	search(t, l, Query{Text: "kumquat"})
	if err := os.RemoveAll(filepath.Join(l.root, ".uah/assets/b")); err != nil {
		t.Fatal(err)
	}
	l = reopen(t, l, skill("a", "description: a zeppelin")...)
	if got := search(t, l, Query{Text: "zeppelin"}); !slices.Equal(got, []string{"a"}) || search(t, l, Query{Text: "kumquat"}) != nil {
		t.Errorf("after an edit: got %q", got)
	}
	write(t, l.state, paths.AssetIndex, strings.Repeat("damage", 1000))
	for _, state := range []string{l.state, filepath.Join(l.state, paths.AssetIndex, "not a folder")} {
		l.state = state
		if got := search(t, reopen(t, l), Query{Text: `"zeppelin" OR NEAR(*`}); !slices.Equal(got, []string{"a"}) {
			t.Errorf("%s: got %q", state, got)
		}
	}
}

func TestAnEarlyAnswerIsKeptOnlyWhileNoFileHasChanged(t *testing.T) {
	l := newLibrary(t, "skills/a/SKILL.md", "Rotate the keys.", "skills/bad/SKILL.md", "---\n[\n---\n")
	expect := func(want string) {
		t.Helper()
		answer, err := Search(t.Context(), l.root, l.state, func() (cue.Assets, Sources, error) { return l.config, Sources{}, nil }, Query{Text: "rotate", Limit: 5})
		if err != nil || len(answer.Results) != 1 || answer.Results[0].ID != want || len(answer.Skipped) != 1 {
			t.Errorf("want %s and one skipped file, got %+v, %v", want, answer, err)
		}
	}
	expect("a")
	write(t, l.root, "skills/a/SKILL.md", "Water the plants now.", "skills/b/SKILL.md", "Rotate the logs.")
	expect("b")
	expect("b")
}

func TestAnEndpointRanksByMeaningAndItsFailureIsDeclared(t *testing.T) {
	embedded, down := 0, false
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		if json.NewDecoder(r.Body).Decode(&request) != nil || down || r.URL.Path != "/v1/embeddings" || r.Header.Get("Authorization") != "Bearer k" {
			http.Error(w, "no", http.StatusServiceUnavailable)
			return
		}
		var data []string
		for i, text := range slices.Backward(request.Input) {
			data = append(data, fmt.Sprintf(`{"index": %d, "embedding": [%d, %d]}`, i, strings.Count(text, "x"), strings.Count(text, "z")))
			embedded++
		}
		fmt.Fprintf(w, `{"data": [%s]}`, strings.Join(data, ","))
	}))
	defer server.Close()
	t.Setenv("UAH_EMBEDDINGS_KEY", "k")
	l := newLibrary(t, slices.Concat(skill("a", "description: xylophone"), skill("b", "description: zeppelin"))...)
	if err := json.Unmarshal([]byte(`{"url": "`+server.URL+`/v1", "model": "m"}`), &l.config.Embeddings); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if got := search(t, l, Query{Text: "zzz"}); !slices.Equal(got, []string{"b"}) {
			t.Errorf("got %q", got)
		}
	}
	if embedded != 4 {
		t.Errorf("%d texts were embedded, for two assets and two queries", embedded)
	}
	down = true
	pack, err := l.Pack(t.Context(), Query{Text: "xylophone"}, "fast", 0)
	if err != nil || !pack.FallbackUsed || !strings.Contains(pack.Fallback, "503") || pack.Assets[0].ID != "a" {
		t.Errorf("got %+v, %v", pack, err)
	}
}

func TestAPackNeverExceedsItsBudget(t *testing.T) {
	l := newLibrary(t, slices.Concat(skill("a", "description: deploy"), skill("b", "description: deploy it"))...)
	piece := rapid.SampledFrom([]string{"\n# deploy\n", "\n## other\n", "\n\n", "\n```\n", "deploy ", "部署", "0x1f ", "   ", "antidisestablishment "})
	rapid.Check(t, func(rt *rapid.T) {
		for _, name := range []string{"a", "b"} {
			write(t, l.root, skill(name, "")[0], strings.Join(rapid.SliceOfN(piece, 0, 200).Draw(rt, name), ""))
		}
		budget := rapid.IntRange(1, 300).Draw(rt, "budget")
		pack, err := l.Pack(t.Context(), Query{Text: "deploy"}, "deep", budget)
		if err != nil || countTokens(pack.Text) > pack.Tokens || pack.Tokens > budget || len(pack.Text) > 4*budget || pack.Abstained != (pack.Text == "") {
			rt.Fatalf("%d tokens in a budget of %d: %v", countTokens(pack.Text), budget, err)
		}
	})
}

func TestCompressionKeepsTheRelevantSection(t *testing.T) {
	filler := strings.Repeat("Nothing to see here. ", 40)
	body := "# Release\n" + filler + "\n## Rolling back\n```sh\n# not a heading\nundo\n```\n## Credits\n" + filler
	if got, whole := compress(body, "roll back a deploy", 100); whole || got != "## Rolling back\n```sh\n# not a heading\nundo\n```\n\n" {
		t.Errorf("got %q", got)
	}
}

func FuzzFrontMatter(f *testing.F) {
	f.Add("---\nname: a\ndescription: Use when: it's late\ntags: a, b\n---\nbody")
	f.Fuzz(func(t *testing.T, text string) {
		if _, body, err := parseFrontMatter(text); err == nil && !strings.HasSuffix(text, body) {
			t.Errorf("the body %q is not the end of the file", body)
		}
	})
}
