package term

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestArgumentsCannotDriveTheTerminal(t *testing.T) {
	type name string
	var out strings.Builder
	s := &Stream{Writer: &out}
	s.Printf("%s|%s|%s|%s|%v\n", "a\x1b[2Jb\nc", name("\u202eé"), Bad.Of("\r"), Lines("x\n\ty\a"), []string{"\x9b"})
	if want := `a\x1b[2Jb\nc|\u202eé|\r|x` + "\n\t" + `y\a|[` + "\ufffd]\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestColourDoesNotCountTowardsWidth(t *testing.T) {
	var out strings.Builder
	s := &Stream{Writer: &out, colour: true}
	s.Printf("%-6s|", Good.Of("pass"))
	if want := "\x1b[32mpass  \x1b[0m|"; out.String() != want {
		t.Errorf("got %q", out.String())
	}
}

func TestARefusalAndAFailureExitDifferently(t *testing.T) {
	for _, c := range []struct {
		err  error
		code int
		text string
	}{
		{nil, 0, ""},
		{Refused, 1, ""},
		{fmt.Errorf("close: %w", Refusal{"gates are red", "uah gate check"}), 1, "uah: refused: gates are red\nnext: uah gate check\n"},
		{errors.New("disk full"), 2, "uah: error: disk full\n"},
	} {
		var out strings.Builder
		if code := (&Stream{Writer: &out}).Conclude(c.err); code != c.code || out.String() != c.text {
			t.Errorf("%v: got %d %q", c.err, code, out.String())
		}
	}
}
