package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/internal/advisories"
)

const (
	maxDownload = 4 << 30
	fetchTime   = 30 * time.Minute
	// receiptSuffix follows the name of the zip that a receipt is for.
	receiptSuffix = ".fetched"
)

// receipt says when and where a zip was fetched. It holds only while the zip has its digest.
type receipt struct {
	Mirror  string    `json:"mirror"`
	Fetched time.Time `json:"fetched"`
	SHA256  string    `json:"sha256"`
	ETag    string    `json:"etag,omitempty"`
}

// readReceipt returns the zero value, and so an unknown age, for a receipt that is missing or broken.
func readReceipt(zip string) (r receipt) {
	if info, err := os.Stat(zip + receiptSuffix); err != nil || !info.Mode().IsRegular() {
		return receipt{}
	}
	if data, err := os.ReadFile(zip + receiptSuffix); err != nil || json.Unmarshal(data, &r) != nil {
		return receipt{}
	}
	return r
}

// Download is one zip of a mirror, and its name in the folder that it is fetched to.
type Download struct {
	Address *url.URL
	Name    string
}

// Downloads lists the zips of a mirror: itself if it ends in .zip, and otherwise ECOSYSTEM/all.zip under it.
// No ecosystems means all that can be matched.
func Downloads(mirror string, ecosystems []string) ([]Download, error) {
	address, err := parseMirror(mirror)
	if err != nil {
		return nil, err
	}
	if strings.HasSuffix(address.Path, ".zip") {
		name := path.Base(address.Path)
		if kind := typeOf(path.Base(path.Dir(address.Path))); kind != "" && name == "all.zip" {
			name = advisories.Ecosystems[kind] + ".zip"
		}
		return []Download{{address, name}}, nil
	}
	known := slices.Sorted(maps.Values(advisories.Ecosystems))
	if len(ecosystems) == 0 {
		ecosystems = known
	}
	var downloads []Download
	for _, ecosystem := range ecosystems {
		name := advisories.Ecosystems[typeOf(ecosystem)]
		if name == "" {
			return nil, fmt.Errorf("there is no ecosystem %q: use %s", ecosystem, strings.Join(known, ", "))
		}
		downloads = append(downloads, Download{address.JoinPath(name, "all.zip"), name + ".zip"})
	}
	return downloads, nil
}

// Earlier lists the zips that were fetched to a folder before.
func Earlier(folder string) ([]Download, error) {
	entries, _ := os.ReadDir(folder) // A missing folder has had nothing fetched to it.
	var downloads []Download
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), receiptSuffix); ok {
			address, err := parseMirror(readReceipt(filepath.Join(folder, name)).Mirror)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", entry.Name(), err)
			}
			downloads = append(downloads, Download{address, name})
		}
	}
	return downloads, nil
}

func parseMirror(mirror string) (*url.URL, error) {
	address, err := url.Parse(mirror)
	if err != nil || address.Host == "" {
		return nil, errors.New("a mirror is an address that starts with https://")
	}
	return address, checkScheme(address)
}

// checkScheme refuses plain HTTP beyond this machine, because whoever is on the way could take records out.
func checkScheme(address *url.URL) error {
	if address.Scheme == "https" || address.Scheme == "http" && slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, address.Hostname()) {
		return nil
	}
	return fmt.Errorf("%s is not encrypted: a mirror on another machine needs https", shown(address))
}

// shown leaves out what may be a credential.
func shown(address *url.URL) string {
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}

// Fetch brings one zip up to date in a folder, and indexes it. The copy that was there stays unless the new one is sound.
func (d Download) Fetch(ctx context.Context, folder, indexes string) (source advisories.Source, changed bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return source, false, err
	}
	file := filepath.Join(folder, d.Name)
	had, _ := LoadPlace(ctx, file, d.Name, indexes) // A missing or broken copy is fetched whole.
	etag := ""
	if len(had) > 0 && had[0].Mirror == shown(d.Address) {
		etag = readReceipt(file).ETag
	}
	response, err := d.get(ctx, etag)
	if err != nil {
		return source, false, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		etag = response.Header.Get("ETag")
		if source, err = d.save(ctx, response.Body, file, indexes); err != nil {
			return source, false, err
		}
	} else {
		source = had[0].Source
	}
	source.Path, source.Mirror, source.Fetched = d.Name, shown(d.Address), time.Now().UTC().Truncate(time.Second)
	data, err := json.MarshalIndent(receipt{source.Mirror, source.Fetched, source.SHA256, etag}, "", "  ")
	if err == nil {
		err = os.WriteFile(file+receiptSuffix, append(data, '\n'), 0o644)
	}
	return source, len(had) == 0 || had[0].SHA256 != source.SHA256, err
}

// get returns a response with content or, if there is an etag, one that says the content is the same.
func (d Download) get(ctx context.Context, etag string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.Address.String(), nil)
	if err != nil {
		return nil, err
	}
	if etag != "" {
		request.Header.Set("If-None-Match", etag)
	}
	client := http.Client{CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if len(earlier) >= 10 {
			return errors.New("it redirects without end")
		}
		return checkScheme(next.URL)
	}}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("fetch %s: %w", shown(d.Address), failure.Err)
	}
	if err == nil && response.StatusCode != http.StatusOK && (response.StatusCode != http.StatusNotModified || etag == "") {
		return nil, errors.Join(fmt.Errorf("fetch %s: the mirror answered %s", shown(d.Address), response.Status), response.Body.Close())
	}
	return response, err
}

func (d Download) save(ctx context.Context, body io.Reader, file, indexes string) (advisories.Source, error) {
	// The dot hides it from a check that runs meanwhile.
	partial, err := os.CreateTemp(filepath.Dir(file), ".new-")
	if err != nil {
		return advisories.Source{}, err
	}
	defer os.Remove(partial.Name())
	size, err := io.Copy(partial, io.LimitReader(body, maxDownload+1))
	if size > maxDownload {
		err = fmt.Errorf("it is larger than %d GiB", maxDownload>>30)
	}
	if err = errors.Join(err, partial.Close(), os.Chmod(partial.Name(), 0o644)); err != nil {
		return advisories.Source{}, fmt.Errorf("fetch %s: %w", shown(d.Address), err)
	}
	fetched, err := LoadPlace(ctx, partial.Name(), shown(d.Address), indexes)
	if err != nil {
		return advisories.Source{}, err
	}
	if len(fetched) == 0 {
		return advisories.Source{}, fmt.Errorf("%s holds no OSV record", shown(d.Address))
	}
	if err := os.Rename(partial.Name(), file); err != nil {
		return advisories.Source{}, err
	}
	// The index follows its zip, so that the next check need not make it again.
	sets, err := survey(ctx, file, d.Name)
	if err != nil {
		return advisories.Source{}, err
	}
	return fetched[0].Source, sets[0].keep(fetched[0].File, indexes)
}
