package approval

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// Approver is a key that the profile names, or that the user has enrolled.
type Approver struct {
	Name string `json:"name"`
	// Source is "profile" or "personal".
	Source string         `json:"source"`
	Key    sign.PublicKey `json:"key"`
	// Private is where a personal key's private half was when it was enrolled.
	Private string `json:"private,omitempty"`
}

// The sources of an approver.
const (
	fromProfile = "profile"
	fromUser    = "personal"
)

// placeSuffix ends the file, beside a personal key, that says where its private half is.
const placeSuffix = ".place"

// personalDir holds the keys that the user trusts to approve, each as NAME.pub.
func personalDir() (string, error) {
	dir, err := paths.UserConfig(paths.Approvers)
	if err != nil {
		return "", fmt.Errorf("find the personal approval keys: %w", err)
	}
	return dir, nil
}

// Approvers lists the profile's keys, and then the user's own.
func (a Approvals) Approvers(ctx context.Context) ([]Approver, error) {
	var approvers []Approver
	for _, name := range slices.Sorted(maps.Keys(a.Rules.Keys)) {
		key, err := sign.ParsePublicKey(a.Rules.Keys[name])
		if err != nil {
			return nil, fmt.Errorf("read approvals.keys.%s in the profile: %w", name, err)
		}
		approvers = append(approvers, Approver{Name: name, Source: fromProfile, Key: key})
	}
	dir, err := personalDir()
	if err != nil {
		return approvers, nil //nolint:nilerr // A user with no home has enrolled nothing.
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), sign.PublicSuffix)
		if !ok {
			continue
		}
		key, err := sign.ReadPublicKey(ctx, filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		place, _ := os.ReadFile(filepath.Join(dir, name+placeSuffix)) // a key in ssh-agent has none
		approvers = append(approvers, Approver{name, fromUser, key, strings.TrimSpace(string(place))})
	}
	return approvers, nil
}

// Find returns the approver who has a key. Its name is empty if nobody does.
func (a Approvals) Find(ctx context.Context, key sign.PublicKey) (Approver, error) {
	approvers, err := a.Approvers(ctx)
	if i := slices.IndexFunc(approvers, func(a Approver) bool { return a.Key.Equal(key) }); i >= 0 {
		return approvers[i], nil
	}
	return Approver{}, err
}

// Enrol makes a key one of the user's own. Whether it may approve is still decided each time.
func Enrol(approver Approver) error {
	dir, err := personalDir()
	if err != nil {
		return err
	}
	key := approver.Key
	name := strings.Trim(regexp.MustCompile(`[^\pL\pN@._-]+`).ReplaceAllString(approver.Name, "-"), ".-")
	prefix := filepath.Join(dir, name)
	for i := 2; ; i++ {
		text, err := os.ReadFile(prefix + sign.PublicSuffix)
		if known, _ := sign.ParsePublicKey(string(text)); err != nil || known.Equal(key) {
			break
		}
		prefix = filepath.Join(dir, fmt.Sprint(name, "-", i))
	}
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(prefix+placeSuffix, []byte(approver.Private+"\n"), 0o600),
		os.WriteFile(prefix+sign.PublicSuffix, []byte(strings.TrimSpace(key.String())+"\n"), 0o600)); err != nil {
		return fmt.Errorf("enrol the key: %w", err)
	}
	return nil
}

func isEvidenceKey(ctx context.Context, key sign.PublicKey) bool {
	prefix, err := sign.DefaultPrefix()
	if err != nil {
		return false
	}
	evidence, err := sign.ReadPublicKey(ctx, prefix+sign.PublicSuffix)
	return err == nil && evidence.Equal(key)
}
