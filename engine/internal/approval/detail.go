package approval

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"

	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/plugins/secrets"
)

// A request's detail can hold a file's contents, which the journal never does. It is kept in the state folder, by digest.

// KeepDetail stores the whole text of a request, redacted, and returns its digest.
func KeepDetail(stateDir, text string) (string, error) {
	text, _ = secrets.Redact(text)
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
	if _, err := ReadDetail(stateDir, digest); err == nil {
		return digest, nil
	}
	dir := filepath.Join(stateDir, paths.Requests)
	if err := errors.Join(os.MkdirAll(dir, 0o700), maybe.WriteFile(filepath.Join(dir, digest), []byte(text), 0o600)); err != nil {
		return "", fmt.Errorf("keep the call for its approver: %w", err)
	}
	return digest, nil
}

// ReadDetail returns what [KeepDetail] stored.
func ReadDetail(stateDir, digest string) (string, error) {
	text, err := os.ReadFile(filepath.Join(stateDir, paths.Requests, filepath.Base(digest)))
	if err != nil || fmt.Sprintf("%x", sha256.Sum256(text)) != digest {
		return "", errors.New("the request's full text is missing or was changed, so it cannot be shown: have it asked again")
	}
	return string(text), nil
}
