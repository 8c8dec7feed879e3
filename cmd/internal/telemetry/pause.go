package telemetry

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/universal-agent-harness/uah/internal/paths"
)

// pauseFile holds the time until which the collector wants to be left alone. It is the
// user's and not a worktree's, because every export of theirs should wait.
func (c *collector) pauseFile() (string, error) {
	return paths.UserState(paths.Collectors, fmt.Sprintf("%.16x", sha256.Sum256([]byte(c.String()))))
}

// pause notes a wait that the collector has asked for.
func (c *collector) pause(length time.Duration) error {
	file, err := c.pauseFile()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(time.Now().Add(length).Format(time.RFC3339Nano)), 0o600)
}

// pausedUntil returns the end of a wait that is not over yet.
func (c *collector) pausedUntil() (time.Time, bool) {
	// A note that cannot be read asks for no wait.
	file, _ := c.pauseFile()
	text, _ := os.ReadFile(file)
	until, _ := time.Parse(time.RFC3339Nano, string(text))
	left := time.Until(until)
	return until, left > 0 && left <= maxPause
}
