package store

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/universal-agent-harness/uah/internal/advisories"
	"github.com/universal-agent-harness/uah/internal/encoded"
)

func advisoriesIn(data []byte) (all []advisories.Advisory, err error) {
	records, err := parseRecords(data)
	for _, record := range records {
		all = append(all, advisoriesOf(record)...)
	}
	return all, err
}

func asJSON(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

func indexOf(t testing.TB, all []advisories.Advisory) []byte {
	var file bytes.Buffer
	w := advisories.NewWriter(&file)
	for _, advisory := range all {
		if err := w.Add(advisory); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Finish(advisories.Source{}); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// A record reads the same in UTF-16 and in a list, and the index finds all that it says.
func FuzzRecords(f *testing.F) {
	f.Add(record("A"))
	f.Add("[" + record("MAL-1") + "," + record("B") + "]")
	f.Add(`{"id": "C", "details": "a\nb", "withdrawn": "2024-01-01T00:00:00Z", "database_specific": {"severity": "HIGH", "cwe_ids": ["CWE-506"]},
		"affected": [{"package": {"ecosystem": "npm", "name": "a"}, "versions": ["1.0.0"]}, {"package": {"ecosystem": "Maven:x", "name": "a:b"}}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		all, err := advisoriesIn([]byte(text))
		if err != nil || !utf8.ValidString(text) || encoded.Mark([]byte(text)) != "" {
			return
		}
		saved := [][]byte{encoded.Encode(text, encoded.UTF16LE)}
		if json.Valid([]byte(text)) && strings.HasPrefix(text, "{") {
			saved = append(saved, []byte("["+text+"]"))
		}
		for _, data := range saved {
			if again, err := advisoriesIn(data); err != nil || asJSON(again) != asJSON(all) {
				t.Errorf("%q reads differently: %v", data, err)
			}
		}
		file := indexOf(t, all)
		index, err := advisories.OpenIndex(bytes.NewReader(file), int64(len(file)))
		if err != nil {
			t.Fatal(err)
		}
		for _, advisory := range all {
			found, err := index.Find(advisory.Key)
			if advisory.ID == "" || !slices.ContainsFunc(found, func(a advisories.Advisory) bool { return asJSON(a) == asJSON(advisory) }) {
				t.Errorf("%+v is not found again: %v", advisory, err)
			}
		}
	})
}

// Damage to an index is an error, and never a package that seems to have fewer advisories.
func FuzzDamagedIndex(f *testing.F) {
	all, _ := advisoriesIn([]byte("[" + record("A") + "," + record("B") + "]"))
	whole := indexOf(f, all)
	f.Add(uint16(0), []byte("x"), uint16(0))
	f.Add(uint16(len(whole)-20), []byte{0}, uint16(0))
	f.Add(uint16(0), []byte{}, uint16(1))
	f.Fuzz(func(t *testing.T, at uint16, damage []byte, cut uint16) {
		file := slices.Clone(whole)
		copy(file[int(at)%len(file):], damage)
		file = file[:len(file)-int(cut)%len(file)]
		index, err := advisories.OpenIndex(bytes.NewReader(file), int64(len(file)))
		if err != nil {
			return
		}
		if found, err := index.Find(all[0].Key); err == nil && asJSON(found) != asJSON(all) {
			t.Errorf("got %+v", found)
		}
	})
}

func TestSpaceRoundANameDoesNotHideARecord(t *testing.T) {
	want, _ := advisoriesIn([]byte(record("A")))
	typed := strings.NewReplacer(`"PyPI"`, `" pypi. "`, `"Py_Yaml"`, `"Py_Yaml "`).Replace(record("A"))
	if got, err := advisoriesIn([]byte(typed)); len(want) != 1 || asJSON(got) != asJSON(want) {
		t.Errorf("got %+v, %v", got, err)
	}
}
