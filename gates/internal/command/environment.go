package command

import (
	"regexp"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/tree"
)

// environment is what a change's own code may see. It keeps the passwords that
// tests need, such as a database's, and drops whatever could sign evidence.
func environment() []string {
	signs := regexp.MustCompile(`(?i)^(COSIGN_|SIGSTORE_|ACTIONS_ID_TOKEN_REQUEST_|UAH_.*(KEY|PASS|TOKEN)|.*SIGNING_(KEY|PASS)|.*GPG_(PRIVATE|PASS))`)
	return slices.DeleteFunc(tree.Environ(), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return signs.MatchString(name) || strings.Contains(value, "SIGSTORE PRIVATE KEY") || strings.Contains(value, "COSIGN PRIVATE KEY")
	})
}
