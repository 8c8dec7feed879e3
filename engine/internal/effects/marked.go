package effects

import (
	"regexp"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// isSecretRole reports whether the table says that an argument holds a credential.
func isSecretRole(role string) bool {
	return role == "secret" || role == "login" || role == "pair" || role == "header"
}

// markSecrets notes the values that a command takes as secrets: those that the
// table marks, and those that the name of a flag or setting gives away.
func (a *Analysis) markSecrets(c *command) {
	for _, arg := range c.Args {
		a.markRole(arg.Role, arg.Text)
	}
	if c.Is("secret-input") || slices.ContainsFunc(c.Flags, namesSecretInput) {
		for line := range strings.Lines(c.stdin) {
			a.mark(line)
		}
	}
	for i, word := range c.args {
		a.markSettings(word)
		a.markFields(word)
		if i > 0 && !strings.HasPrefix(word, "-") && namesNextWord(c.program, c.args[:i]) {
			a.markNamed(word)
		}
		if flag, value, ok := strings.Cut(word, ":"); ok && strings.HasPrefix(flag, "/") && isSecretFlag(c.program, flag) {
			a.markNamed(value)
		}
	}
}

func isSecretFlag(program, flag string) bool {
	return len(flag) <= longestName && programs.Listed("(secret-flag)", program+"_"+strings.TrimLeft(flag, "-/"))
}

// namesSecretInput reports whether a flag is one such as --password-stdin.
func namesSecretInput(flag string) bool {
	name, ok := strings.CutSuffix(flag, "-stdin")
	return ok && isSecretName(name)
}

func (a *Analysis) markRole(role, text string) {
	switch role {
	case "secret":
		a.mark(text)
	case "login":
		if i := strings.IndexAny(text, ":%,"); i >= 0 {
			a.mark(text[i+1:])
		} else if len(text) > longestUserName {
			a.mark(text)
		}
		if user, ok := strings.CutSuffix(text, ":"); ok { // An API key, given as a user with no password.
			a.mark(user)
		}
	case "pair":
		_, value, _ := strings.Cut(text, "=")
		a.mark(value)
	case "header":
		if name, value, _ := strings.Cut(text, ":"); isSecretName(name) {
			a.mark(withoutScheme(value))
		}
	}
}

const (
	longestName     = 64
	longestUserName = 20
	// settingDepth is how far into a command its verb may stand.
	settingDepth = 4
)

// withoutScheme drops the Bearer of "Bearer abc", which tells a reader what was sent.
func withoutScheme(value string) string {
	if scheme, rest, ok := strings.Cut(strings.TrimSpace(value), " "); ok && !strings.Contains(scheme, "=") {
		return rest
	}
	return value
}

// namesNextWord reports whether words end in --password, or in "set db.password".
func namesNextWord(program string, words []string) bool {
	last := words[len(words)-1]
	if isSecretFlag(program, last) {
		return true
	}
	if strings.Contains(last, "=") || len(last) > longestName || !isSecretName(last) {
		return false
	}
	sets := func(word string) bool { return programs.Listed("(setting-verb)", word) }
	return strings.HasPrefix(last, "-") || sets(program) || slices.ContainsFunc(words[:min(len(words), settingDepth)], sets)
}

var nameSeparators = strings.NewReplacer("-", "_", ".", "_", ":", "_")

func isSecretName(name string) bool {
	name = nameSeparators.Replace(strings.Trim(name, "-/ "))
	return len(name) > 1 && slices.Contains(programs.Classify("(secret-name)", name), "secret")
}

// urlPassword matches the password in scheme://user:password@host.
var urlPassword = lazyRegexp(`://[^/:@\s]*:([^/\s]+)@`)

// markSettings finds NAME=VALUE wherever it stands in a word: after a flag, in a URL's query or in a connection string.
func (a *Analysis) markSettings(word string) {
	if strings.Contains(word, "://") {
		a.markMatches(urlPassword(), word)
	}
	for at := 0; ; {
		i := strings.IndexByte(word[at:], '=')
		if i < 0 {
			return
		}
		before := word[at : at+i]
		start := strings.LastIndexAny(before, "?&;, \n") + 1
		name := before[start:]
		if at += i + 1; len(name) > longestName || !isSecretName(name) {
			continue
		}
		value := word[at:]
		// A setting among others ends where the next one starts. One that stands alone may hold any character.
		if end := strings.IndexAny(value, "&;, \n"); end >= 0 && (start > 0 || strings.Contains(value[end:], "=")) {
			value = value[:end]
		}
		a.markNamed(value)
		at += len(value)
	}
}

// field matches NAME: VALUE, as a header or a member of a JSON object is written.
var field = lazyRegexp(`([\w-]+)"\s*:\s*"((?:\\.|[^"\\])*)"|(?:^|=)([\w-]+): ?([^/].*)`)

func (a *Analysis) markFields(word string) {
	if !strings.Contains(word, ":") || len(word) > maxPathBytes {
		return
	}
	for _, groups := range field().FindAllStringSubmatch(word, -1) {
		if isSecretName(groups[1]) {
			a.markNamed(groups[2])
		} else if strings.Contains(groups[3], "-") && isSecretName(groups[3]) || strings.EqualFold(groups[3], "authorization") {
			a.markNamed(withoutScheme(groups[4])) // A plain word before a colon may start a sentence, as in "auth: mend the login".
		}
	}
}

// statementSecret matches the password in a database's statement.
var statementSecret = lazyRegexp(`(?i)\b(?:(?:password|pwd|secret|identified(?:\s+with\s+\w+)?\s+by)\s*[=:]?\s*(?:'([^']+)'|"([^"]+)")|(?:^|\n)auth\s+(.+)|(?:requirepass|masterauth)\s+(\S+))`)

func (a *Analysis) markMatches(pattern *regexp.Regexp, text string) {
	for _, groups := range pattern.FindAllStringSubmatch(text, maxSecrets+1) {
		for _, value := range groups[1:] {
			a.mark(value)
		}
	}
}

// markNamed marks a value that only its name calls secret, unless it is plainly something else.
func (a *Analysis) markNamed(value string) {
	const shortest = 4
	switch {
	case len(value) < shortest, strings.HasPrefix(value, "./"), places.IsAbs(value) && places.Exists(value):
	case strings.Contains(value, "://"):
		_, address, _ := strings.Cut(value, "://")
		a.markSettings("://" + address)
	default:
		a.mark(value)
	}
}

// mark notes a secret. Of text that is computed, the words that it is computed from are secret.
func (a *Analysis) mark(value string) {
	value = strings.TrimSpace(a.fill(value, func(h *hole) string { return h.source }))
	if value != "" && value != "-" && value != "true" && value != "false" && len(a.marked) <= maxSecrets && !slices.Contains(a.marked, value) {
		a.marked = append(a.marked, value)
	}
}

// secrets returns the marked values, and the pieces that the call put them together from.
func (a *Analysis) secrets() Secrets {
	const shortestPiece = 4
	whole := slices.Clone(a.marked)
	for _, piece := range a.pieces {
		if len(piece) >= shortestPiece && slices.ContainsFunc(whole, func(value string) bool { return strings.Contains(value, piece) }) {
			a.mark(piece)
		}
	}
	return newSecrets(a.marked)
}

// SecretsOf returns the secret arguments of the call that analyse adds. It looks at no file.
func SecretsOf(table *programs.Table, analyse func(*Analysis)) Secrets {
	a := New(Env{Table: table, Places: &places.Map{Home: "/home/user", Temp: "/tmp"}, Dir: "/"})
	analyse(a)
	return a.secrets()
}
