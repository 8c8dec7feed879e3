package journal

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2/maybe"

	"github.com/universal-agent-harness/uah/evidence/internal/scrub"
	"github.com/universal-agent-harness/uah/plugins/secrets"
)

// withheldDir, beside the journal, keeps the exact form of rules that hold a secret.
// A cycle must run as it was frozen, but a journal gets copied and queried.
const withheldDir = "withheld"

func holdsSecret(text string) bool {
	_, matches := secrets.Redact(text)
	return slices.ContainsFunc(matches, func(m secrets.Match) bool { return m.Certain })
}

// withoutSecrets is the last guard. Writers redact what they expect secrets in, and more eagerly.
func withoutSecrets(document []byte) []byte {
	if !holdsSecret(string(document)) {
		return document
	}
	clean, _ := scrub.Secrets().JSON(document)
	return clean
}

func storedKey(key string) string {
	if holdsSecret(key) {
		return digest([]byte(key))
	}
	return key
}

// withhold returns what the journal may store of the rules.
func (r Reader) withhold(name string, content []byte) ([]byte, error) {
	clean, _ := scrub.GateSecrets(content)
	clean = withoutSecrets(clean)
	if slices.Equal(clean, content) {
		return content, nil
	}
	if err := os.MkdirAll(filepath.Join(r.dir, withheldDir), 0o700); err != nil {
		return nil, err
	}
	return clean, maybe.WriteFile(filepath.Join(r.dir, withheldDir, name), content, 0o600)
}

func (r Reader) withheld(name string) []byte {
	content, _ := os.ReadFile(filepath.Join(r.dir, withheldDir, filepath.Base(name))) // the caller checks the digest
	return content
}
