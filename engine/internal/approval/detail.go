package approval

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/google/renameio/v2/maybe"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/plugins/secrets"
)

// A request's detail can hold a file's contents, which the journal never does. It is kept in the state folder, by digest,
// within these bounds. A request whose detail is gone can still be revoked, but must be asked again to be approved.
const (
	detailLife     = 7 * requestLife
	maxDetailBytes = 64 << 20
)

// KeepDetail stores the whole text of a request, redacted, and returns its digest.
func KeepDetail(stateDir, text string) (string, error) {
	text, _ = secrets.Redact(text)
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
	dir, now := filepath.Join(stateDir, paths.Requests), time.Now()
	file := filepath.Join(dir, digest)
	if _, err := ReadDetail(stateDir, digest); err == nil {
		return digest, os.Chtimes(file, now, now)
	}
	room := int64(maxDetailBytes - len(text))
	dropDetails(dir, func(detail fs.FileInfo) bool {
		room -= detail.Size()
		return room < 0 || now.Sub(detail.ModTime()) > detailLife
	})
	if err := errors.Join(os.MkdirAll(dir, 0o700), maybe.WriteFile(file, []byte(text), 0o600)); err != nil {
		return "", fmt.Errorf("keep the call for its approver: %w", err)
	}
	return digest, nil
}

// Conceals reports whether redacting a text took out more than a token holds. A secret's place could otherwise be
// used to keep a command from its approver. Hidden is the text after any redaction that [KeepDetail] does not do.
func Conceals(text, hidden string) bool {
	hidden, _ = secrets.Redact(hidden)
	return countSyntax(hidden) != countSyntax(text)
}

// countSyntax counts the characters that can end a word or start a command.
func countSyntax(text string) (n int) {
	for _, r := range text {
		if unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune("$`;&|<>(){}'\"\\", r) {
			n++
		}
	}
	return n
}

// PruneDetails removes the texts of the requests that were made before a time, and no longer wait.
func PruneDetails(stateDir string, before time.Time, waiting []journal.Request) {
	dropDetails(filepath.Join(stateDir, paths.Requests), func(detail fs.FileInfo) bool {
		waits := slices.ContainsFunc(waiting, func(request journal.Request) bool { return request.Detail == detail.Name() })
		return !waits && detail.ModTime().Before(before)
	})
}

// dropDetails offers the texts newest first. One that cannot be removed is offered again next time.
func dropDetails(dir string, unwanted func(fs.FileInfo) bool) {
	entries, _ := os.ReadDir(dir)
	var details []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			details = append(details, info)
		}
	}
	slices.SortFunc(details, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, detail := range details {
		if unwanted(detail) {
			_ = os.Remove(filepath.Join(dir, detail.Name()))
		}
	}
}

// ReadDetail returns what [KeepDetail] stored.
func ReadDetail(stateDir, digest string) (string, error) {
	text, err := os.ReadFile(filepath.Join(stateDir, paths.Requests, filepath.Base(digest)))
	if err != nil || fmt.Sprintf("%x", sha256.Sum256(text)) != digest {
		return "", errors.New("the request's full text was pruned or changed, so it cannot be shown: have it asked again")
	}
	return string(text), nil
}
