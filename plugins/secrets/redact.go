// Package secrets finds credentials in text, for the secrets check and for
// redaction. Nothing that it returns holds a secret's value.
package secrets

import (
	"strings"

	"github.com/universal-agent-harness/uah/plugins/secrets/internal/detect"
)

// Match is the kind and place of one secret.
type Match struct {
	// Kind is a name such as "github-token" or "password".
	Kind string
	// Start and End are the value's byte offsets in the original text.
	Start, End int
	// Certain is true when the secrets check would report it in any file. Otherwise
	// the value sits where a secret would, but may be a placeholder or test data.
	Certain bool
}

// Redact replaces each secret in text with "[redacted:KIND]" and lists them in
// order. It leans towards hiding. Clean text is returned as it is.
func Redact(text string) (string, []Match) {
	return replace(text, detect.Find(text, detect.Possible))
}

// RedactUnmarked is [Redact] for what an agent or a person typed, such as a command or a note. It also
// hides random-looking words that nothing marks as secret, as "random-word". Commit ids, digests and
// paths stay. It is not for ids, keys or signatures that must be matched later.
func RedactUnmarked(text string) (string, []Match) {
	return replace(text, detect.FindUnmarked(text))
}

func replace(text string, found []detect.Match) (string, []Match) {
	if len(found) == 0 {
		return text, nil
	}
	matches := make([]Match, len(found))
	var out strings.Builder
	done := 0
	for i, m := range found {
		matches[i] = Match{Kind: m.Kind, Start: m.Start, End: m.End, Certain: m.Confidence == detect.Certain}
		out.WriteString(text[done:m.Start])
		out.WriteString("[redacted:" + m.Kind + "]")
		done = m.End
	}
	out.WriteString(text[done:])
	return out.String(), matches
}
