package programs

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
)

const fuzzedTable = `acme  -C,--dir=dir --context=cluster $ACME_URL=url .acme
  status,logs  query +network
  export  read -o,--output=write --as=(a|b)
    | --all:wipe-data:+dry
  cache
    clear  edit <delete...=.>
  with  <text> <command...>
  g  =git # a comment
git
  town,pu*  commit
  stash
    *  read
mcp:tracker
  comment_*  collaborate
`

// sorted orders what a use holds as a set.
func sorted(use *Use) *Use {
	slices.Sort(use.Latent)
	return use
}

// A team's table is either refused at a place in it, or reads any call without changing what the built-in table knows.
func FuzzTeamTable(f *testing.F) {
	for _, line := range []string{"acme export -o x --all", "acme g push --force", "acme with a b", "git town sync", "git stash drop"} {
		f.Add(fuzzedTable, line)
	}
	f.Add("rm  read\nnpm\n  publish  read\n", "npm publish")
	f.Fuzz(func(t *testing.T, text, line string) {
		table, err := Parse([]File{{"programs.txt", text}})
		if err != nil {
			if fault, placed := errors.AsType[Fault](err); !placed || fault.Line < 1 || fault.Line > strings.Count(text, "\n")+1 || fault.Column < 1 {
				t.Errorf("an error has no place in the file: %v", err)
			}
			return
		}
		spaced, err := Parse([]File{{"programs.txt", "# ours\n" + strings.ReplaceAll(text, "\n", "  # why\n\n")}})
		if err != nil {
			t.Fatalf("comments and blank lines spoil it: %v", err)
		}
		for _, line := range []string{line, "git push --force", "git stash drop", "npm publish", "rm -r a"} {
			words := strings.Split(line, " ")
			name, _ := table.Name(words[0])
			use := sorted(table.Read(name, words[1:]))
			if other := sorted(spaced.Read(name, words[1:])); !reflect.DeepEqual(use, other) {
				t.Errorf("%q: comments and blank lines change %+v to %+v", line, use, other)
			}
			if builtin := sorted(Read(name, words[1:])); builtin.Known && len(builtin.Facts) > 0 && !reflect.DeepEqual(use, builtin) {
				t.Errorf("%q: the built-in %+v has become %+v", line, builtin, use)
			}
			table.Tool("tracker", line)
		}
	})
}

func TestAFileThatIsNoTableGivesAShortError(t *testing.T) {
	for _, text := range []string{strings.Repeat("a b\n", 100_000), strings.Repeat("a ", 100_000)} {
		if _, err := Parse([]File{{"programs.txt", text}}); err == nil || strings.Count(err.Error(), "programs.txt:1:") == 0 || strings.Count(err.Error(), "\n") > maxFaults {
			t.Errorf("got %.200v", err)
		}
	}
}
