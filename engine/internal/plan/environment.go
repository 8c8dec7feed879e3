package plan

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/universal-agent-harness/uah/plugins/secrets"
)

// maxKnownVariables bounds the memory of a resident server.
const maxKnownVariables = 4096

var variablePatterns = sync.OnceValue(func() (p struct{ secretName, plainName, plainValue *regexp.Regexp }) {
	p.secretName = regexp.MustCompile(`(?i)(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|APIKEY)S?($|_)|(^|_)(KEY|PASS|PAT|CREDENTIALS?|AUTH|COOKIE|JWT|DSN)($|_?\d+$|_(ID|BASE64|B64|JSON|CONFIG|HEADERS?|SOCK)$)|^UAH_NOTIFY_|^OTEL_\w*HEADERS$|^(BW|OP)_SESSION|^ACTIONS_ID_TOKEN|_JWT_V\d$|^CI_REPOSITORY_URL$`) // uah:allow
	// A proxy's password is needed to reach anything, and git's keys are names of settings.
	p.plainName = regexp.MustCompile(`(?i)_PROXY$|^GIT_CONFIG_KEY_\d+$|^(OLD)?PWD$|^GPG_KEY$|(MAX|NUM)_\w*TOKENS$`)
	p.plainValue = regexp.MustCompile(`(?i)^(|true|false|yes|no|[01])$|^[a-z0-9+]+://[^/@\s]*@(localhost|127\.0\.0\.1)([:/]|$)`)
	return p
})

var knownVariables = struct {
	sync.Mutex
	secret map[string]bool
}{secret: map[string]bool{}}

// isSecretVariable judges "NAME=VALUE" by its name, and by what the secrets check makes of it.
func isSecretVariable(variable string) bool {
	knownVariables.Lock()
	defer knownVariables.Unlock()
	secret, known := knownVariables.secret[variable]
	if known {
		return secret
	}
	name, value, _ := strings.Cut(variable, "=")
	if p := variablePatterns(); !p.plainName.MatchString(name) && !p.plainValue.MatchString(value) {
		_, matches := secrets.Redact(value)
		secret = p.secretName.MatchString(name) || slices.ContainsFunc(matches, func(m secrets.Match) bool { return m.Certain })
	}
	if len(knownVariables.secret) >= maxKnownVariables {
		clear(knownVariables.secret)
	}
	knownVariables.secret[variable] = secret
	return secret
}

// scrubbed names the variables that a plan takes away.
func (s *Site) scrubbed(result Result) []string {
	var names []string
	for _, variable := range s.Env {
		name, _, _ := strings.Cut(variable, "=")
		if namedBy(result.Scrub, name) || isSecretVariable(variable) && !namedBy(result.Env, name) {
			names = append(names, name)
		}
	}
	return names
}

func namedBy(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // a bad pattern matches nothing
		return matched
	})
}

// Lacks reports whether the plan has taken away any of these files or variables.
func (s *Site) Lacks(entries, hide, scrub []string) bool {
	return slices.ContainsFunc(scrub, func(name string) bool { return namedBy(entries, name) }) ||
		slices.ContainsFunc(s.locateAll(entries), func(path string) bool { return slices.Contains(hide, path) })
}

// Variables lists what a plan sets, as NAME=VALUE.
func (s *Site) Variables(decided *Decided) (set []string) {
	for name, value := range decided.Result.Set {
		set = append(set, name+"="+value)
	}
	if slices.Contains(decided.Result.Write, "<own temp>") {
		set = append(set, "TMPDIR="+s.Temp)
	}
	return set
}
