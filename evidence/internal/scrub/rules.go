package scrub

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/secrets"
	"github.com/universal-agent-harness/uah/policies"
)

// Contract scrubs a goal or a profile. There a secret is often known only by the
// variable that it is given to, or by the flag before it.
func (s *Scrubber) Contract(document []byte) (scrubbed []byte, changed bool) {
	document, changed = GateSecrets(document)
	scrubbed, also := s.JSON(document)
	return scrubbed, changed || also
}

// GateSecrets hides the secrets in the arguments and variables of a profile's commands. Any other document stays as it is.
func GateSecrets(document []byte) (scrubbed []byte, changed bool) {
	var decoded any
	hasCommand := bytes.Contains(document, []byte(`"command":`)) || bytes.Contains(document, []byte(`"env":`))
	if !hasCommand || json.Unmarshal(document, &decoded) != nil || !hideByContext("", decoded) {
		return document, false
	}
	scrubbed, _ = json.Marshal(decoded) // it came from JSON
	return scrubbed, true
}

func hideByContext(field string, value any) (changed bool) {
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			if hidden, ok := hideAfter(name+"=", inner); ok && field == "env" {
				value[name], changed = hidden, true
			}
			changed = hideByContext(name, inner) || changed
		}
	case []any:
		line := ""
		for i, inner := range value {
			if hidden, ok := hideAfter(line, inner); ok && field == "command" {
				value[i], changed = hidden, true
			}
			if word, ok := inner.(string); ok && field == "command" {
				line += word + " "
			}
			changed = hideByContext("", inner) || changed
		}
	}
	return changed
}

// hideAfter redacts a string that is a secret when it follows context.
func hideAfter(context string, value any) (string, bool) {
	text, _ := value.(string)
	_, matches := secrets.RedactUnmarked(context + text)
	for _, match := range matches {
		if match.End > len(context) {
			return "[redacted:" + match.Kind + "]", true
		}
	}
	return "", false
}

// Policies scrubs the users' layers of a stored set. The built-in layer is public,
// and its tables name folders such as /root on purpose.
func (s *Scrubber) Policies(stored []byte) (scrubbed []byte, changed bool) {
	set, err := policies.Open(stored)
	if err != nil {
		return s.JSON(stored)
	}
	document := string(stored)
	for _, layer := range set.Layers()[1:] {
		encoded, _ := json.Marshal(layer) // only strings
		if clean, dirty := s.JSON(encoded); dirty {
			if !strings.Contains(document, string(encoded)) {
				return s.JSON(stored)
			}
			document, changed = strings.Replace(document, string(encoded), string(clean), 1), true
		}
	}
	return []byte(document), changed
}
