package encoded

import (
	"bytes"
	"io"
	"testing"

	"pgregory.net/rapid"
)

func TestEachMarkIsDecoded(t *testing.T) {
	for data, want := range map[string]string{
		"aé": "aé", UTF8 + "aé": "aé", UTF16LE + "a\x00\xe9\x00": "aé", UTF16BE + "\x00a\x00\xe9": "aé",
		UTF16LE: "", "a\x00b\x00": "a\x00b\x00", "caf\xe9": "caf\xe9",
	} {
		streamed, err := io.ReadAll(NewReader(bytes.NewReader([]byte(data))))
		if got := string(Decode([]byte(data))); got != want || string(streamed) != want || err != nil {
			t.Errorf("%q: got %q, and %q, %v from a stream", data, got, streamed, err)
		}
	}
}

func TestEncodeUndoesDecode(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := "a" + rapid.String().Draw(t, "text")
		mark := rapid.SampledFrom([]string{"", UTF8, UTF16LE, UTF16BE}).Draw(t, "mark")
		if data := Encode(text, mark); Mark(data) != mark || string(Decode(data)) != text {
			t.Fatalf("got %q", data)
		}
	})
}
