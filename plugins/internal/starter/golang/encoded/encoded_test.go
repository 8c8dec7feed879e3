package encoded

import (
	"testing"

	library "github.com/universal-agent-harness/uah/internal/encoded"
)

func TestTheStandInReadsWhatTheLibraryWrites(t *testing.T) {
	const text = "é 🙂\r\n"
	for _, mark := range []string{"", library.UTF8, library.UTF16LE, library.UTF16BE} {
		if got := string(Decode(library.Encode(text, mark))); got != text {
			t.Errorf("after %q: got %q", mark, got)
		}
	}
}
