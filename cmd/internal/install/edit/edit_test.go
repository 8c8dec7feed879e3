package edit

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "200")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

var (
	hooks = []Entry{
		{Path: []string{"hooks", "pre"}, Value: json.RawMessage(`{"command": "a || { echo 'b, \"c\"' >&2; }", "timeout": 30}`), Item: true},
		{Path: []string{"hooks", "stop"}, Value: json.RawMessage(`{"command": "d"}`), Item: true},
		{Path: []string{"trusted"}, Value: json.RawMessage(`"/a folder"`), Item: true},
		{Path: []string{"version"}, Value: json.RawMessage(`1`)},
	}
	settings = []Entry{
		{Path: []string{"features", "tty"}, Value: json.RawMessage(`false`)},
		{Path: []string{"projects", `C:\a b`, "trust"}, Value: json.RawMessage(`"trusted"`)},
		{Path: []string{"projects", "/b", "trust"}, Value: json.RawMessage(`"trusted"`)},
	}
)

func pick(t *rapid.T, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }

// saved returns text as some editor might have saved it.
func saved(t *rapid.T, text string) []byte {
	text += pick(t, "", "\n", "\n\n")
	if rapid.Bool().Draw(t, "crlf") {
		text = strings.Replace(text, "\n", "\r\n", rapid.SampledFrom([]int{-1, -1, 1}).Draw(t, "lines"))
	}
	if pick(t, "UTF-8", "UTF-8", "UTF-16") == "UTF-16" {
		text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return []byte(text)
	}
	return []byte(pick(t, "", "\ufeff") + text)
}

func jsonContainer(t *rapid.T, brackets string, members ...string) string {
	gap := func() string {
		return pick(t, "", " ", "\n", "\n  ", "\n\t\t", "  \n    ", " // é, ]\n  ", " /* } */ ", "\n\n  /* a\n b */\n  ")
	}
	members = rapid.Permutation(members).Draw(t, "order")[:rapid.IntRange(0, len(members)).Draw(t, "count")]
	var text strings.Builder
	text.WriteString(brackets[:1] + gap())
	for i, member := range members {
		if text.WriteString(member + gap()); i < len(members)-1 || rapid.Bool().Draw(t, "trailing comma") {
			text.WriteString("," + gap())
		}
	}
	return text.String() + brackets[1:]
}

func someJSON(t *rapid.T) string {
	list := func() string { return jsonContainer(t, "[]", `{"command": "mine"}`, `"x // y"`, `1e3`) }
	events := jsonContainer(t, "{}", `"pre": `+list(), `"stop" :`+list(), `"other": {}`)
	return pick(t, "", "// mine\n") + pick(t, "", jsonContainer(t, "{}", `"hooks": `+events, `"trusted":`+list(), `"\u0061": null`))
}

func someYAML(t *rapid.T) string {
	return pick(t, "", "# mine\n", "---\nmodel: é # mine\n", "text: |\n  hooks:\n    - no\n") + pick(t,
		"", "hooks:", "hooks: {}", "hooks: { } # none", "hooks: {pre: [a, {b: c}], other: []}", "hooks:\n    pre: []\n    stop:",
		"hooks:\n  pre:\n  - command: mine\n    timeout: 3\n\n  # stop next\n  stop:\n      - a # mine", "'hooks':\n  other:\n    - a\ntrusted: [\n  a,\n  b,\n]",
	) + pick(t, "", "\nlast: [1]", "\n# the end")
}

func someTOML(t *rapid.T) string {
	if rapid.Bool().Draw(t, "inline") {
		return pick(t, "", "other = {features = {}, tty = false}\n") + pick(t,
			"features = {}\n", "features = { }\n", "features={a=1}\n", "'features' = { web_search = true, b = { tty = false } } # mine\n",
		) + pick(t, "", "projects = {}", `projects = { "/b" = { name = "}" } }`, `projects = {'/b'.name = 1, "/c" = {trust = "trusted"}}`)
	}
	return pick(t, "", "# mine\n", "model = 'é'\n", "text = '''\n[features]\ntty = false\n'''\n") + pick(t,
		"", "features.other = 1\n", "[features]\n", "[ 'features' ] # mine\nother = nan\n", "[features.below]\ntty = false\n",
	) + pick(t, "", `[projects]`+"\n"+`"/b" = {name = 1}`, `[projects]`+"\n"+`'/b'.name = 1`, "[projects]", "[projects.\"/b\"]\nname = 1979-05-27", "[projects.'/c']\ntrust = \"trusted\"", "[[list]]\na = [\n[1]]")
}

type fataler interface{ Fatalf(string, ...any) }

func must[T any](value T, err error) func(fataler) T {
	return func(t fataler) T {
		if err != nil {
			t.Fatalf("%v", err)
		}
		return value
	}
}

func TestRemovingWhatWasAddedRestoresEveryByte(t *testing.T) {
	for name, c := range map[string]struct {
		text    func(*rapid.T) string
		entries []Entry
	}{"a.json": {someJSON, hooks}, "a.yaml": {someYAML, hooks}, "a.toml": {someTOML, settings}} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			original := saved(t, c.text(t))
			f := must(Open(name, original))(t)
			var made [][]string
			for _, e := range c.entries {
				made = append(made, must(f.Add(e))(t)...)
			}
			f = must(Open(name, f.Bytes()))(t)
			edited := f.text
			for _, e := range rapid.Permutation(c.entries).Draw(t, "order of removal") {
				if !must(f.Has(e))(t) {
					t.Fatalf("%v is missing from\n%s", e.Path, f.text)
				}
				if err := f.Remove(e, made); err != nil {
					t.Fatalf("%v\n%s", err, f.text)
				}
			}
			if !bytes.Equal(f.Bytes(), original) {
				t.Fatalf("%q became\n%s\nand then %q", original, edited, f.Bytes())
			}
		}))
	}
}

func TestRemovingASectionRestoresEveryByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		original := saved(t, pick(t, "", "#!/bin/sh", "#!/bin/sh\n")+rapid.StringOf(rapid.RuneFrom([]rune("aé #\n\n\r"))).Draw(t, "text"))
		f := must(Open("a.md", original))(t)
		must(0, f.SetSection("old\n"))(t)
		must(0, f.SetSection("one\ntwo\n"))(t)
		f = must(Open("a.md", f.Bytes()))(t)
		if body, _, err := f.Section(); body != "one\ntwo\n" {
			t.Fatalf("the section reads %q, %v", body, err)
		}
		if must(0, f.RemoveSection())(t); !bytes.Equal(f.Bytes(), original) {
			t.Fatalf("%q became %q", original, f.Bytes())
		}
	})
}

func TestAddedTextLooksLikeItsNeighbours(t *testing.T) {
	for _, c := range [][3]string{
		{"a.json", "", "{\n  \"hooks\": {\n    \"stop\": [\n      {\n        \"command\": \"d\"\n      }\n    ]\n  }\n}\n"},
		{"a.json", "{\r\n\t\"hooks\": {\"stop\": [\r\n\t\t1 // mine\r\n\t]}\r\n}", "{\r\n\t\"hooks\": {\"stop\": [\r\n\t\t1, // mine\r\n\t\t{\r\n\t\t\t\"command\": \"d\"\r\n\t\t}\r\n\t]}\r\n}"},
		{"a.yaml", "hooks:\n  stop:\n  - a\nb: 1\n", "hooks:\n  stop:\n  - a\n  - {\"command\": \"d\"}\nb: 1\n"},
	} {
		f := must(Open(c[0], []byte(c[1])))(t)
		if must(f.Add(hooks[1]))(t); f.text != c[2] {
			t.Errorf("%q became %q", c[1], f.text)
		}
	}
}

func TestAnEntryIsRemovedAfterTheFileWasRewritten(t *testing.T) {
	for _, c := range [][3]string{
		{"a.json", `{"hooks":{"stop":[{"command":"d"},2]}}`, `{"hooks":{"stop":[2]}}`},
		{"a.json", "{\"hooks\": {\"stop\": [ // mine\n{\"command\": \"d\"}]}}", "{\"hooks\": {\"stop\": [ // mine\n]}}"},
		{"a.yaml", "hooks:\n  stop:\n  - command:\n      d\nb: 1\n", "b: 1\n"},
	} {
		f := must(Open(c[0], []byte(c[1])))(t)
		if must(0, f.Remove(hooks[1], [][]string{{"hooks"}, {"hooks", "stop"}}))(t); f.text != c[2] {
			t.Errorf("%q became %q", c[1], f.text)
		}
	}
}

func TestFaultsNameTheirPlace(t *testing.T) {
	for _, c := range [][3]string{
		{"a.json", "{\n  \"a\": oops}", "a.json:2:8: "},
		{"a.json", `{"hooks": []}`, "a.json: hooks must hold keys"},
		{"a.json", `{"hooks": {"stop": "x"}}`, "a.json: hooks.stop must be a list"},
		{"a.json", strings.Repeat("[", 1<<20), "more than 100000"},
		{"a.toml", "a = 1\nb =", "a.toml:2:"},
		{"a.toml", strings.Repeat("a.", 1<<20), "more than 100000"},
		{"a.yaml", "a: 1\na: 2", "a.yaml:2:1: "},
		{"a.yaml", "a: 1\n---\nb: 2", "a.yaml:2:1: a second document"},
		{"a.yaml", "a: &x {}\nhooks: *x", "cannot add to safely"},
	} {
		if _, err := must(Open(c[0], []byte(c[1])))(t).Add(hooks[1]); !strings.Contains(fmt.Sprint(err), c[2]) {
			t.Errorf("%.40q gave %v, want %s", c[1], err, c[2])
		}
	}
}

func FuzzEntries(f *testing.F) {
	for _, seed := range []string{"", `{"hooks": {"pre": [1,],}} // a`, `{"hooks": null}`, "{}", "hooks:\n  pre:\n  - a\n", "[features]\na = 1", "\r", ".0: a\n0: b\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for name, e := range map[string]Entry{"a.json": hooks[0], "a.yaml": hooks[0], "a.toml": settings[0]} {
			file, err := Open(name, data)
			if err != nil {
				continue
			}
			made, err := file.Add(e)
			if err == nil {
				err = file.Remove(e, made)
				if err != nil {
					t.Fatal(err)
				}
			}
			if !slices.Equal(file.Bytes(), data) {
				t.Fatalf("%s: %q became %q", name, data, file.Bytes())
			}
		}
	})
}

func FuzzSection(f *testing.F) {
	for _, seed := range []string{"", "# Ours\r\n\r\ntext", "#!/bin/sh\nexit\n", "a\n<!-- uah:begin -->\nb\n<!-- uah:end -->\n", "\xff\xfea\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, name := range []string{"a.md", "pre-commit"} {
			file, err := Open(name, data)
			if err != nil {
				continue
			}
			_, had, err := file.Section()
			if err != nil {
				continue
			}
			must(0, file.SetSection("one\ntwo\n"))(t)
			if body, _, err := file.Section(); body != "one\ntwo\n" {
				t.Fatalf("%s: %q holds %q, %v", name, file.text, body, err)
			}
			if must(0, file.RemoveSection())(t); !had && !slices.Equal(file.Bytes(), data) {
				t.Fatalf("%s: %q became %q", name, data, file.Bytes())
			}
		}
	})
}
