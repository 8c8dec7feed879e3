package sign

import (
	"context"
	"fmt"
	"time"

	"github.com/sigstore/sigstore-go/pkg/root"
	sigstore "github.com/sigstore/sigstore-go/pkg/sign"
	"github.com/sigstore/sigstore-go/pkg/tuf"

	"github.com/universal-agent-harness/uah/plugins/sdk"
)

const (
	retries          = 2
	maxDocumentBytes = 1 << 20
	// logTimeout is long because a tiled log answers only once it has published a checkpoint.
	logTimeout = 90 * time.Second
)

// Services are the Sigstore servers that take part in signing. The zero value uses none.
type Services struct {
	fulcio     string
	logs       []root.Service
	timestamps []root.Service
	root       *Root
}

// Root is a Sigstore trusted root: the certificate authorities, logs and timestamp authorities to believe.
type Root struct{ material *root.TrustedRoot }

// ReadRoot reads a trusted_root.json.
func ReadRoot(file string) (*Root, error) {
	material, err := readDocument("trusted root", file, root.NewTrustedRootFromJSON)
	if err != nil {
		return nil, err
	}
	return &Root{material}, nil
}

// ReadServices picks servers from a Sigstore signing config. With a trusted root,
// which may be nil, certificates, log entries and timestamps are verified as soon as they are made.
func ReadServices(file string, trusted *Root) (Services, error) {
	config, err := readDocument("signing config", file, root.NewSigningConfigFromJSON)
	if err != nil {
		return Services{}, err
	}
	return selectServices(config, trusted)
}

// PublicServices fetches the servers and the trusted root of Sigstore's public instance.
func PublicServices(ctx context.Context) (Services, error) {
	client, err := tuf.New(tuf.DefaultOptions().WithContext(ctx).WithDisableLocalCache())
	var config *root.SigningConfig
	var material *root.TrustedRoot
	if err == nil {
		config, err = root.GetSigningConfig(client)
	}
	if err == nil {
		material, err = root.GetTrustedRoot(client)
	}
	if err != nil {
		return Services{}, fmt.Errorf("reach Sigstore's public instance: %w\nnext: name your own servers with --signing-config, or use --key", err)
	}
	return selectServices(config, &Root{material})
}

// AddTimestamps has each signature timestamped by the RFC 3161 authority at url.
func (s *Services) AddTimestamps(url string) {
	s.timestamps = append(s.timestamps, root.Service{URL: url})
}

func selectServices(config *root.SigningConfig, trusted *Root) (Services, error) {
	s, now := Services{root: trusted}, time.Now()
	var err error
	if listed := config.FulcioCertificateAuthorityURLs(); len(listed) > 0 {
		var fulcio root.Service
		fulcio, err = root.SelectService(listed, sigstore.FulcioAPIVersions, now)
		s.fulcio = fulcio.URL
	}
	if listed := config.RekorLogURLs(); err == nil && len(listed) > 0 {
		s.logs, err = root.SelectServices(listed, config.RekorLogURLsConfig(), sigstore.RekorAPIVersions, now)
	}
	if listed := config.TimestampAuthorityURLs(); err == nil && len(listed) > 0 {
		s.timestamps, err = root.SelectServices(listed, config.TimestampAuthorityURLsConfig(), sigstore.TimestampAuthorityAPIVersions, now)
	}
	if err != nil {
		return Services{}, fmt.Errorf("pick servers from the signing config: %w", err)
	}
	return s, nil
}

func (s Services) options(ctx context.Context) sigstore.BundleOptions {
	options := sigstore.BundleOptions{Context: ctx}
	for _, log := range s.logs {
		options.TransparencyLogs = append(options.TransparencyLogs, sigstore.NewRekor(&sigstore.RekorOptions{
			BaseURL: log.URL, Version: log.MajorAPIVersion, Timeout: logTimeout, Retries: retries, ClientV2: tiledLog(log.URL),
		}))
	}
	for _, authority := range s.timestamps {
		options.TimestampAuthorities = append(options.TimestampAuthorities,
			sigstore.NewTimestampAuthority(&sigstore.TimestampAuthorityOptions{URL: authority.URL, Retries: retries}))
	}
	return options
}

func readDocument[T any](what, file string, parse func([]byte) (*T, error)) (*T, error) {
	text, err := readAtMost(file, maxDocumentBytes)
	if err != nil {
		return nil, fmt.Errorf("read the %s %s: %w", what, file, err)
	}
	document, err := parse(sdk.Text(text))
	if err != nil {
		return nil, fmt.Errorf("read the %s %s: %w", what, file, err)
	}
	return document, nil
}
