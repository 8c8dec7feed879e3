package evidence

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/sign"
)

// AddTrust adds the keys that a trust file lists: those that sign evidence, and those that sign approvals.
func (o *Options) AddTrust(ctx context.Context, file string) error {
	listed, err := cue.LoadTrust(typedPaths{}, filepath.ToSlash(file))
	if err != nil {
		return err
	}
	for _, entry := range listed.Keys {
		key, err := trustedKey(ctx, entry, filepath.Dir(file))
		if err != nil {
			return fmt.Errorf("%s: the key of %s: %w", file, entry.Owner, err)
		}
		if entry.Signs == "approvals" {
			o.Approvers = append(o.Approvers, key)
		} else {
			o.Trust.Keys = append(o.Trust.Keys, key)
		}
	}
	return nil
}

func trustedKey(ctx context.Context, entry cue.TrustedKey, dir string) (key sign.TrustedKey, err error) {
	key.Owner = entry.Owner
	if entry.From != "" {
		if key.From, err = time.Parse(time.DateOnly, entry.From); err != nil {
			return key, err
		}
	}
	if entry.Until != "" {
		if key.Until, err = time.Parse(time.DateOnly, entry.Until); err != nil {
			return key, err
		}
		key.Until = key.Until.AddDate(0, 0, 1).Add(-time.Nanosecond) // the whole of the last day
	}
	if key.Key, err = sign.ParsePublicKey(entry.Key); err == nil || strings.Contains(entry.Key, "-----BEGIN") {
		return key, err
	}
	name := filepath.FromSlash(strings.ReplaceAll(entry.Key, `\`, "/"))
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	key.Key, err = sign.ReadPublicKey(ctx, name)
	return key, err
}

// typedPaths opens files by the names that a user types, so that errors repeat those.
type typedPaths struct{}

func (typedPaths) Open(name string) (fs.File, error) { return os.Open(name) }
