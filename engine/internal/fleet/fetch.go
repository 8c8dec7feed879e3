package fleet

import (
	"context"
	"crypto/sha256"
	"encoding/json"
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

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
)

const (
	fetchTimeout  = 30 * time.Second
	maxBundleSize = 16 << 20
)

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
	response, err := http.DefaultClient.Do(request)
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

// fetchOCI reads an artefact as OPA does: its first gzipped layer is the bundle.
func fetchOCI(ctx context.Context, address *url.URL, held string) ([]byte, string, error) {
	repository, err := remote.NewRepository(address.Host + address.Path)
	if err != nil {
		return nil, "", err
	}
	client := &auth.Client{Cache: auth.NewCache()}
	if logins, err := credentials.NewStoreFromDocker(credentials.StoreOptions{}); err == nil {
		client.Credential = credentials.Credential(logins)
	}
	repository.Client, repository.PlainHTTP = client, isLoopback(address)
	descriptor, body, err := repository.FetchReference(ctx, repository.Reference.ReferenceOrDefault())
	if err != nil {
		return nil, "", err
	}
	text, err := readBundle(body)
	if descriptor.Digest.String() == held || err != nil {
		return nil, held, err
	}
	var manifest ocispec.Manifest
	if err := json.Unmarshal(text, &manifest); err != nil {
		return nil, "", fmt.Errorf("read the artefact's manifest: %w", err)
	}
	for _, layer := range manifest.Layers {
		if strings.HasSuffix(layer.MediaType, "gzip") || len(manifest.Layers) == 1 {
			if body, err = repository.Blobs().Fetch(ctx, layer); err != nil {
				return nil, "", err
			}
			packed, err := readBundle(body)
			return packed, descriptor.Digest.String(), err
		}
	}
	return nil, "", errors.New("the artefact has no .tar.gz layer")
}
