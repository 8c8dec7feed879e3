package effects

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
)

func sandbox(t testing.TB) Env {
	top, _ := filepath.EvalSymlinks(t.TempDir())
	for _, dir := range []string{"home", "tmp", "repo/src"} {
		if err := os.MkdirAll(filepath.Join(top, dir), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for _, file := range []string{"a.go", "b.go", ".hidden.go"} {
		if err := os.WriteFile(filepath.Join(top, "repo/src", file), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Env{Places: places.New(top+"/repo", top+"/home", top+"/tmp", nil), Dir: top + "/repo"}
}

func effectsOf(env Env, line string) Effects {
	machine := *env.Places
	env.Places = &machine
	a := New(env)
	a.Command("", line)
	return a.Effects()
}

// Each line only prints, so bash can be asked what its words come to.
func TestWordsExpandAsInBash(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip(err)
	}
	env := sandbox(t)
	const prelude = `s='one  two'; f=dir/a.tar.gz; e=; l=(x 'y z'); set -- p 'q r'; `
	for _, words := range []string{
		`a\ b 'c d'"e" $s "$s" ""`, `$e "$e" ${e:-d} ${s:+t}`, `"${l[@]}" ${l[1]} "$@" "$*" $2`,
		`${f%.*} ${f%%.*} ${f#*.} ${f##*/} ${f/a/b} ${s//o/0} ${s^^}`, `{a,b}{1..2} x{} '{a,b}'`,
		`src/*.go src/[!a].g? "src/*" src/.h* none* */`, `~ ~/a '~' $'a\tb\x41'`, `$(echo a b) "$(printf '%s-' 1 2)" $(basename $f .gz) $(dirname $f)`,
		`"\$ \a \"" a\$b`,
	} {
		line := prelude + `printf '%s\n' ` + words
		cmd := exec.Command(bash, "-c", line)
		cmd.Dir, cmd.Env = env.Dir, []string{"HOME=" + env.Places.Home, "PATH=" + os.Getenv("PATH")}
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		runs := effectsOf(env, line).Runs
		if got := strings.Join(runs[len(runs)-1].Args[1:], "\n") + "\n"; got != string(out) {
			t.Errorf("%s:\n got %q\nwant %q", words, got, out)
		}
	}
}

func TestWrappersAndMachinesStayVisible(t *testing.T) {
	e := effectsOf(sandbox(t), `cd src && env A=1 ssh build.example.com 'docker exec db sh -c "terraform plan"'`)
	last := e.Runs[len(e.Runs)-1]
	if last.Command != "terraform plan" || last.Remote != onHost || !slices.Equal(last.Wrappers, []string{"env", "ssh", "docker exec", "sh"}) {
		t.Errorf("got %+v", last)
	}
	if e.Runs[1].Dir != "src" || !slices.Equal(e.Hosts, []string{"build.example.com"}) {
		t.Errorf("got %+v", e)
	}
}

func TestPastALimitACallIsUnresolved(t *testing.T) {
	env := sandbox(t)
	for name, line := range map[string]string{
		"length":    "echo " + strings.Repeat("a", maxCommandBytes),
		"brackets":  strings.Repeat("$(", 100_000),
		"nesting":   strings.Repeat("nice ", maxDepth+1) + "ls",
		"recursion": "f() { f; f; }; f",
		"path":      "cat " + strings.Repeat("a/", 100_000) + "; touch " + strings.Repeat("a/", 5000),
		"words":     "a=x; for i in {1..17}; do a=$a$a; done; for i in {1..99}; do echo $i $a; done",
		"braces":    "echo {1..999999999}",
		"loops":     "for a in {1..99}; do for b in {1..99}; do for c in {1..99}; do :; done; done; done",
		"doubling":  "a=x; for i in {1..64}; do a=$a$a; done",
		"arrays":    `a=(""); for i in {1..64}; do a=("${a[@]}" "${a[@]}"); done`,
		"whiles":    strings.Repeat("while :; do ", 60) + ":" + strings.Repeat("; done", 60),
	} {
		if effectsOf(env, line).Facts["unresolved"] == nil {
			t.Errorf("%s passed", name)
		}
	}
}

func FuzzCommand(f *testing.F) {
	for _, seed := range []string{
		`find . \( -name '*.go' -o ! -type d \) -prune -exec sed -i 's/a/b/w x' {} +`,
		`for f in src/*; do cp "$f" "${f%.go}.txt"; done | xargs -I{} sh -c 'rm {}'`,
		`python3 -c "def f(p): open(f'{p}/x', 'w')" && node -e 'fs.rmSync(process.env["A"] + "/b")'`,
		`docker run -p 1:2 -v .:/w a psql -c "drop table 'a'" <<< x > /dev/tcp/a/1`,
		`perl -e 'open(F, ">$a"); system "x"'; awk '{print > "a"}' b; tar xf a; ssh -L 1:a:2 b; nc -l 1; curl -d@a b`,
		`git -c alias.a=b push a +b:c; git apply <<< $'--- a/b\n+++ b/c'; jq --arg a b c d; printf %s a; kill -1; ln -s a`,
		`python3 -m /tmp/a`,
	} {
		f.Add(seed)
	}
	env := sandbox(f)
	f.Fuzz(func(t *testing.T, line string) {
		e := effectsOf(env, line)
		for _, text := range slices.Concat(e.Programs, e.Commands, e.Reads, e.Writes, e.Hosts) {
			if !known(text) {
				t.Errorf("a hole is left in %q", text)
			}
		}
	})
}

// No text in a patch may hide a file that comes after it.
func FuzzPatch(f *testing.F) {
	f.Add("*** Begin Patch\n*** Add File: a\n+b\n*** Update File: src/a.go\n*** Move to: c\n*** Delete File: d\n*** Move File: e -> f\n*** End Patch")
	f.Add("--- a/a\t1\n+++ \"b/\\303\\251\"\n@@ -1 +1 @@\n--- a/b\n+++ /dev/null\nrename from c\nrename to d\n")
	env := sandbox(f)
	f.Fuzz(func(t *testing.T, body string) {
		machine := *env.Places
		a := New(Env{Places: &machine, Dir: env.Dir})
		a.Patch(body + "\n*** Add File: last\n")
		e := a.Effects()
		if !slices.Contains(e.Writes, "last") && e.Facts["unresolved"] == nil {
			t.Errorf("the last file is hidden: %+v", e)
		}
		if slices.ContainsFunc(e.Writes, func(name string) bool { return !known(name) }) {
			t.Errorf("a hole is left in %q", e.Writes)
		}
	})
}
