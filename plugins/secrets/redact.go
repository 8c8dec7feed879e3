// Package secrets finds credentials in text. Nothing that it returns holds a
// secret's value.
package secrets

import (
	"regexp"
	"strings"
	"sync"
)

// Match is the kind and place of one secret.
type Match struct {
	// Kind is a name such as "github-token" or "password".
	Kind string
	// Start and End are the value's byte offsets in the original text.
	Start, End int
	// Certain is true when the secrets check would report it too. Otherwise the
	// value only sits where a secret would, and may well be a placeholder.
	Certain bool
}

var known = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:(gh[pousr]_\w{36,})|(AKIA[A-Z2-7]{16}))`)
})

// Redact replaces each secret in text with "[redacted:KIND]" and lists them in
// order. It leans towards hiding. Clean text is returned as it is.
func Redact(text string) (string, []Match) {
	if !strings.Contains(text, "gh") && !strings.Contains(text, "AKIA") {
		return text, nil
	}
	var matches []Match
	var out strings.Builder
	done := 0
	for _, at := range known().FindAllStringSubmatchIndex(text, -1) {
		kind := "github-token"
		if at[2] < 0 {
			kind = "aws-access-key"
		}
		matches = append(matches, Match{kind, at[0], at[1], true})
		out.WriteString(text[done:at[0]] + "[redacted:" + kind + "]")
		done = at[1]
	}
	return out.String() + text[done:], matches
}
