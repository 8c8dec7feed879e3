// Package pemtext gives a key's text its lines back, whatever an editor, a YAML file or a secret store made of them.
package pemtext

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"regexp"
	"sync"
)

// block matches a PEM block with no headers, which hold a colon and need their own lines.
var block = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`-----BEGIN ([A-Z0-9 ]+)-----([^:-]*)-----END ([A-Z0-9 ]+)-----`)
})

// Clean undoes indentation, blank lines, line breaks that became spaces or \n or were lost,
// and the base64 in which one-line stores keep a whole file.
func Clean(text []byte) []byte {
	const begin = "-----BEGIN "
	if decoded, err := base64.StdEncoding.DecodeString(string(withoutSpace(text))); err == nil && bytes.Contains(decoded, []byte(begin)) {
		text = decoded
	}
	if bytes.Contains(text, []byte(begin)) {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte(`\r`), nil), []byte(`\n`), []byte("\n"))
	}
	text = block().ReplaceAllFunc(text, func(found []byte) []byte {
		parts := block().FindSubmatch(found)
		return fmt.Appendf(nil, "\n%s%s-----\n%s\n-----END %s-----\n", begin, parts[1], withoutSpace(parts[2]), parts[3])
	})
	var clean []byte
	for line := range bytes.Lines(text) {
		if line = bytes.TrimSpace(line); len(line) > 0 {
			clean = append(append(clean, line...), '\n')
		}
	}
	return clean
}

func withoutSpace(text []byte) []byte { return bytes.Join(bytes.Fields(text), nil) }
