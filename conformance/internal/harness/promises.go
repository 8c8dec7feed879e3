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

// Keep fails unless the product still offers each line of a list in conformance/release1.
// With UPDATE=1, a list that does not exist is written. One that exists is never changed.
func Keep(list string, offered []string) error {
	file := filepath.Join(Root(), "conformance", "release1", list)
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) && os.Getenv("UPDATE") != "" {
		return os.WriteFile(file, []byte(strings.Join(without(offered, nil), "\n")+"\n"), 0o644)
	}
	if err != nil {
		return err
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	if broken := without(promised, offered); len(broken) > 0 {
		return fmt.Errorf("release1/%s promises these, and they are gone or have changed:\n%s", list, strings.Join(broken, "\n"))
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
	ts.Check(Keep("json/"+args[0]+".txt", offered))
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
