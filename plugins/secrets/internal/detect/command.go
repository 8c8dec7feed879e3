package detect

import "strings"

const maxCommand = 1024

// passwordFlags lists programs that take a password after a flag whose name does not say so.
var passwordFlags = [...]struct {
	program, flags string
	// attached is true when "-p word" means something else than "-pword".
	attached bool
	// pair is what parts the user from the password, when the argument holds both.
	pair byte
}{
	{program: "curl ", flags: "-u --user -U --proxy-user", pair: ':'},
	{program: "http ", flags: "-a", pair: ':'},
	{program: "smbclient ", flags: "-U --user", pair: '%'},
	{program: "rpcclient ", flags: "-U --user", pair: '%'},
	{program: "twine ", flags: "-p"},
	{program: "signtool ", flags: "/p -p"},
	{program: "mysql", flags: "-p", attached: true},
	{program: "mariadb", flags: "-p", attached: true},
	{program: "7z ", flags: "-p", attached: true},
	{program: "sshpass ", flags: "-p"},
	{program: "login ", flags: "-p"}, // docker, podman, helm, az, oc
	{program: "mongo", flags: "-p"},
	{program: "redis-cli ", flags: "-a"},
	{program: "sqlcmd ", flags: "-P"},
	{program: "zip ", flags: "-P"},
	{program: "ldap", flags: "-w"},
	{program: "openssl ", flags: "-k"},
	{program: "ssh-keygen ", flags: "-N -P"},
	{program: "gh secret set ", flags: "-b --body"},
}

// command follows a program's name to the argument of its password flag.
func (s *scan) command(c *clue, at int) {
	if isAlnum(s.byteAt(at-1)) && c.text != "zip " {
		return
	}
	row := 0
	for passwordFlags[row].program != c.text {
		row++
	}
	text := s.upTo(at, maxCommand)
	for at = max(at+1, s.commandsFrom[row]); at < len(text); at++ {
		switch s.commandsFrom[row] = at; {
		case text[at] == '\n' && text[at-1] != '\\', oneOf(text[at], "|;&") && text[at-1] == ' ':
			return
		case isBlank(text[at-1]) && (text[at] == '-' || text[at] == '/' && isBlank(s.byteAt(at+2))):
			s.flag(row, at)
		}
	}
}

func (s *scan) flag(row, at int) {
	p := &passwordFlags[row]
	end := at + 2
	if s.byteAt(at+1) == '-' {
		end = skip(s.upTo(at, maxName), at, isName)
	}
	if !listed(s.ahead(at, end-at), p.flags) || p.attached && isBlank(s.byteAt(end)) {
		return
	}
	if s.byteAt(end) == '=' {
		end++
	}
	v, ok := s.literal(s.skipBlanks(end), false)
	if ok && p.pair != 0 {
		colon := strings.IndexByte(s.text[v.start:v.end], p.pair)
		if ok = colon >= 0; v.start+colon+1 == v.end { // "key:" has no password
			v.end--
		} else {
			v.start += colon + 1
		}
	}
	if ok && v.end > v.start && s.text[v.start] != '-' {
		s.addPassword(v, Possible)
	}
}
