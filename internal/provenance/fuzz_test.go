package provenance

import (
	"bytes"
	"reflect"
	"testing"
)

// A sealed record is found whole in a note, whatever else the note holds and however its lines end.
func FuzzNote(f *testing.F) {
	f.Add([]byte("a person's own note"), "src/a.py", 1, 2)
	f.Add([]byte("{\"version\":2}\r\n\r\n"), "é <&>\n", 3, 3)
	f.Add([]byte{}, "", 0, -1)
	f.Fuzz(func(t *testing.T, other []byte, path string, first, last int) {
		file := File{Path: string([]rune(path)), Lines: []Range{{first, last}}}
		line := seal(Record{Commit: "c", Files: []File{file}}, "known")
		var found []Found
		for _, each := range noteLines(bytes.Join([][]byte{other, line, other}, []byte("\r\n"))) {
			if s := parse(each); bytes.Equal(each, line) {
				found = append(found, s.check(testTrust, s.record.Files))
			}
		}
		possible := path != "" && 0 < first && first <= last && last <= maxLine
		switch {
		case len(found) == 0 || (found[0].Status == Verified) != possible:
			t.Errorf("%+v is found as %+v", file, found)
		case possible && (!reflect.DeepEqual(found[0].Record.Files[0], file) || file.Count() != last-first+1):
			t.Errorf("%+v has become %+v", file, found[0].Record)
		}
	})
}
