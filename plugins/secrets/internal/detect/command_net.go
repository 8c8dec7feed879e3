package detect

import "strings"

// netCommand follows Windows' "net use [DRIVE] SHARE PASSWORD" and "net user NAME PASSWORD" to the password.
func (s *scan) netCommand(c *clue, at int) {
	if at < s.netFrom || isName(s.byteAt(at-1)) {
		return
	}
	lineStart := skipBack(s.text, at, maxName, isBlank)
	isCommand := lineStart == 0 || oneOf(s.byteAt(lineStart-1), "\n;&|(@\"'`")
	operands, hasSwitch := s.windowsOperands(at + len(c.text))
	if len(operands) < 2 {
		return
	}
	last, other := operands[len(operands)-1], operands[len(operands)-2]
	if s.text[last.start:last.end] == "*" { // It asks for the password.
		return
	}
	if strings.HasSuffix(c.text, "user ") && len(operands) == 2 && (isCommand || hasSwitch) || s.byteAt(other.start) == '\\' {
		s.addPassword(last, Possible)
	}
}

// windowsOperands reads the rest of a command, and leaves out its /switches.
func (s *scan) windowsOperands(at int) (operands []value, hasSwitch bool) {
	text := s.upTo(at, maxCommand)
	for at = s.skipBlanks(at); at < len(text) && !oneOf(text[at], "\r\n|;&<>`"); at = s.skipBlanks(at) {
		v := value{start: at, end: skip(text, at, func(c byte) bool { return !oneOf(c, " \t\r\n") })}
		if quote := text[at]; quote == '"' || quote == '\'' {
			v = value{start: at + 1, end: skip(text, at+1, func(c byte) bool { return c != quote && c != '\n' }), quoted: true}
			at = min(v.end+1, len(text))
		} else {
			at = v.end
			v.end = v.start + len(strings.TrimRight(text[v.start:v.end], ";\"'`"))
		}
		switch word := text[v.start:v.end]; {
		case strings.HasPrefix(word, "/"):
			hasSwitch = true
		case !strings.HasPrefix(word, "2>"):
			operands = append(operands, v)
		}
	}
	s.netFrom = at
	return operands, hasSwitch
}
