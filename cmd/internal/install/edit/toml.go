package edit

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/universal-agent-harness/uah/internal/patterns"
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

var bareKey = patterns.Lazy(`^[A-Za-z0-9_-]+$`)

func tomlKey(path ...string) string {
	keys := make([]string, len(path))
	for i, key := range path {
		if keys[i] = key; !bareKey().MatchString(key) {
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

func (s tomlSyntax) add(text, eol string, e Entry, known int) (proposals []string) {
	// setting is the entry as the table of its first keys would hold it.
	setting := func(keys int) string { return tomlKey(e.Path[keys:]...) + " = " + string(e.Value) }
	last := len(e.Path) - 1
	for _, offset := range s.linesNaming(text, e.Path[:last], true) {
		proposals = append(proposals, addLine(text, offset, eol, setting(last)))
	}
	proposals = append(proposals, addLastLine(text, eol, "["+tomlKey(e.Path[:last]...)+"]"+eol+setting(last)))
	// A table that is written with dots, or in braces, can take no header.
	proposals = append(proposals, setting(0)+eol+text)
	for keys := known; keys > 0; keys-- {
		for _, offset := range s.linesNaming(text, e.Path[:keys], true) {
			proposals = append(proposals, addLine(text, offset, eol, setting(keys)))
		}
		for _, inside := range inlineTables(text, e.Path[keys-1]) {
			if strings.HasPrefix(strings.TrimSpace(text[inside:]), "}") {
				proposals = append(proposals, text[:inside]+" "+setting(keys)+text[inside:])
			} else {
				proposals = append(proposals, text[:inside]+" "+setting(keys)+","+text[inside:])
			}
		}
	}
	return proposals
}

// maxInlineTables bounds the guesses at which table of one name is meant.
const maxInlineTables = 64

// inlineTables returns the offset after each brace that seems to open a table called key.
func inlineTables(text, key string) (offsets []int) {
	spellings := regexp.QuoteMeta(key) + "'?|" + regexp.QuoteMeta(quoted(key))
	for _, match := range regexp.MustCompile(`(?:`+spellings+`)[ \t]*=[ \t]*\{`).FindAllStringIndex(text, maxInlineTables) {
		offsets = append(offsets, match[1])
	}
	return offsets
}

func (s tomlSyntax) remove(text string, path []string, _ int) (proposals []string) {
	if len(path) == 0 {
		return nil
	}
	var offsets []int
	for keys := range slices.Backward(path) {
		proposals = append(proposals, cutInline(text, path[keys:])...)
		offsets = append(offsets, s.linesNaming(text, path[keys:], false)...)
	}
	for _, offset := range append(offsets, s.linesNaming(text, path, true)...) {
		proposals = append(proposals, cutLines(text, offset, offset))
	}
	return proposals
}

// cutInline proposes texts without a setting that stands in braces, and without one comma beside it.
func cutInline(text string, path []string) (proposals []string) {
	setting := regexp.MustCompile(`[{,]([ \t]*` + regexp.QuoteMeta(tomlKey(path...)) + `[ \t]*=[ \t]*(?:"(?:[^"\\]|\\.)*"|\w+))`)
	for _, match := range setting.FindAllStringSubmatchIndex(text, maxInlineTables) {
		head, tail := text[:match[2]], text[match[3]:]
		if rest, more := strings.CutPrefix(strings.TrimLeft(tail, " \t"), ","); more {
			proposals = append(proposals, head+rest)
		} else {
			proposals = append(proposals, strings.TrimSuffix(head, ",")+tail)
		}
	}
	return proposals
}
