package edit

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// maxDots bounds how deep dotted keys nest, which the parser does not.
const maxDots = 100_000

// tomlSyntax sets strings, numbers and booleans, which TOML writes as JSON does.
type tomlSyntax struct{}

func (tomlSyntax) parse(text string) (any, error) {
	if strings.Count(text, ".") > maxDots {
		return nil, fmt.Errorf("1:1: there are more than %d dots", maxDots)
	}
	var data map[string]any
	err := toml.Unmarshal([]byte(text), &data)
	if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := fault.Position()
		return nil, fmt.Errorf("%d:%d: %w", line, column, err)
	} else if err != nil {
		return nil, fmt.Errorf("1:1: %w", err)
	}
	return data, nil
}

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func tomlKey(path ...string) string {
	keys := make([]string, len(path))
	for i, key := range path {
		if keys[i] = key; !bareKey.MatchString(key) {
			keys[i] = quoted(key)
		}
	}
	return strings.Join(keys, ".")
}

// linesNaming returns the offset of each line that, read alone, names exactly path: a header, or a key.
func (s tomlSyntax) linesNaming(text string, path []string, header bool) (offsets []int) {
	offset := 0
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "[") == header {
			data, _ := s.parse(line)
			value, known := descend(data, path)
			if below, _ := value.(map[string]any); known == len(path) && len(below) == 0 {
				offsets = append(offsets, offset)
			}
		}
		offset += len(line)
	}
	return offsets
}

func (s tomlSyntax) add(text, eol string, e Entry, _ int) (proposals []string) {
	table, key := e.Path[:len(e.Path)-1], e.Path[len(e.Path)-1]
	setting := tomlKey(key) + " = " + string(e.Value)
	for _, offset := range s.linesNaming(text, table, true) {
		proposals = append(proposals, addLine(text, offset, eol, setting))
	}
	return append(proposals,
		addLastLine(text, eol, "["+tomlKey(table...)+"]"+eol+setting),
		tomlKey(e.Path...)+" = "+string(e.Value)+eol+text) // for a table that is written with dots
}

func (s tomlSyntax) remove(text string, path []string, _ int) (proposals []string) {
	if len(path) == 0 {
		return nil
	}
	for _, offsets := range [][]int{
		s.linesNaming(text, path[len(path)-1:], false), s.linesNaming(text, path, false), s.linesNaming(text, path, true),
	} {
		for _, offset := range offsets {
			proposals = append(proposals, cutLines(text, offset, offset))
		}
	}
	return proposals
}
