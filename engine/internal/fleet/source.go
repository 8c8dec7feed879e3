package fleet

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2/maybe"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/policies"
)

const cacheVersion = 1

type source struct {
	cue.Source
	name, publicKey string
	files           fs.FS
	// cache is this source's one file, shared by every repository that names it alike.
	cache string
}

// cached is the last good bundle, in one file with its dates so that they change together.
type cached struct {
	Version  int    `json:"version"`
	Revision string `json:"revision"`
	Tag      string `json:"tag,omitempty"`
	// Reached is when the source last gave, or confirmed, this bundle.
	Reached time.Time `json:"reached"`
	Bundle  []byte    `json:"bundle"`
}

// Pulled is how one source's pull went.
type Pulled struct {
	Source string `json:"source"`
	// Status is "updated", "unchanged", "refused" or "unreachable".
	Status string `json:"status"`
	// Revision is the one in force afterwards, and Until when it will block if its source stays out of reach.
	Revision string    `json:"revision"`
	Until    time.Time `json:"until,omitzero"`
	// Stale is true in the grace period and after it.
	Stale  bool   `json:"stale"`
	Reason string `json:"reason,omitempty"`
}

func (s *source) locate(cache, root string) {
	place := s.URL
	if !s.remote() && !filepath.IsAbs(place) {
		place = filepath.Join(root, place)
	}
	identity := place + "\n" + s.publicKey + "\n" + s.Revision
	if s.Scope != "" {
		identity += "\n" + s.Scope
	}
	s.cache = filepath.Join(cache, fmt.Sprintf("%x.json", sha256.Sum256([]byte(identity))))
}

func (s source) remote() bool { return strings.Contains(s.URL, "://") }

func (s source) read(files fs.FS, name string) (c cached, err error) {
	text, err := fs.ReadFile(files, filepath.ToSlash(name))
	if err == nil {
		err = json.Unmarshal(text, &c)
	}
	if err == nil && c.Version != cacheVersion {
		err = fmt.Errorf("it has format version %d", c.Version)
	}
	if err != nil {
		return cached{}, err
	}
	return c, nil
}

// last reads past the worktree's watch, which is for what governs.
func (s source) last() cached {
	c, _ := s.read(os.DirFS(filepath.Dir(s.cache)), filepath.Base(s.cache)) // a damaged one is fetched again
	return c
}

func (s source) due() bool {
	age := time.Since(s.last().Reached)
	return age < 0 || age >= s.Refresh.Duration
}

func (s source) expiry(c cached) time.Time {
	return c.Reached.Add(s.MaxAge.Duration + s.Grace.Duration)
}

// open returns the cached bundle, verified again, and when to look at it next.
func (s source) open(ctx context.Context) (policies.Bundle, time.Time, error) {
	why := "it has not been pulled"
	if !s.remote() { // a file costs no wait
		why = cmp.Or(s.pull(ctx).Reason, why)
	}
	c, err := s.read(s.files, s.cache)
	if err != nil {
		return policies.Bundle{}, time.Time{}, fmt.Errorf("%s; a person can run: uah policy pull", why)
	}
	now := time.Now()
	if now.After(s.expiry(c)) || c.Reached.After(now.Add(24*time.Hour)) {
		return policies.Bundle{}, time.Time{}, fmt.Errorf("it was last reached at %s, which is past its max_age and grace; a person can run: uah policy pull",
			c.Reached.Format(time.RFC3339))
	}
	bundle, err := policies.Unpack(c.Bundle, s.name, s.publicKey)
	if err != nil {
		return policies.Bundle{}, time.Time{}, fmt.Errorf("its cached copy is damaged (%w); a person can run: uah policy pull", err)
	}
	// Waivers end at midnight.
	until := now.UTC().Truncate(24 * time.Hour).Add(24 * time.Hour)
	if s.expiry(c).Before(until) {
		until = s.expiry(c)
	}
	return bundle, until, nil
}

func (s source) pull(ctx context.Context) Pulled {
	status, err := s.update(ctx)
	c := s.last()
	result := Pulled{Source: s.name, Status: status, Revision: c.Revision}
	if c.Bundle != nil {
		result.Until, result.Stale = s.expiry(c), time.Since(c.Reached) > s.MaxAge.Duration
	}
	if err != nil {
		result.Reason = err.Error()
	}
	return result
}

func (s source) update(ctx context.Context) (status string, err error) {
	if err := os.MkdirAll(filepath.Dir(s.cache), 0o700); err != nil {
		return "unreachable", err
	}
	// Without the lock, a slow pull could put an older revision over a newer one.
	lock := flock.New(s.cache + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return "unreachable", err
	}
	defer lock.Close()
	c := s.last()
	if _, err := policies.Unpack(c.Bundle, s.name, s.publicKey); err != nil {
		c.Tag = ""
	}
	packed, tag, err := s.fetch(ctx, c.Tag)
	if status = "unchanged"; err != nil {
		return "unreachable", err
	}
	if packed == nil && !s.remote() && !s.due() {
		return status, nil // rewriting the cache would make every worktree read its rules again
	}
	if packed != nil {
		if c.Revision, err = s.accept(packed, c.Revision); err != nil {
			return "refused", err
		}
		if string(packed) != string(c.Bundle) {
			status = "updated"
		}
		c.Bundle, c.Tag = packed, tag
	}
	c.Version, c.Reached = cacheVersion, time.Now().UTC()
	text, err := json.Marshal(c)
	if err = errors.Join(err, maybe.WriteFile(s.cache, text, 0o600)); err != nil {
		return "unreachable", fmt.Errorf("keep the bundle: %w", err)
	}
	return status, nil
}

// accept also refuses a bundle that is signed but broken, which would block a whole fleet.
func (s source) accept(packed []byte, held string) (revision string, err error) {
	bundle, err := policies.Unpack(packed, s.name, s.publicKey)
	switch {
	case err != nil:
		return "", err
	case s.Revision != "" && bundle.Revision != s.Revision:
		return "", fmt.Errorf("it has revision %q, and the profile pins %q", bundle.Revision, s.Revision)
	case s.Scope != "" && bundle.Scope != s.Scope:
		return "", fmt.Errorf("its signature has the scope %q, and the profile demands %q", bundle.Scope, s.Scope)
	case sortable(bundle.Revision) < sortable(held):
		return "", fmt.Errorf("its revision %q is older than %q, which is in force", bundle.Revision, held)
	}
	if err = bundle.Layer.Check(); err == nil && bundle.Floor != nil {
		err = new(plan).addSignedFloor(s, bundle.Floor)
	}
	return bundle.Revision, err
}

// sortable pads each number, so that 1.10 comes after 1.9.
func sortable(revision string) string {
	return regexp.MustCompile(`[0-9]+`).ReplaceAllStringFunc(revision, func(number string) string { return fmt.Sprintf("%032s", number) })
}

// String words the result for a person.
func (p Pulled) String() string {
	switch {
	case p.Reason == "":
		return fmt.Sprintf("policy source %s: %s, at revision %s", p.Source, p.Status, p.Revision)
	case p.Until.IsZero():
		return fmt.Sprintf("policy source %s: %s: %s; there is no earlier bundle", p.Source, p.Status, p.Reason)
	case p.Stale:
		return fmt.Sprintf("policy source %s: %s: %s; revision %s is past its max_age, and blocks from %s", p.Source, p.Status, p.Reason, p.Revision, p.Until.Format(time.RFC3339))
	}
	return fmt.Sprintf("policy source %s: %s: %s; revision %s stays in force", p.Source, p.Status, p.Reason, p.Revision)
}
