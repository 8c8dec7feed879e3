package cue

import (
	"io/fs"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"
)

func files(pairs ...string) fs.FS {
	fsys := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		fsys[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return fsys
}

const goalHead = "id: \"a\"\noutcome: \"b\"\n"
const validGoal = goalHead + "acceptance: [{id: \"t\", gate: \"tests\"}]\n"

func loadGoal(file, text string) (*Goal, error) {
	return LoadGoal(files(file, text), file, Profile{Gates: map[string]Gate{"tests": {}, "secrets": {}}})
}

func TestGoalFaultsNameTheirPlaceAndFix(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"g.cue", validGoal + "scop: {}", `g.cue:4:1: unknown field "scop": did you mean "scope"?`},
		{"g.cue", validGoal + "scope: inclde: []", `g.cue:4:8: unknown field "scope.inclde": did you mean "include"?`},
		{"g.cue", validGoal + `scope: include: ["ok", "src/[a"]`, `g.cue:4:24: scope.include[1]: bad glob "src/[a"`},
		{"g.cue", validGoal + `scope: include: "src"`, `g.cue:4:8: scope.include must be a list`},
		{"g.cue", validGoal + `frozen: ["../x"]`, `g.cue:4:10: frozen[0]: bad glob`},
		{"g.cue", validGoal + `risks: [{id: "r", paths: ["{a"]}]`, `risks[0].paths[0]: bad glob`},
		{"g.cue", validGoal + `risks: [{id: "r"}]`, `g.cue:4:9: risk "r" would never apply`},
		{"g.cue", validGoal + `limits: corrections: -1`, `g.cue:4:9: limits.corrections: invalid value -1`},
		{"g.cue", validGoal + `limits: corrections: "3"`, `limits.corrections must be a whole number, not "3"`},
		{"g.cue", validGoal + `version: 2`, `g.cue:4:1: this file has format version 2`},
		{"g.cue", goalHead, `g.cue:1:1: acceptance is missing`},
		{"g.cue", goalHead + `acceptance: []`, `g.cue:3:1: nothing would show`},
		{"g.cue", goalHead + `acceptance: [{id: "t"}]`, `g.cue:3:14: acceptance criterion "t" needs either`},
		{"g.cue", goalHead + `acceptance: [{id: "t", gate: "test"}]`, `g.cue:3:24: the profile has no gate "test": did you mean "tests"?`},
		{"g.cue", goalHead + `acceptance: [{id: "s", gate: "tests"}, {id: "t", gat: "tests"}]`, `g.cue:3:50: unknown field "acceptance[1].gat": did you mean "gate"?`},
		{"g.cue", strings.Replace(validGoal, `"a"`, `"a b"`, 1), `g.cue:1:1: id: a name is`},
		{"g.cue", "id: \"a\nx", `g.cue:1:5: string literal not terminated`},
		{"g.yaml", "id: a\noutcome: b\nacceptance:\n  - id: t\n    gaet: tests\n", `g.yaml:5:5: unknown field "acceptance[0].gaet": did you mean "gate"?`},
		{"g.yaml", "id: a\noutcome: b: c\n", `g.yaml:2:`},
		{"g.yaml", "id: a\nscope:\n\tinclude: [a]\n", `g.yaml:3:1: YAML is indented with spaces`},
		{"g.yaml", "id:\u00a0a\noutcome: b\n", `g.yaml:1:4: a colon needs a plain space`},
		{"g.yaml", "id: a\noutcome: b\nlimits:\n  corrections:\n", `limits.corrections must be a whole number, and is empty`},
		{"g.yaml", "- a\n", `g.yaml:1:1: the file must hold fields, not a list`},
		{"g.json", "{\n \"id\": \"a\",\n \"outcom\": \"b\"}", `g.json:3:3: unknown field "outcom": did you mean "outcome"?`},
		{"g.json", "{\n \"id\": \"a\" \"b\"}", `g.json:2:`},
		{"g.cue", strings.Repeat(" ", maxFileSize+1), `larger than the limit`},
	} {
		if _, err := loadGoal(c.file, c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.200s\n got: %v\nwant: %s", c.text, err, c.want)
		}
	}
}

func TestAGoalReadsAlikeHoweverItIsSaved(t *testing.T) {
	clean := validGoal + `scope: include: ["src/**"]` + "\n"
	want, err := loadGoal("g.cue", clean)
	if err != nil || want.Limits.Corrections != 3 {
		t.Fatal(want, err)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, c := range [][2]string{
		{"g.cue", "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n\r\n")},
		{"g.cue", wide},
		{"g.cue", wide[2:]},
		{"g.cue", "package uah\n" + validGoal + `scope: include: ["./src/"]`},
		{"g.YML", "id: a\r\noutcome: b\r\nscope: {include: ['src\\**']}\r\nacceptance: [{id: t, gate: tests}]\r\n"},
		{"g.json", "\ufeff" + `{"id": "a", "outcome": "b", "scope": {"include": ["src/**"]}, "acceptance": [{"id": "t", "gate": "tests"}]}`},
	} {
		if got, err := loadGoal(c[0], c[1]); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", c[1], got, err)
		}
	}
}

func TestProfileFaultsNameTheirPlaceAndFix(t *testing.T) {
	for text, want := range map[string]string{
		`extend: "software"`:                                             `p.cue:1:1: unknown field "extend": did you mean "extends"?`,
		`extends: "sofware"`:                                             `did you mean "software"?`,
		`extends: "none.cue"`:                                            `p.cue:1:1: there is no profile to extend at none.cue`,
		`extends: "p.cue"`:                                               `goes round in a circle`,
		`extends: "team.cue"`:                                            `team.cue:2:1: unknown field "gate": did you mean "gates"?`,
		`distribution: "pubic"`:                                          `p.cue:1:1: distribution cannot be "pubic": did you mean "public"?`,
		`gates: tests: comand: ["a"]`:                                    `p.cue:1:15: unknown field "gates.tests.comand": did you mean "command"?`,
		`gates: tests: command: "go test"`:                               `gates.tests.command must be a list`,
		`gates: tests: timeout: 30`:                                      `p.cue:1:15: gates.tests.timeout`,
		`gates: tests: needs: ["secret"]`:                                `p.cue:1:23: the profile has no gate "secret": did you mean "secrets"?`,
		`gates: tests: needs: ["tests"]`:                                 `would wait for itself`,
		`gates: lint: command: ["make"]`:                                 `p.cue:1:8: gate "lint" needs a plugin`,
		`gates: lint: plugin: "command"`:                                 `has nothing to run`,
		`gates: lint: plugin: "comand"`:                                  `did you mean "command"?`,
		`gates: "../x": plugin: "x.wasm"`:                                `cannot name a gate`,
		`gates: secrets: config: nonsense: 1`:                            `p.cue:1:25: unknown field "gates.secrets.config.nonsense"`,
		`waivers: [{gate: "tests", reason: "r"}]`:                        `p.cue:1:11: waivers[0].expires is missing`,
		`waivers: [{gate: "tests", reason: "r", expires: "2030-02-31"}]`: `no such day`,
	} {
		_, err := LoadProfile(files("p.cue", text, "team.cue", "\ngate: {}"), "p.cue")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got: %v\nwant: %s", text, err, want)
		}
	}
}

func TestAProfileOverridesWhatItExtendsFieldByField(t *testing.T) {
	profile, err := LoadProfile(files(
		".uah/profile.yaml", "extends: team/base.cue\ngates:\n  own: {timeout: 5s}\n  licence: {enabled: false}\n  tests:\n",
		"team/base.cue", `distribution: "public", gates: own: {plugin: "x.wasm", timeout: "1m", files: ["./docs/"], config: any: 1}`,
	), ".uah/profile.yaml")
	if err != nil {
		t.Fatal(err)
	}
	own := profile.Gates["own"]
	if profile.Distribution != "public" || own.Plugin != "x.wasm" || own.Timeout.Seconds() != 5 || own.Reads["files"][0] != "docs/**" {
		t.Errorf("got %+v", profile)
	}
	if _, on := profile.Gates["licence"]; on || profile.Gates["tests"].Automatic || !profile.Gates["secrets"].Automatic {
		t.Errorf("got gates %+v", profile.Gates)
	}
}

func TestEveryBuiltinProfileIsValid(t *testing.T) {
	for _, text := range []string{"", "extends: minimal", "extends: software", "extends: expert"} {
		if profile, err := LoadProfile(files("p.yaml", text), "p.yaml"); err != nil || profile.Gates["secrets"].Plugin != "secrets" {
			t.Errorf("%q: %+v, %v", text, profile, err)
		}
	}
}

func TestFindRefusesToChooseBetweenTwoFiles(t *testing.T) {
	if file, err := Find(files(".uah/Goal.YAML", ""), "goal"); file != ".uah/Goal.YAML" || err != nil {
		t.Errorf("got %q, %v", file, err)
	}
	if _, err := Find(files(".uah/goal.cue", "", ".uah/goal.json", ""), "goal"); err == nil {
		t.Error("two goals were accepted")
	}
}

func TestFindPassesOverNoFileThatWasMeantToBeRead(t *testing.T) {
	for names, want := range map[string]string{
		"profile.cue.txt": ".uah/profile.cue.txt", "Profile.YAML.TXT": ".uah/Profile.YAML.TXT", "profile.json.json": ".uah/profile.json.json",
		"profile.cue profile.cue.txt profile.toml": ".uah/profile.cue", "profile.cue.bak profile.old.cue profiles.md": "",
		"profile.toml": "would not be read", "profile.txt": "would not be read", "profile": "would not be read",
	} {
		var pairs []string
		for name := range strings.FieldsSeq(names) {
			pairs = append(pairs, ".uah/"+name, "")
		}
		if file, err := Find(files(pairs...), "profile"); err == nil && file != want || err != nil && (want == "" || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %q, %v", names, file, err)
		}
	}
	if profile, err := LoadProfile(files("p.yaml.txt", "distribution: public"), "p.yaml.txt"); err != nil || profile.Distribution != "public" {
		t.Errorf("got %q, %v", profile.Distribution, err)
	}
}

func TestAnotherEncodingIsNamedAsTheCause(t *testing.T) {
	for file, text := range map[string]string{"g.json": "{\n\"id\":\"\xe9\"}", "g.yaml": "\nid: ca\xe9", "g.cue": "\nid: \"c\xe9\""} {
		if _, err := loadGoal(file, text); err == nil || !strings.HasPrefix(err.Error(), file+":2:7: the byte 0xE9 is not UTF-8") {
			t.Errorf("%s: got %v", file, err)
		}
	}
}

func TestAGlobCoversTheFoldersItMatches(t *testing.T) {
	globs := Globs{"src/billing", "**/*.sql"}
	for file, want := range map[string]bool{"src/billing/a/b.py": true, "a.sql": true, "db/a.sql": true, "src/billing2/a": false, "src": false} {
		if globs.Match(file) != want {
			t.Errorf("%s: want %v", file, want)
		}
	}
}

func BenchmarkLoadProfile(b *testing.B) {
	for b.Loop() {
		if _, err := LoadProfile(nil, ""); err != nil {
			b.Fatal(err)
		}
	}
}
