package telemetry

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ErrNoCollector says that nothing names one. There is no default, so that uah never uses the network unasked.
var ErrNoCollector = errors.New("no collector is named\nnext: set OTEL_EXPORTER_OTLP_ENDPOINT, or give --endpoint")

// collector is where one signal goes, and how.
type collector struct {
	signal
	url      *url.URL
	protocol string
	headers  map[string]string
	gzip     bool
	timeout  time.Duration
	tls      *tls.Config
	// unagreed is true of a repository's endpoint that the user has not agreed to. It is told nothing of the machine.
	unagreed bool
}

// Endpoints are the base URLs beside those in the environment.
type Endpoints struct {
	// Flag comes before the environment's. Profile comes after, and being the repository's word, gets no credentials.
	Flag, Profile string
	// unagreed is set if the profile's needs an agreement that it lacks.
	unagreed error
}

// setting reads a standard variable, where a signal's own comes before the general one.
func (s signal) setting(name string) string {
	return strings.TrimSpace(cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_"+strings.ToUpper(s.name)+"_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name)))
}

// collector returns nil for a signal that is switched off, or has nowhere to go.
func (s signal) collector(given Endpoints) (c *collector, err error) {
	named := cmp.Or(given.Flag, s.setting("ENDPOINT"))
	off := strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || os.Getenv("OTEL_"+strings.ToUpper(s.name)+"_EXPORTER") == "none"
	if off || named+given.Profile == "" {
		return nil, nil
	}
	c = &collector{signal: s, protocol: cmp.Or(s.setting("PROTOCOL"), "http/protobuf"), gzip: s.setting("COMPRESSION") == "gzip", tls: &tls.Config{}}
	c.unagreed = named == "" && given.unagreed != nil
	if !slices.Contains([]string{"http/protobuf", "http/json", "grpc"}, c.protocol) {
		return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL is %q, and not http/protobuf, http/json or grpc", c.protocol)
	}
	milliseconds, err := strconv.Atoi(cmp.Or(s.setting("TIMEOUT"), "10000"))
	if c.timeout = time.Duration(milliseconds) * time.Millisecond; err != nil || milliseconds <= 0 {
		return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_TIMEOUT is %q, and not a number of milliseconds", s.setting("TIMEOUT"))
	}
	whole := given.Flag == "" && os.Getenv("OTEL_EXPORTER_OTLP_"+strings.ToUpper(s.name)+"_ENDPOINT") != ""
	if err = errors.Join(c.locate(cmp.Or(named, given.Profile), whole), c.trust()); err == nil && named != "" {
		err = c.identify()
	}
	return c, err
}

// locate adds the signal's path to an address, unless that is whole.
func (c *collector) locate(address string, whole bool) (err error) {
	if c.protocol == "grpc" && !strings.Contains(address, "://") {
		scheme := "https://"
		if strings.EqualFold(c.setting("INSECURE"), "true") {
			scheme = "http://"
		}
		address = scheme + address
	}
	if c.url, err = url.Parse(address); err != nil || c.url.Host == "" || c.url.Scheme != "http" && c.url.Scheme != "https" {
		return errors.New("the collector's endpoint is not a URL such as http://localhost:4318")
	}
	if !whole && c.protocol != "grpc" {
		c.url = c.url.JoinPath("v1", c.name)
	}
	return nil
}

func (c *collector) trust() error {
	file := c.setting("CERTIFICATE")
	if file == "" {
		return nil
	}
	roots, err := os.ReadFile(file)
	if c.tls.RootCAs = x509.NewCertPool(); err == nil && !c.tls.RootCAs.AppendCertsFromPEM(roots) {
		err = fmt.Errorf("%s holds no certificate", file)
	}
	return err
}

func (c *collector) identify() (err error) {
	if c.headers, err = pairs(c.setting("HEADERS")); err != nil {
		return fmt.Errorf("OTEL_EXPORTER_OTLP_HEADERS: %w", err)
	}
	if file := c.setting("CLIENT_CERTIFICATE"); file != "" {
		own, err := tls.LoadX509KeyPair(file, c.setting("CLIENT_KEY"))
		c.tls.Certificates = []tls.Certificate{own}
		return err
	}
	return nil
}

// pairs reads "key=value,key=value". Its error does not quote the text, which may hold a token.
func pairs(text string) (map[string]string, error) {
	all := map[string]string{}
	for i, pair := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' }) {
		key, escaped, ok := strings.Cut(pair, "=")
		value, err := url.PathUnescape(strings.TrimSpace(escaped))
		if key = strings.TrimSpace(key); !ok || err != nil || key == "" {
			return nil, fmt.Errorf("item %d is not key=value", i+1)
		}
		all[key] = value
	}
	return all, nil
}

// String names the collector in messages and in the journal's cursors, without any password or query.
func (c *collector) String() string {
	return fmt.Sprintf("%s://%s/%s (%s)", c.url.Scheme, c.url.Host, strings.TrimPrefix(c.url.Path, "/"), c.name)
}
