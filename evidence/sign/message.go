package sign

import (
	"context"
	"os"
	"time"

	"github.com/universal-agent-harness/uah/internal/own"
)

// VerifyMessage checks a signature that [Key.Sign] made at that time, with the key that has the fingerprint.
// A key that is not trusted, or was not then, is no error. A trusted key's signature that does not match is.
func (t Trust) VerifyMessage(fingerprint string, at time.Time, message, signed []byte) (owner string, trusted bool, err error) {
	for _, key := range t.Keys {
		if key.Key.der == nil || key.Key.Fingerprint() != fingerprint {
			continue
		}
		if err := key.Key.Verify(message, signed); err != nil {
			return key.Owner, false, err
		}
		if owner = key.Owner; key.Covers(at) {
			return owner, true, nil
		}
	}
	return owner, false, nil
}

// OwnTrust trusts the user's own evidence key, or nobody if that has not been made.
func OwnTrust(ctx context.Context, _ own.Key) (Trust, error) {
	prefix, err := DefaultPrefix()
	if _, missing := os.Stat(prefix + PublicSuffix); err != nil || missing != nil {
		return Trust{}, nil //nolint:nilerr // a user with no home folder has no key
	}
	key, err := ReadPublicKey(ctx, prefix+PublicSuffix)
	if err != nil {
		return Trust{}, err
	}
	return Trust{Keys: []TrustedKey{{Key: key}}}, nil
}
