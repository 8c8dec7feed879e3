package notify

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/agreements"
	"github.com/universal-agent-harness/uah/internal/encoded"
	"github.com/universal-agent-harness/uah/internal/paths"
)

const (
	maxSecretFile = 8 << 10
	// Standard Webhooks bounds a signing key's bytes.
	minKey, maxKey = 24, 64
)

// kept reads a secret from where a setting says that it is. No error in this file quotes a secret.
func kept(place string) (string, error) {
	if name, isVariable := strings.CutPrefix(place, "env://"); isVariable {
		if value := strings.TrimSpace(os.Getenv(name)); value != "" {
			return value, nil
		}
		return "", fmt.Errorf("%s is not set\nnext: set it where the agent is started, or keep the secret in a file", name)
	}
	path, err := agreements.SecretFile(place)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", fmt.Errorf("there is no file %s", paths.ShortenHome(path))
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxSecretFile+1))
	if len(text) > maxSecretFile {
		return "", fmt.Errorf("%s is larger than the limit of %d KiB", paths.ShortenHome(path), maxSecretFile>>10)
	}
	return strings.TrimSpace(string(encoded.Decode(text))), err
}

// address returns a webhook's URL.
func (d Destination) address() (string, error) {
	text, err := kept(d.URL)
	if err != nil {
		return "", err
	}
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme != "https" && address.Scheme != "http" {
		return "", fmt.Errorf("%s does not hold one URL that starts with https://", d.URL)
	}
	if host := address.Hostname(); address.Scheme == "http" && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return "", fmt.Errorf("%s holds an http:// URL of another machine, which would travel unencrypted: use https://", d.URL)
	}
	return text, nil
}

// signingKeys returns a plain webhook's keys. It has two while one replaces the other.
func (d Destination) signingKeys() (keys [][]byte, err error) {
	text, err := kept(d.Secret)
	if err != nil {
		return nil, err
	}
	for secret := range strings.FieldsSeq(text) {
		key, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimPrefix(secret, "whsec_"), "="))
		if err != nil || len(key) < minKey || len(key) > maxKey {
			return nil, fmt.Errorf("%s does not hold whsec_ and %d to %d bytes in base64\nnext: echo whsec_$(openssl rand -base64 32)", d.Secret, minKey, maxKey)
		}
		keys = append(keys, key)
	}
	if keys == nil {
		return nil, errors.New(d.Secret + " is empty")
	}
	return keys, nil
}

// secretsOf lists the values that no message may hold, even if an agent has typed one.
func secretsOf(all []Destination) (values []string) {
	for _, d := range all {
		for _, place := range []string{d.URL, d.Secret} {
			if place != "" && d.agreed() == nil {
				text, _ := kept(place) // delivering reports it
				values = append(values, strings.Fields(text)...)
			}
		}
	}
	return values
}
