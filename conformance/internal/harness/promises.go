package harness

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// Latest is the newest release whose promises are frozen.
const Latest = "release2"

// releases names the folders of conformance that hold promises, oldest first. A later one lists only what it added.
var releases = []string{"release1", Latest}

// Promised returns the lines of a list in each release up to the given one. A release that added none has no such list.
func Promised(release, list string) (lines []string, err error) {
	for _, earlier := range releases[:slices.Index(releases, release)+1] {
		text, err := os.ReadFile(filepath.Join(Root(), "conformance", earlier, list))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		lines = append(lines, strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })...)
	}
	return lines, nil
}

// Keep fails unless the product still offers each line that a list promises, up to a release.
// With FREEZE set to that release, it first writes what is new, unless the release has the list already.
func Keep(release, list string, offered []string) error {
	promised, err := Promised(release, list)
	if err != nil {
		return err
	}
	file := filepath.Join(Root(), "conformance", release, list)
	added := without(offered, promised)
	if _, missing := os.Stat(file); missing != nil && os.Getenv("FREEZE") == release && len(added) > 0 {
		if err := os.WriteFile(file, []byte(strings.Join(added, "\n")+"\n"), 0o644); err != nil {
			return err
		}
	} else if len(promised) == 0 {
		return fmt.Errorf("no release has the list %s", list)
	}
	if broken := without(promised, offered); len(broken) > 0 {
		return fmt.Errorf("a release's %s promises these, and they are gone or have changed:\n%s", list, strings.Join(broken, "\n"))
	}
	return nil
}

// without returns the lines that others lacks, sorted and each once.
func without(lines, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(lines))), func(line string) bool {
		_, found := slices.BinarySearch(others, line)
		return found
	})
}

// promised checks that the JSON on stdout has each field that a list promises, with its type.
func promised(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 1, "promised NAME")
	var offered []string
	gjson.ForEachLine(ts.ReadFile("stdout"), func(document gjson.Result) bool {
		offered = append(offered, fields("", document)...)
		return true
	})
	usage(ts, len(offered) > 0, "promised NAME, after a command that prints JSON")
	ts.Check(Keep(Latest, "json/"+args[0]+".txt", offered))
}

func fields(at string, value gjson.Result) (lines []string) {
	switch {
	case value.IsArray():
		for _, item := range value.Array() {
			lines = append(lines, fields(at+"[]", item)...)
		}
		return append(lines, at+" list")
	case strings.HasSuffix(at, ".input"):
		return []string{at + " object"} // inputs.txt has its fields
	case value.IsObject():
		for name, member := range value.Map() {
			lines = append(lines, fields(at+"."+name, member)...)
		}
		return lines
	case value.IsBool():
		return []string{at + " boolean"}
	}
	return []string{at + " " + strings.ToLower(value.Type.String())}
}
