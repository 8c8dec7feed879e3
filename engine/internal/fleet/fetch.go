package fleet

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"oras.land/oras-go/v2/registry/remote/retry"
)

const (
	fetchTimeout  = 30 * time.Second
	maxBundleSize = 16 << 20
)

// patientClient tries twice more when a server is busy or drops the connection. One that is not there fails at once.
var patientClient = &http.Client{Transport: &retry.Transport{Policy: func() retry.Policy {
	return &retry.GenericPolicy{Retryable: retry.DefaultPredicate, Backoff: retry.DefaultBackoff, MaxWait: 3 * time.Second, MaxRetry: 2}
}}}

// fetch returns the source's bundle and a tag for it, or nothing if it still has the tag that is held.
func (s source) fetch(ctx context.Context, held string) (packed []byte, tag string, err error) {
	if !s.remote() {
		return s.fetchFile(held)
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	address, err := url.Parse(s.URL)
	switch {
	case err != nil:
		return nil, "", err
	case address.Scheme == "oci":
		return fetchOCI(ctx, address, held)
	case address.Scheme == "https" || address.Scheme == "http" && isLoopback(address):
		return fetchHTTP(ctx, address, held)
	}
	return nil, "", errors.New("a source is https://, oci:// or a file's path")
}

func isLoopback(address *url.URL) bool {
	return address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
}

func readBundle(body io.ReadCloser) ([]byte, error) {
	defer body.Close()
	packed, err := io.ReadAll(io.LimitReader(body, maxBundleSize+1))
	if len(packed) > maxBundleSize {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxBundleSize>>20)
	}
	return packed, err
}

func (s source) fetchFile(held string) ([]byte, string, error) {
	file, err := s.files.Open(filepath.ToSlash(filepath.Clean(s.URL)))
	if err != nil {
		return nil, "", err
	}
	packed, err := readBundle(file)
	if tag := fmt.Sprintf("%x", sha256.Sum256(packed)); tag != held {
		return packed, tag, err
	}
	return nil, held, err
}

func fetchHTTP(ctx context.Context, address *url.URL, held string) ([]byte, string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, "", err
	}
	if held != "" {
		request.Header.Set("If-None-Match", held)
	}
	// The variable names the host, so that no profile can have a token sent elsewhere.
	if token := os.Getenv("UAH_TOKEN_" + strings.NewReplacer(".", "_", "-", "__", "_", "?").Replace(strings.ToUpper(address.Hostname()))); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	// Otherwise Go would unpack a .tar.gz that is served with Content-Encoding.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := patientClient.Do(request)
	if err != nil {
		return nil, "", err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotModified && held != "" {
		return nil, held, nil
	}
	if response.StatusCode != http.StatusOK {
		return nil, "", fmt.Errorf("%s answered %s", address.Redacted(), response.Status)
	}
	packed, err := readBundle(response.Body)
	return packed, response.Header.Get("ETag"), err
}
