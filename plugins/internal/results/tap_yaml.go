package results

import "strings"

// yamlBlock returns the diagnostics that follow a test point, with their markers.
// Nothing in them is TAP, though a failed comparison may quote "not ok".
func yamlBlock(lines []string, pointIndent int) []string {
	if len(lines) == 0 || strings.TrimSpace(lines[0]) != "---" || indentOf(lines[0]) <= pointIndent {
		return nil
	}
	for i, line := range lines {
		switch text := strings.TrimSpace(line); {
		case text == "..." && indentOf(line) == indentOf(lines[0]):
			return lines[:i+1]
		case text != "" && indentOf(line) <= pointIndent:
			return lines[:i]
		}
	}
	return lines
}

// yamlField returns the value of a block's own key, with any lines nested under it.
func yamlField(block []string, key string) string {
	for i, line := range block {
		value, ok := strings.CutPrefix(strings.TrimSpace(line), key+":")
		if !ok || i == 0 || indentOf(line) != indentOf(block[1]) {
			continue
		}
		var parts []string
		if value = strings.TrimSpace(value); strings.Trim(value, "|>-+") != "" {
			parts = append(parts, unquote(value))
		}
		for _, nested := range block[i+1:] {
			if strings.TrimSpace(nested) != "" && indentOf(nested) <= indentOf(line) {
				break
			}
			parts = append(parts, nested[min(indentOf(line)+2, indentOf(nested)):])
		}
		return strings.Join(parts, "\n")
	}
	return ""
}

func unquote(value string) string {
	if n := len(value); n >= 2 && value[0] == value[n-1] && (value[0] == '\'' || value[0] == '"') {
		return value[1 : n-1]
	}
	return value
}

// tapOutput says why a test point failed: from its YAML, or else from the comments after it.
func tapOutput(yaml, following []string) string {
	var out strings.Builder
	for _, key := range []string{"error", "message", "diff"} {
		if value := yamlField(yaml, key); value != "" {
			out.WriteString(value + "\n")
		}
	}
	if out.Len() == 0 {
		for _, key := range []string{"expected", "wanted", "actual", "found"} {
			if value := yamlField(yaml, key); value != "" {
				out.WriteString(key + ": " + value + "\n")
			}
		}
	}
	for _, key := range []string{"stack", "at", "location"} {
		for frame := range strings.Lines(yamlField(yaml, key)) {
			out.WriteString("    at " + strings.TrimSpace(frame) + "\n")
		}
	}
	for _, line := range following {
		comment, ok := strings.CutPrefix(strings.TrimSpace(line), "#")
		if _, _, isPoint := tapPoint(strings.TrimSpace(line)); yaml != nil || isPoint || !ok && !strings.HasPrefix(line, "  ") {
			break
		}
		out.WriteString(comment + "\n")
	}
	return out.String()
}
