package programs

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestTheTableIsWellFormed holds each word of the table to its documented
// vocabulary, since a misspelt fact or role would pass in silence.
func TestTheTableIsWellFormed(t *testing.T) {
	var schema struct {
		Properties struct {
			Effects struct {
				Properties struct {
					Facts struct{ Properties map[string]any }
				}
			}
		}
	}
	data, err := os.ReadFile("../../../../policies/schema/tool/input.json")
	if err != nil || json.Unmarshal(data, &schema) != nil {
		t.Fatal("cannot read the schema:", err)
	}
	v := vocabulary{t, schema.Properties.Effects.Properties.Facts.Properties, sourceOf(t, ".", "..")}
	seen := map[string]bool{}
	for _, block := range blocks() {
		e := parse(block)
		for _, name := range e.names {
			if seen[name] {
				t.Errorf("%s is listed twice", name)
			}
			seen[name] = true
		}
		if e.names[0][0] != '(' {
			v.checkEntry(e.names[0], e)
		}
	}
	for _, list := range regexp.MustCompile(`"(\([a-z-]+\))"`).FindAllStringSubmatch(v.code, -1) {
		if !seen[list[1]] {
			t.Errorf("the table has no list %s", list[1])
		}
	}
	t.Logf("%d names", len(seen))
}

// A vocabulary is the facts that the schema publishes, and the code that reads the table.
type vocabulary struct {
	t     *testing.T
	facts map[string]any
	code  string
}

func (v vocabulary) checkEntry(name string, e *entry) {
	v.checkMeaning(name, e.meaning)
	if e.like != "" && lookup(e.like) == nil || e.reader != "" && !strings.Contains(v.code, `"`+e.reader+`": `) {
		v.t.Errorf("%s: there is no such entry or reader as %q", name, e.like+e.reader)
	}
	for _, flags := range e.flags {
		for _, f := range flags {
			v.checkMeaning(name+" "+f.name, f.meaning, f.role)
		}
	}
	for _, child := range e.children {
		v.checkEntry(name+" "+child.names[0], child)
	}
}

func (v vocabulary) checkMeaning(name string, m meaning, roles ...string) {
	for _, fact := range m.facts {
		if v.facts[fact] == nil {
			v.t.Errorf("%s: the schema has no fact %q", name, fact)
		}
	}
	for _, o := range m.operands {
		roles = append(roles, o.role)
	}
	for _, word := range slices.Concat(roles, m.traits) {
		if word != "" && word != "text" && !strings.Contains(v.code, `"`+word+`"`) {
			v.t.Errorf("%s: no code reads the trait or role %q", name, word)
		}
	}
}

func sourceOf(t *testing.T, dirs ...string) string {
	var code strings.Builder
	for _, dir := range dirs {
		entries, err := os.ReadDir(dir)
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range entries {
			if name := entry.Name(); strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
				data, _ := os.ReadFile(dir + "/" + name)
				code.Write(data)
			}
		}
	}
	return code.String()
}

func TestRead(t *testing.T) {
	for line, want := range map[string]string{
		"rm -rf a -- -b":                    "rm true [{edit rm}] [--recursive --force --] [{delete a } {delete -b }]",
		"git -C src push -f":                "git push true [{rewrite-remote git push --force}] [-C --force] [{dir src -C}]",
		"git reset --har":                   "git reset true [{discard git reset --hard}] [--hard] []",
		"git --bare frob":                   "git frob false [] [--bare] [{ frob }]",
		"git -x frob":                       "git frob false [] [-x] [{ frob }]",
		"cp a b c":                          "cp true [{edit cp}] [] [{from a } {from b } {to c }]",
		"sort -oout in":                     "sort true [{read sort}] [--output] [{write out --output} {read in }]",
		"kubectl delete a --dry-run=none":   "kubectl delete true [{deploy kubectl delete}] [--dry-run] [{ a }]",
		"kubectl delete a --dry-run=client": "kubectl delete true [{read kubectl delete}] [--dry-run] [{ a }]",
		"gcloud sql instances delete list":  "gcloud sql instances delete true [{deploy gcloud sql instances delete}] [] [{ list }]",
		"timeout 5 rm -f":                   "timeout true [] [] [{text 5 } {command rm } {command -f }]",
		"rm a --help":                       "rm true [{edit rm}] [--help] [{delete a }]",
		"Python3.12.exe --version":          "python true [{read python}] [--version] []",
	} {
		words := strings.Fields(line)
		name, _ := Name(words[0])
		use := Read(name, words[1:])
		if got := fmt.Sprint(use.Command, " ", use.Known, " ", use.Facts, use.Flags, use.Args); got != want {
			t.Errorf("%s:\n got %s\nwant %s", line, got, want)
		}
	}
}
