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
		`null`, `{"0": [0.10e70000]}`, `[]`, `{}`, `[[], {}, [null], true, false]`, `{"a": -1.50e3, "b": 12345678901234567890, "": ""}`,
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
		got, refused := inputTerm(gjson.ParseBytes(encoded))
		if (refused == nil) != (err == nil) || err == nil && got.String() != want.String() {
			t.Errorf("%s: got the error %v, want %v, %v", encoded, refused, want, err)
		}
	})
}
