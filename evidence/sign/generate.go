package sign

import (
	"bytes"
	"context"
	"crypto/elliptic"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/sigstore/sigstore/pkg/cryptoutils"

	"github.com/universal-agent-harness/uah/internal/paths"
)

// The endings of a key pair's files.
const (
	PrivateSuffix = ".key"
	PublicSuffix  = ".pub"
)

// Generate writes a new ECDSA P-256 key pair to prefix.key and prefix.pub, neither
// of which may exist. The password comes from [PasswordVariable], or else from the
// prompt; with neither it is empty, and protected is false.
func Generate(prefix string, prompt Prompt) (public PublicKey, protected bool, err error) {
	for _, file := range []string{prefix + PrivateSuffix, prefix + PublicSuffix} {
		if _, err := os.Lstat(file); err == nil {
			return public, false, fmt.Errorf("%s exists, and a key is never overwritten\nnext: choose another prefix, or move that file away", file)
		}
	}
	password, err := newPassword(prompt)
	if err != nil {
		return public, false, err
	}
	public, err = generate(prefix, password)
	return public, len(password) > 0, err
}

func newPassword(prompt Prompt) ([]byte, error) {
	if given, set := os.LookupEnv(PasswordVariable); set || prompt == nil {
		return []byte(given), nil
	}
	first, err := prompt("Password for the new key: ")
	if err != nil {
		return nil, err
	}
	again, err := prompt("The same again: ")
	if err == nil && !bytes.Equal(first, again) {
		err = errors.New("the passwords differ, so no key was made")
	}
	return first, err
}

func generate(prefix string, password []byte) (PublicKey, error) {
	// A nil password would give a file that cosign does not read.
	private, public, err := cryptoutils.GeneratePEMEncodedECDSAKeyPair(elliptic.P256(),
		cryptoutils.StaticPasswordFunc(append([]byte{}, password...)))
	if err == nil {
		err = os.MkdirAll(filepath.Dir(prefix), 0o700)
	}
	if err == nil {
		err = createFile(prefix+PrivateSuffix, private, 0o600)
	}
	if err == nil {
		if err = createFile(prefix+PublicSuffix, public, 0o644); err != nil {
			_ = os.Remove(prefix + PrivateSuffix) // it has signed nothing
		}
	}
	if err != nil {
		return PublicKey{}, fmt.Errorf("write a new key: %w", err)
	}
	return parsePublicKey(public)
}

func createFile(name string, content []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		_ = os.Remove(name) // half a key is of no use
	}
	return err
}

// DefaultPrefix is where the user's own evidence key lies, whether or not it has been made.
func DefaultPrefix() (string, error) {
	prefix, err := paths.UserConfig(paths.EvidenceKey)
	if err != nil {
		return "", fmt.Errorf("find the default evidence key: %w", err)
	}
	return prefix, nil
}

// OpenDefault returns the user's own evidence key, which it makes, with no password, on first use.
func OpenDefault(ctx context.Context, prompt Prompt) (key *Key, made bool, err error) {
	prefix, err := DefaultPrefix()
	if err != nil {
		return nil, false, err
	}
	// The public half is written last, so with it there the pair is whole.
	if _, err := os.Stat(prefix + PublicSuffix); err != nil {
		if made, err = makeDefault(prefix); err != nil {
			return nil, false, fmt.Errorf("make the default evidence key: %w", err)
		}
	}
	key, err = Open(ctx, prefix+PrivateSuffix, prompt)
	return key, made, err
}

func makeDefault(prefix string) (bool, error) {
	if err := os.MkdirAll(filepath.Dir(prefix), 0o700); err != nil {
		return false, err
	}
	lock := flock.New(prefix + ".lock")
	if err := lock.Lock(); err != nil {
		return false, err
	}
	defer lock.Close()
	if _, err := os.Stat(prefix + PrivateSuffix); err == nil {
		return false, nil
	}
	_, err := generate(prefix, nil)
	return err == nil, err
}
