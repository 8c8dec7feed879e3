package term

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Halt is the result of "uah session halt".
type Halt struct {
	Versioned
	Session string `json:"session"`
	Runtime string `json:"runtime"`
	Halted  bool   `json:"halted"`
}

// Print says what the session may do now.
func (v Halt) Print(out *Stream) {
	name := strings.TrimSpace(v.Runtime + " session " + v.Session)
	if !v.Halted {
		out.Printf("The %s may go on.\n", name)
		return
	}
	quoted, _ := syntax.Quote(v.Session, syntax.LangBash) // an id with a NUL cannot be typed either
	out.Printf("%s Every later call of the %s is denied.\nTo lift that: uah session halt %s --lift\n", Notice.Of("Halted."), name, quoted)
}
