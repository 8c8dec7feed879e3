package detect

import "strings"

// maxBlock is how far below a name its value is looked for.
const maxBlock = 400

// distantValue finds a value that brackets, line ends or other fields part from its name.
// The name starts at start, and what follows it starts at at.
func (s *scan) distantValue(start, at int) (v value, ok bool) {
	switch c := s.byteAt(at); {
	case c == ':' || c == '=' && s.byteAt(at+1) != '=':
		v, ok = s.wrappedValue(start, s.afterOperator(at))
	case c == '{':
		v, ok = s.fieldOfBlock(start, at+1)
	case c == ',' && isQuote(s.byteAt(at-1)): // the next argument, on a line of its own
		v, ok = s.literal(s.skipSpace(at+1), false)
		v.loose, ok = true, ok && v.quoted
	case c == '(' && isSetter(s.text[start:at]):
		v, ok = s.literal(s.skipSpace(at+1), false)
		v.loose, ok = true, ok && v.quoted
	case c == ')' && s.ahead(at, 4) == `) { `: // Ruby's ENV.fetch("NAME") { "default" }
		v, ok = s.literal(at+4, false)
		ok = ok && v.quoted
	case c == '\n' && s.text[start] == '-': // a flag in a YAML list of arguments
		if item := s.skipSpace(at); s.ahead(item, 2) == "- " {
			v, ok = s.literal(item+2, true)
		}
	}
	v.distant = true
	return v, ok
}

// isSetter accepts a builder's method, such as client.apiKey or withPassword.
func isSetter(name string) bool {
	method := strings.ToLower(name[strings.LastIndexByte(name, '.')+1:])
	method = strings.TrimPrefix(strings.ReplaceAll(method, "_", ""), "with")
	return listed(method, "apikey password token accesstoken authtoken bearertoken secret secretkey clientsecret")
}

// wrappedValue reads what follows an operator, when that is not plainly the value.
func (s *scan) wrappedValue(start, at int) (value, bool) {
	switch c, rest := s.byteAt(at), s.ahead(at, maxName); {
	case c == '(' || c == '[':
		v, ok := s.literal(s.skipSpace(at+1), false)
		v.inList = c == '['
		return v, ok && v.quoted && (v.inList || s.byteAt(s.skipSpace(v.end+1)) != ',')
	case c == '{':
		return s.fieldOfBlock(start, at+1)
	case strings.HasPrefix(rest, "!!str "), c == '&' && isLetter(s.byteAt(at+1)): // a YAML tag or anchor
		return s.lineValue(s.skipBlanks(skip(s.upTo(at, maxName), at, isUnquoted)))
	case strings.HasPrefix(rest, "<<"), strings.HasPrefix(rest, `"""`+"\n"), strings.HasPrefix(rest, "'''\n"):
		return s.lineValue(s.skipSpace(skip(s.upTo(at, maxName), at, func(c byte) bool { return c > ' ' })))
	case c == '\n':
		return s.valueBelow(start, at)
	}
	// Pydantic gives a default as NAME: str = Field(default="…").
	const withDefault = "= Field(default="
	if call := strings.Index(s.text[at-2:skip(s.upTo(at, maxName), at, func(c byte) bool { return c != '\n' })], withDefault); call >= 0 {
		v, ok := s.literal(at-2+call+len(withDefault), false)
		return v, ok && v.quoted
	}
	return value{}, false
}

// valueBelow reads the indented line below a name: the value itself, a list's first item, or a block's fields.
func (s *scan) valueBelow(start, at int) (value, bool) {
	below := s.skipSpace(at)
	inList := s.ahead(below, 2) == "- "
	if below >= len(s.text) || !inList && s.indentAt(below) <= s.indentAt(start) {
		return value{}, false
	}
	if inList {
		below += 2
	}
	if v, ok := s.lineValue(below); ok {
		v.inList = inList
		return v, true
	}
	return s.fieldOfBlock(start, at)
}

// lineValue reads a value that is the last thing on its line, and is no field's name.
func (s *scan) lineValue(at int) (value, bool) {
	v, ok := s.literal(at, false)
	if !ok {
		return v, false
	}
	if !v.quoted {
		v.end = skip(s.upTo(at, maxValue), v.end, isUnquoted)
	}
	after := skip(s.upTo(v.end, maxName), v.end, func(c byte) bool { return isQuote(c) || isBlank(c) || c == ',' })
	code := !v.quoted && strings.ContainsAny(strings.TrimRight(s.text[v.start:v.end], "="), "=:.(")
	return v, oneOf(s.byteAt(after), "\n#}") && !code
}

// fieldOfBlock finds the default or value field in the block that a name opens, as Terraform's
// variables and the parameters of CloudFormation and Azure have them.
func (s *scan) fieldOfBlock(start, at int) (value, bool) {
	text, indent := s.upTo(at, maxBlock), s.indentAt(start)
	for at < len(text) {
		field := s.skipSpace(at)
		if strings.Contains(s.text[at:field], "\n") && s.indentAt(field) <= indent {
			break
		}
		if paired := s.pairedValue(field); paired > 0 {
			return s.literal(paired, false)
		}
		at = skip(text, field, func(c byte) bool { return !oneOf(c, "\n,{}") })
		if c := s.byteAt(at); c == '{' || c == '}' || c == '\n' && s.byteAt(at-1) == ':' || at == field {
			break
		} else if c == ',' {
			at++
		}
	}
	return value{}, false
}

func (s *scan) skipSpace(at int) int {
	return skip(s.upTo(at, maxName), at, func(c byte) bool { return c <= ' ' })
}

// indentAt returns the width of the blanks that start the line of at.
func (s *scan) indentAt(at int) int {
	line := skipBack(s.text, at, maxBlock, func(c byte) bool { return c != '\n' })
	return s.skipBlanks(line) - line
}
