package runtimes

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/encoded"
)

// object is a JSON object. Structs would match keys in any case, and so let a
// model hide "command" behind a harmless "Command".
type object map[string]any

func decodePayload(payload []byte) (object, error) {
	if len(payload) > MaxPayload {
		return nil, fmt.Errorf("it is over the limit of %d MiB", MaxPayload>>20)
	}
	// PowerShell adds a byte order mark, and may send UTF-16.
	payload = bytes.TrimSpace(encoded.Decode(payload))
	if len(payload) == 0 {
		return nil, errors.New("it is empty")
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(payload))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return nil, fmt.Errorf("it is not JSON: %w", err)
	}
	fields, ok := value.(map[string]any)
	if !ok || decoder.InputOffset() != int64(len(payload)) {
		return nil, errors.New("it is not one JSON object")
	}
	if !within(maxDepth, value) {
		return nil, fmt.Errorf("it is nested deeper than the limit of %d levels", maxDepth)
	}
	return fields, nil
}

func within(depth int, value any) bool {
	var members []any
	switch value := value.(type) {
	case []any:
		members = value
	case map[string]any:
		members = slices.Collect(maps.Values(value))
	default:
		return true
	}
	return depth > 0 && !slices.ContainsFunc(members, func(member any) bool { return !within(depth-1, member) })
}

func (o object) has(key string) bool { return o[key] != nil }

// text returns the first of the keys that holds some text.
func (o object) text(keys ...string) string {
	for _, key := range keys {
		if text, _ := o[key].(string); text != "" {
			return text
		}
	}
	return ""
}

func (o object) object(key string) object {
	inner, _ := o[key].(map[string]any)
	return inner
}

// at follows a dotted path.
func (o object) at(path string) any {
	key, rest, deeper := strings.Cut(path, ".")
	if deeper {
		return o.object(key).at(rest)
	}
	return o[key]
}

// textAt returns the text or the number at a dotted path.
func (o object) textAt(path string) string {
	if number, ok := o.at(path).(json.Number); ok {
		return number.String()
	}
	text, _ := o.at(path).(string)
	return text
}

// nonZero reports whether key holds true, or a number other than 0.
func (o object) nonZero(key string) bool {
	number, isNumber := o[key].(json.Number)
	return o[key] == true || isNumber && number != "0"
}

// texts gathers every string below the space-separated keys, which may be dotted. All of them count,
// because it is not known which one the tool will prefer.
func (o object) texts(keys string) []string {
	var found []string
	for key := range strings.FieldsSeq(keys) {
		found = appendTexts(found, o.at(key))
	}
	return found
}

func appendTexts(found []string, value any) []string {
	switch value := value.(type) {
	case string:
		if value != "" {
			found = append(found, value)
		}
	case []any:
		for _, item := range value {
			found = appendTexts(found, item)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = appendTexts(found, value[key])
		}
	}
	return found
}
