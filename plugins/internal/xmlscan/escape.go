package xmlscan

import (
	"strconv"
	"strings"
)

const longestReference = len("&#x0010FFFF;")

// unescape resolves XML's five entities and its character references, and leaves any other "&" alone.
func unescape(text string) string {
	if !strings.Contains(text, "&") {
		return text
	}
	var out strings.Builder
	for {
		before, after, ok := strings.Cut(text, "&")
		out.WriteString(before)
		if !ok {
			return out.String()
		}
		name, _, closed := strings.Cut(after[:min(len(after), longestReference)], ";")
		if r := reference(name); closed && r >= 0 {
			out.WriteRune(r)
			text = after[len(name)+1:]
		} else {
			out.WriteByte('&')
			text = after
		}
	}
}

func reference(name string) rune {
	switch name {
	case "lt":
		return '<'
	case "gt":
		return '>'
	case "amp":
		return '&'
	case "quot":
		return '"'
	case "apos":
		return '\''
	}
	digits, numeric := strings.CutPrefix(name, "#")
	base := 10
	if hex, ok := strings.CutPrefix(digits, "x"); ok {
		digits, base = hex, 16
	}
	if n, err := strconv.ParseInt(digits, base, 32); numeric && err == nil {
		return rune(n)
	}
	return -1
}
