package sign

import (
	"context"
	"crypto"
	"errors"
	"fmt"
	"strings"

	"github.com/sigstore/sigstore/pkg/signature"
	"github.com/sigstore/sigstore/pkg/signature/kms"
)

func isKMS(ref string) bool {
	return strings.Contains(ref, "://") && !strings.HasPrefix(ref, envScheme) && !isKeyText(ref)
}

// openKMS asks for the public key first, because that decides which hash the plugin must sign with.
func openKMS(ctx context.Context, uri string) (*Key, error) {
	key, err := openPlugin(ctx, uri, crypto.SHA256)
	if err != nil {
		return nil, err
	}
	algorithm, err := signature.GetDefaultAlgorithmDetails(key.Public.key)
	if err != nil {
		return nil, err
	}
	if hash := algorithm.GetHashType(); hash == crypto.SHA384 || hash == crypto.SHA512 {
		return openPlugin(ctx, uri, hash)
	}
	return key, nil
}

func openPlugin(ctx context.Context, uri string, hash crypto.Hash) (*Key, error) {
	signer, err := kms.Get(ctx, uri, hash)
	if _, missing := errors.AsType[*kms.ProviderNotFoundError](err); missing {
		scheme, _, _ := strings.Cut(uri, "://")
		return nil, fmt.Errorf("its plugin, sigstore-kms-%s, is not on PATH", scheme)
	} else if err != nil {
		return nil, err
	}
	return newKey(ctx, signer, true)
}
