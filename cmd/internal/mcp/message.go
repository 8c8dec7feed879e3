package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

const (
	callTool  = "tools/call"
	listTools = "tools/list"
	cancelled = "notifications/cancelled"
	// maxDepth bounds the nesting of a call's arguments and of a tool's definition.
	maxDepth = 64
)

var errNotJSON = errors.New("the line is not one JSON value in UTF-8")

// message is one JSON-RPC message.
type message struct {
	id, params, result gjson.Result
	method             string
	failed             bool
}

// parse reads a line's message, or those of its batch. It refuses whatever two JSON
// libraries could read differently, since the line's other reader must see what was judged.
// Even then it returns what it can, for the ids that a refusal must answer.
func parse(line []byte) (messages []message, batch bool, err error) {
	line = bytes.TrimSpace(line)
	// A carriage return is white space to JSON, but ends a line for some readers.
	if !utf8.Valid(line) || bytes.IndexByte(line, '\r') >= 0 || !json.Valid(line) {
		return nil, false, errNotJSON
	}
	whole := gjson.ParseBytes(line)
	values := []gjson.Result{whole}
	if batch = whole.IsArray(); batch {
		values = whole.Array()
	}
	for _, value := range values {
		m, fault := readMessage(value)
		if fault == nil && batch && (m.method == callTool || m.method == listTools || m.tools().Exists()) {
			fault = errors.New("tools cannot be listed or called in a batch: send each message on a line of its own")
		}
		messages, err = append(messages, m), cmp.Or(err, fault)
	}
	return messages, batch, err
}

func readMessage(value gjson.Result) (message, error) {
	fields, err := members(value, "id", "method", "params", "result")
	method := fields["method"]
	m := message{id: fields["id"], params: fields["params"], result: fields["result"], method: method.Str, failed: fields["error"].IsObject()}
	if err == nil && method.Exists() && (method.Type != gjson.String || m.method != callTool && fold(m.method) == callTool) {
		err = fmt.Errorf("the method %.60s is ambiguous", method.Raw)
	}
	if err == nil && m.result.IsObject() {
		_, err = members(m.result, "tools")
	}
	return m, err
}

// tools is the list in an answer to tools/list. It is found by shape, because
// clients differ in which ids they take for equal.
func (m message) tools() gjson.Result { return m.result.Get("tools") }

// call returns the tool that a tools/call names, and its arguments in one spelling.
func (m message) call() (tool string, arguments json.RawMessage, err error) {
	params, err := members(m.params, "name", "arguments")
	tool, given := params["name"].Str, params["arguments"]
	switch {
	case err != nil:
		return tool, nil, fmt.Errorf("in params: %w", err)
	case tool == "":
		return tool, nil, errors.New("the call names no tool")
	case given.Type == gjson.Null:
		return tool, nil, nil
	}
	if _, err = members(given); err == nil {
		arguments, err = canonical(given, "")
	}
	if err != nil {
		return tool, nil, fmt.Errorf("in arguments: %w", err)
	}
	return tool, arguments, nil
}

// members returns an object's members. No key may be repeated, and one that is like a fixed key must be just that.
func members(object gjson.Result, fixed ...string) (fields map[string]gjson.Result, err error) {
	if !object.IsObject() {
		return nil, errors.New("an object is expected")
	}
	fields = map[string]gjson.Result{}
	for key, value := range object.ForEach {
		_, repeated := fields[key.Str]
		folded := fold(key.Str)
		// A library in C ends a key at a NUL.
		if repeated || strings.ContainsRune(key.Str, 0) || key.Str != folded && slices.Contains(fixed, folded) {
			err = fmt.Errorf("the key %.60q is repeated or ambiguous", key.Str)
		}
		fields[key.Str] = value
	}
	return fields, err
}

// idKey is the JSON of a request's id in one spelling. The number 1 and the text "1" are different ids.
func idKey(id gjson.Result) string {
	if id.Type == gjson.String {
		return string(quoted(id.Str))
	}
	return id.String()
}

// fold maps to one text all those that a lenient library takes for the same name.
func fold(name string) string {
	name, _, _ = strings.Cut(name, "\x00")
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, name)
}

// canonical sorts keys and settles escapes, so that equal values have equal bytes.
func canonical(value gjson.Result, indent string) ([]byte, error) {
	decoded, err := decode(value, maxDepth)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err = encoder.Encode(decoded)
	return out.Bytes(), err
}

func decode(value gjson.Result, depth int) (_ any, err error) {
	switch {
	case value.Type == gjson.Number:
		return json.Number(value.Raw), nil
	case value.Type != gjson.JSON:
		return value.Value(), nil
	case depth == 0:
		return nil, fmt.Errorf("it is nested more than %d deep", maxDepth)
	}
	list, object := []any{}, map[string]any{}
	for key, member := range value.ForEach {
		decoded, err := decode(member, depth-1)
		if err != nil {
			return nil, err
		}
		if value.IsArray() {
			list = append(list, decoded)
			continue
		}
		if _, repeated := object[key.Str]; repeated {
			return nil, fmt.Errorf("the key %.60q is repeated", key.Str)
		}
		object[key.Str] = decoded
	}
	if value.IsArray() {
		return list, nil
	}
	return object, nil
}
