package inline

import (
	"fmt"
	"strings"
	"testing"
)

var examples = []struct{ language, code, want string }{
	{"python", `# os.remove("a")` + "\n" + `print("os.remove('a')")`, "[]"},
	{"python", `from os import remove as r; d = "a"; r(f"{d}/b")`, "[{delete [a/b]}]"},
	{"python", `(Path.home() / "a").write_text(open("b", "rb").read())`, "[{read [b]} {write [~/a]}]"},
	{"python", "def f(p):\n  open(p, mode='a')\nf('a'); f('b')", "[{write [a b]}]"},
	{"python", `for x in s.split(","): os.remove(x)`, "[{delete [?]}]"},
	{"python", `path = "a.py"; print(path.replace("py", "c"), "A" in os.environ)`, "[]"},
	{"javascript", "s.replace(/'/g, ''); require('node:fs')['rmSync'](`${dir}/a`)", "[{delete [?/a]}]"},
	{"javascript", `cp.spawnSync("git", ["log", process.env.REF])`, "[{environment [REF]} {run [git log ?]}]"},
	{"ruby", `system "git", "log"`, "[{run [git log]}]"},
	{"tcl", `spawn -noecho sh -c {make; make test}; send "spawn x\r"`, "[{shell [?]} {shell [sh -c 'make; make test']}]"},
	{"tcl", "# spawn a\nif {$x} {spawn b \"c; d\"}\nputs [exec date]", `[{shell [?]} {shell [?]} {shell [b "c; d"]} {shell [date]}]`},
	{"perl", `$f = "a"; unlink "$f" . ".b";`, "[{delete [a.b]}]"},
}

func TestInspect(t *testing.T) {
	plain := strings.NewReplacer(Unknown, "?", Home, "~")
	for _, example := range examples {
		if got := plain.Replace(fmt.Sprint(Inspect(example.language, example.code, nil))); got != example.want {
			t.Errorf("%s:\n got %s\nwant %s", example.code, got, example.want)
		}
	}
}

func TestStatementsIgnoreQuotedTextAndComments(t *testing.T) {
	got := Statements("SELECT ';drop' -- ; drop\n/* ; */FROM a;\n\\dt\nDROP\tTABLE b")
	if want := "[SELECT text FROM a DROP TABLE b]"; fmt.Sprint(got) != want || len(got) != 2 {
		t.Errorf("got %q", got)
	}
}

func FuzzInspect(f *testing.F) {
	for _, example := range examples {
		f.Add(example.language, example.code)
	}
	f.Add("python", `c = "exec(c); exec(c)"; exec(c)`)
	f.Fuzz(func(t *testing.T, language, code string) {
		for _, actions := range [][]Action{Inspect(language, code, nil), Sed(code), Awk(code), ClientCommands(code)} {
			for _, action := range actions {
				if action.Verb == "" {
					t.Errorf("an action has no verb: %v", actions)
				}
			}
		}
		Statements(code)
	})
}
