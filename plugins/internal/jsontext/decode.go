// Package jsontext reads JSON files for the built-in checks, with errors that say where.
package jsontext

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Decode is json.Unmarshal, but refuses a key that is given twice. Its error starts with "line:column: ".
func Decode(data []byte, v any) error {
	err := json.Unmarshal(data, v)
	if err == nil {
		err = CheckRepeats(string(data), v)
	}
	if err == nil {
		return nil
	}
	if repeat, ok := errors.AsType[RepeatError](err); ok {
		line, column := Position(data, repeat.Offset)
		return fmt.Errorf("%d:%d: %w", line, column, err)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line, column := Position(data, int(syntax.Offset)-1)
		if syntax.Error() == "unexpected end of JSON input" {
			return fmt.Errorf("%d:%d: the file is empty or cut short", line, column)
		}
		return fmt.Errorf("%d:%d: %w", line, column, err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		line, column := Position(data, int(mismatch.Offset)-1)
		if mismatch.Field == "" || strings.HasSuffix(mismatch.Field, ".") {
			return fmt.Errorf("%d:%d: expected an object, not a JSON %s", line, column, mismatch.Value)
		}
		// Go names the field as the struct does, which is not how the file has it.
		field := mismatch.Field[strings.LastIndexByte(mismatch.Field, '.')+1:]
		return fmt.Errorf("%d:%d: %s cannot be a JSON %s", line, column, strings.ToLower(field[:1])+field[1:], mismatch.Value)
	}
	return fmt.Errorf("1:1: %w", err)
}

// Position returns the line and column of a byte, both from 1.
func Position(data []byte, offset int) (line, column int) {
	before := data[:max(min(offset, len(data)), 0)]
	return 1 + bytes.Count(before, []byte("\n")), len(before) - bytes.LastIndexByte(before, '\n')
}
