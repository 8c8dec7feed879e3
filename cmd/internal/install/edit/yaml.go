package edit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/universal-agent-harness/uah/internal/patterns"
)

// yamlSyntax adds values as one line of JSON, and removes them however they have been rewritten since.
type yamlSyntax struct{}

var yamlPlace = patterns.Lazy(`(?s)^yaml: (?:unmarshal errors:\s*)?line (\d+): (.*)`)

// loneCR ends a line for YAML, but not for the code here that splices lines.
var loneCR = patterns.Lazy(`\r([^\n]|$)`)

func (yamlSyntax) parse(text string) (data any, err error) {
	if at := loneCR().FindStringIndex(text); at != nil {
		return nil, fmt.Errorf("%d:1: this line ends in a lone CR: save the file with LF or CRLF", 1+strings.Count(text[:at[0]], "\n"))
	}
	// Unmarshal would stop at the end of the first document, and so pass a splice that left text after it.
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var second yaml.Node
	if err = decoder.Decode(&data); err == nil {
		err = decoder.Decode(&second)
	}
	if err == nil {
		return nil, fmt.Errorf("%d:1: a second document starts here: keep one", second.Line)
	}
	if errors.Is(err, io.EOF) {
		return data, nil
	}
	if m := yamlPlace().FindStringSubmatch(err.Error()); m != nil {
		return nil, fmt.Errorf("%s:1: %s", m[1], m[2])
	}
	return nil, fmt.Errorf("1:1: %w", err)
}

// yamlAt returns the node at path, with its key and the mapping that holds it. Each may be nil.
func yamlAt(text string, path []string) (parent, key, node *yaml.Node) {
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) == 0 {
		return nil, nil, nil
	}
	node = document.Content[0]
	for _, name := range path {
		parent, key, node = node, nil, nil
		for i := 0; i+1 < len(parent.Content); i += 2 {
			if parent.Content[i].Value == name {
				key, node = parent.Content[i], parent.Content[i+1]
			}
		}
		if node == nil { // it comes from an alias
			return nil, nil, nil
		}
	}
	return parent, key, node
}

// offsetOf turns a node's line and column, which counts characters, into an offset.
func offsetOf(text string, node *yaml.Node) int {
	line, column := 1, 1
	for offset, r := range text {
		if line == node.Line && column == node.Column {
			return offset
		}
		if column++; r == '\n' {
			line, column = line+1, 1
		}
	}
	return len(text)
}

func isFlow(node *yaml.Node) bool { return node != nil && node.Style&yaml.FlowStyle != 0 }

func oneLine(value []byte) string {
	var out bytes.Buffer
	_ = json.Indent(&out, value, "", "") // a fault here is caught by parsing the result
	return strings.NewReplacer(",\n", ", ", "\n", "").Replace(out.String())
}

func (yamlSyntax) add(text, eol string, e Entry, known int) []string {
	_, key, node := yamlAt(text, e.Path[:known])
	if isFlow(node) {
		name, value := nested(e, known)
		if len(node.Content) == 0 {
			at := min(offsetOf(text, node)+1, len(text))
			return []string{text[:at] + name + oneLine(value) + text[at:]}
		}
		var proposals []string
		for _, at := range flowEnds(text, offsetOf(text, node.Content[len(node.Content)-1])) {
			proposals = append(proposals, text[:at]+", "+name+oneLine(value)+text[at:])
		}
		return proposals
	}
	indent, at := "", max(len(text)-1, 0)
	switch {
	case key != nil && len(node.Content) > 0:
		indent = indentAt(text, offsetOf(text, node))
		at = blockEnd(text, offsetOf(text, key))
	case key != nil:
		at = offsetOf(text, key)
		indent = indentAt(text, at) + "  "
	case node != nil && len(node.Content) > 0:
		indent = indentAt(text, offsetOf(text, node))
	}
	var lines []string
	for _, name := range e.Path[known:] {
		lines, indent = append(lines, indent+tomlKey(name)+":"), indent+"  "
	}
	if e.Item {
		lines = append(lines, indent+"- "+oneLine(e.Value))
	} else {
		lines[len(lines)-1] += " " + oneLine(e.Value)
	}
	return []string{addLine(text, at, eol, strings.Join(lines, eol))}
}

// blockEnd returns an offset on the last line that belongs to the key or item whose line holds start.
func blockEnd(text string, start int) int {
	depth := len(indentAt(text, start))
	isItem := text[lineStart(text, start)+depth] == '-'
	end, offset := start, lineStart(text, start)
	for line := range strings.Lines(text[offset:]) {
		content, indent := strings.TrimSpace(line), len(indentAt(text, offset))
		switch {
		case offset <= start || content == "" || content[0] == '#':
		case indent > depth, indent == depth && !isItem && strings.HasPrefix(content, "- "):
			end = offset
		default:
			return end
		}
		offset += len(line)
	}
	return end
}

// maxFlowEnds bounds the guesses at where a value in flow style ends, since the parser does not say.
const maxFlowEnds = 64

func flowEnds(text string, start int) (ends []int) {
	for i := start; i < len(text) && len(ends) < maxFlowEnds; i++ {
		if strings.ContainsRune(",]}", rune(text[i])) {
			ends = append(ends, start+len(strings.TrimRight(text[start:i], " \t\r\n")))
		}
	}
	return ends
}

func (yamlSyntax) remove(text string, path []string, index int) (proposals []string) {
	parent, first, node := yamlAt(text, path)
	if first == nil {
		return nil
	}
	if index >= 0 && index < len(node.Content) {
		parent, first = node, node.Content[index]
	}
	start := offsetOf(text, first)
	if !isFlow(parent) {
		return []string{cutLines(text, start, blockEnd(text, start))}
	}
	for _, end := range flowEnds(text, start) {
		if head, ok := strings.CutSuffix(text[:start], ", "); ok {
			proposals = append(proposals, head+text[end:])
		} else {
			proposals = append(proposals, text[:start]+strings.TrimPrefix(strings.TrimPrefix(text[end:], ", "), ","))
		}
	}
	return proposals
}
