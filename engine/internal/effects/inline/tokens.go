package inline

import (
	"strconv"
	"strings"
)

type tokenKind int

const (
	punctuation tokenKind = iota
	identifier
	text     // a string, whose value has its escapes decoded
	template // a string that may hold {name}, ${name}, #{name} or $name
	backtick // a shell command between backticks
)

type token struct {
	kind  tokenKind
	value string
}

func (t token) is(mark string) bool { return t.kind == punctuation && t.value == mark }

func isWordByte(b byte) bool {
	return b == '_' || b == '$' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

// scan cuts code into tokens. It is forgiving: any bytes give some tokens.
func scan(language, code string) (tokens []token) {
	comment := "#"
	if language == "javascript" {
		comment = "//"
	}
	for len(code) > 0 {
		n := 1
		switch b := code[0]; {
		case b == ' ' || b == '\t' || b == '\r':
		case strings.HasPrefix(code, comment):
			n = until(code, "\n")
		case language == "javascript" && strings.HasPrefix(code, "/*"):
			n = min(until(code, "*/")+2, len(code))
		case b == '/' && language != "python" && startsValue(tokens):
			_, n = quotedText(code[:until(code, "\n")], "/", true) // A regular expression.
		case b == '"' || b == '\'' || b == '`':
			tokens, n = scanString(language, code, tokens)
		case isWordByte(b):
			for n < len(code) && isWordByte(code[n]) {
				n++
			}
			tokens = append(tokens, token{identifier, code[:n]})
		case strings.HasPrefix(code, "::") || strings.HasPrefix(code, "->") || strings.HasPrefix(code, "?."):
			tokens, n = append(tokens, token{punctuation, "."}), 2
		case strings.HasPrefix(code, "==") || strings.HasPrefix(code, "=>") || strings.HasPrefix(code, "+="):
			tokens, n = append(tokens, token{punctuation, code[:2]}), 2
		default:
			tokens = append(tokens, token{punctuation, code[:1]})
		}
		code = code[n:]
	}
	return tokens
}

func until(code, end string) int {
	if i := strings.Index(code[1:], end); i >= 0 {
		return i + 1
	}
	return len(code)
}

func startsValue(before []token) bool {
	return len(before) > 0 && before[len(before)-1].kind == punctuation && strings.ContainsAny(before[len(before)-1].value, "(,=~")
}

func scanString(language, code string, tokens []token) ([]token, int) {
	quote, kind, raw := code[:1], text, false
	if triple := strings.Repeat(quote, 3); language == "python" && strings.HasPrefix(code, triple) {
		quote = triple
	}
	switch last := len(tokens) - 1; {
	case language == "python" && last >= 0 && tokens[last].kind == identifier && len(tokens[last].value) <= 2 && strings.Trim(tokens[last].value, "rbfu") == "":
		if raw = strings.Contains(tokens[last].value, "r"); strings.Contains(tokens[last].value, "f") {
			kind = template
		}
		tokens = tokens[:last]
	case quote == "`" && language != "javascript":
		kind = backtick
	case quote == "`", quote == `"` && language != "python" && language != "javascript" && language != "awk":
		kind = template
	}
	value, n := quotedText(code, quote, raw)
	return append(tokens, token{kind, value}), n
}

// quotedText returns the string that starts code, and the bytes that it takes up.
func quotedText(code, quote string, raw bool) (string, int) {
	var b strings.Builder
	i := len(quote)
	for i < len(code) && !strings.HasPrefix(code[i:], quote) {
		if code[i] != '\\' || i+1 == len(code) {
			b.WriteByte(code[i])
			i++
		} else if r, _, rest, err := strconv.UnquoteChar(code[i:], quote[0]); err == nil && !raw && r < 0xE000 {
			b.WriteRune(r)
			i = len(code) - len(rest)
		} else {
			b.WriteString(code[i : i+2])
			i += 2
		}
	}
	return b.String(), min(i+len(quote), len(code))
}
