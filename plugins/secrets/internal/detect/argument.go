package detect

import "strings"

// loginCalls end the names of functions whose last argument is a password or a key.
const loginCalls = "BasicAuth( DigestAuth( NtlmAuth( basic_auth( Credential( Credentials( PasswordAuthentication( .login( getConnection( auth=("

// loginCall follows a call such as HTTPBasicAuth("me", "…") to its last argument.
func (s *scan) loginCall(c *clue, at int) {
	if at < s.callsFrom {
		return
	}
	text := s.upTo(at, maxBlock)
	for at += len(c.text); at < len(text) && text[at] != ')' && text[at] != '('; at++ {
		if s.callsFrom = at; text[at] != ',' {
			continue
		}
		v, ok := s.literal(s.skipSpace(at+1), false)
		if !ok || !v.quoted {
			continue
		}
		at, s.callsFrom = v.end, v.end
		secret := s.text[v.start:v.end]
		// A client's id is often a UUID, and passwords hardly ever are.
		if oneOf(s.byteAt(s.skipSpace(v.end+1)), ").") && (len(secret) != 36 || !isHexadecimal(secret)) {
			s.addPassword(v, Likely)
		}
	}
}

// addPassword notes a value in a password's place, if it is at least so sure.
func (s *scan) addPassword(v value, least Confidence) {
	if v.end <= v.start {
		return
	}
	if confidence := judgeValue(s.text[v.start:v.end], password, v.quoted); confidence >= least {
		s.add(Match{Kind: "password", Start: v.start, End: v.end, Confidence: confidence, Generic: true})
	}
}

// passwordReaders mark commands that read a password from standard input.
var passwordReaders = [...]string{"--password-stdin", "--with-token", "--passphrase-fd", "sudo -S", "chpasswd", "passwd --stdin", secureString}

const secureString = "ConvertTo-SecureString"

// pipedPassword follows such a command to the text that is piped to it, or that it is given as a string.
func (s *scan) pipedPassword(c *clue, at int) {
	if at < s.pipesFrom {
		return
	}
	before := s.text[skipBack(s.text, at, maxBlock, func(c byte) bool { return !oneOf(c, "\n|") }):at]
	after := s.text[at:skip(s.upTo(at, maxBlock), at, func(c byte) bool { return c != '\n' })]
	s.pipesFrom = at + len(c.text)
	var v value
	var ok bool
	switch pipe, given := at-len(before)-1, strings.Index(after, "<<<"); {
	case c.text == secureString && !strings.Contains(strings.ToLower(after), "-asplaintext"):
		return
	case given >= 0:
		v, ok = s.literal(s.skipBlanks(at+given+3), false)
	case s.byteAt(pipe) == '|' && !strings.ContainsAny(before, ";&"):
		v, ok = s.printedBefore(pipe)
	case c.text == secureString && strings.ContainsAny(after, `"'`):
		v, ok = s.literal(at+strings.IndexAny(after, `"'`), false)
	}
	if ok && c.text == "chpasswd" {
		v.start += strings.IndexByte(s.text[v.start:v.end], ':') + 1
	}
	if ok {
		s.addPassword(v, Possible)
	}
}

// printedBefore returns the last word before a pipe, if it is a string or echo or printf prints it.
func (s *scan) printedBefore(pipe int) (value, bool) {
	end := skipBack(s.text, pipe, maxName, isBlank)
	if quote := s.byteAt(end - 1); quote == '"' || quote == '\'' {
		start := skipBack(s.text, end-1, maxBlock, func(c byte) bool { return c != quote && c != '\n' })
		printed := strings.TrimSuffix(s.text[start:end-1], `\n`)
		return value{start: start, end: start + len(printed), quoted: true}, s.byteAt(start-1) == quote && (s.prints(start) || s.byteAt(start-3) == '=')
	}
	start := skipBack(s.text, end, maxBlock, isUnquoted)
	return value{start: start, end: end}, s.prints(start)
}

func (s *scan) prints(at int) bool {
	command := s.text[skipBack(s.text, at, maxName, func(c byte) bool { return !oneOf(c, "\n;&|") }):at]
	return strings.Contains(command, "echo ") || strings.Contains(command, "printf ")
}

// htpasswd follows "htpasswd -b FILE USER PASSWORD" to its last word.
func (s *scan) htpasswd(c *clue, at int) {
	if at < s.pipesFrom {
		return
	}
	var last value
	batch, operands := false, 0
	for at += len(c.text); operands < 8; at = s.skipBlanks(at) {
		v, ok := s.literal(at, false)
		if !ok || !v.quoted && oneOf(s.text[v.start], "|#") {
			break
		}
		if at = v.end; v.quoted {
			at++
		}
		if word := s.text[v.start:v.end]; word[0] == '-' {
			batch = batch || strings.Contains(word, "b")
		} else {
			last, operands = v, operands+1
		}
	}
	if s.pipesFrom = at; batch && operands >= 2 {
		s.addPassword(last, Possible)
	}
}
