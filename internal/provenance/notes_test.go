package provenance

import (
	"bytes"
	"strings"
	"testing"
)

func TestANotePastTheLimitIsNeverRewrittenWithoutItsEnd(t *testing.T) {
	r := newRepo(t)
	commit := r.commit("First", "a\n")
	r.note(commit, bytes.Repeat([]byte("a"), maxNoteBytes), []byte("the end"))
	err := Append(t.Context(), r.root, map[string][][]byte{commit: {[]byte("one more")}})
	if err == nil || !strings.Contains(err.Error(), "limit of 16 MiB") {
		t.Errorf("got %v", err)
	}
	if !strings.Contains(r.git("notes", "--ref", Ref, "show", commit), "the end") {
		t.Error("the note has lost its end")
	}
}
