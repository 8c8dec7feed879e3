package policies

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/tidwall/gjson"
)

func FuzzInputIsReadAsOPAReadsIt(f *testing.F) {
	for _, seed := range []string{
		`null`, `[]`, `{}`, `[[], {}, [null], true, false]`, `{"a": -1.50e3, "b": 12345678901234567890, "": ""}`,
		`{"a\"\\": "<\u0000\ud83d\ude00\n>", "b": {"c": ["}", "]", "\\"]}}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var value any
		decoder := json.NewDecoder(bytes.NewReader(text))
		if decoder.UseNumber(); decoder.Decode(&value) != nil {
			return
		}
		encoded, _ := json.Marshal(value)
		want, err := ast.ValueFromReader(bytes.NewReader(encoded))
		if got := inputTerm(gjson.ParseBytes(encoded)).Value; err != nil || got.String() != want.String() {
			t.Errorf("got %v, want %v, %v", got, want, err)
		}
	})
}
