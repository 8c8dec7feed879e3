package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// Keep compares what the product offers now with a list in conformance/release1, and returns what the list lacks.
// A promise that is no longer offered is an error. UPDATE=1 adds to the list, and never takes from it.
func Keep(list string, offered []string) (unlisted []string, err error) {
	file, update := filepath.Join(Root(), "conformance", "release1", list), os.Getenv("UPDATE") != ""
	text, err := os.ReadFile(file)
	if err != nil && !update {
		return nil, err
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	if broken := without(promised, offered); len(broken) > 0 {
		return nil, fmt.Errorf("release1/%s promises these, and they are gone or have changed:\n%s", list, strings.Join(broken, "\n"))
	}
	if unlisted = without(offered, promised); len(unlisted) == 0 || !update {
		return unlisted, nil
	}
	return nil, os.WriteFile(file, []byte(strings.Join(without(append(promised, unlisted...), nil), "\n")+"\n"), 0o644)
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
	_, err := Keep("json/"+args[0]+".txt", offered)
	ts.Check(err)
}

func fields(at string, value gjson.Result) (lines []string) {
	switch {
	case value.IsArray():
		for _, item := range value.Array() {
			lines = append(lines, fields(at+"[]", item)...)
		}
		return append(lines, at+" list")
	case strings.HasSuffix(at, ".input"):
		return []string{at + " object"} // release1/inputs.txt has its fields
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
