// Package proxy is a confined command's only way to other machines, once the profile lists hosts.
// It sees each host's name and never what is sent, since it does not open TLS.
package proxy

import (
	"bufio"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/universal-agent-harness/uah/internal/patterns"
)

const (
	// patience bounds the wait for a request's head, and for a host to answer.
	patience = 30 * time.Second
	maxHead  = 1 << 20
)

// A Judge returns why a host may not be reached, or "" if it may. An error refuses too.
type Judge func(ctx context.Context, host string) (refusal string, err error)

// Proxy serves one launch.
type Proxy struct {
	Judge Judge
	// Upstream is the user's own proxy, which stays in use.
	Upstream httpproxy.Config

	mu sync.Mutex
	// refusals holds the answer for each host, so that it is judged and journalled once.
	refusals map[string]string
}

// Serve answers until ctx ends.
func (p *Proxy) Serve(ctx context.Context, listener net.Listener) {
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer client.Close()
			defer context.AfterFunc(ctx, func() { client.Close() })()
			p.answer(ctx, client)
		}()
	}
}

// answer takes one request for each connection, so that a second cannot name another host.
func (p *Proxy) answer(ctx context.Context, client net.Conn) {
	_ = client.SetReadDeadline(time.Now().Add(patience))
	head := &io.LimitedReader{R: client, N: maxHead}
	from := bufio.NewReader(head)
	request, err := http.ReadRequest(from)
	if err != nil {
		reply(client, http.StatusBadRequest, "this is an HTTP proxy")
		return
	}
	head.N = 1<<63 - 1
	_ = client.SetReadDeadline(time.Time{})
	target, err := targetOf(request)
	if err != nil {
		reply(client, http.StatusBadRequest, err.Error())
		return
	}
	if refusal := p.refusal(ctx, target.Hostname()); refusal != "" {
		reply(client, http.StatusForbidden, refusal)
		return
	}
	if request.Method == http.MethodConnect {
		p.tunnel(ctx, client, from, target)
	} else {
		p.forward(ctx, client, request, target)
	}
}

var hostName = patterns.Lazy(`^[a-z0-9_]([a-z0-9._-]{0,251}[a-z0-9_])?$`)

// targetOf returns the host in the one spelling in which it is both judged and dialled.
func targetOf(request *http.Request) (*url.URL, error) {
	scheme, port := "https", request.URL.Port()
	if request.Method != http.MethodConnect {
		if scheme = request.URL.Scheme; scheme != "http" && scheme != "https" {
			return nil, errors.New("the request names no http or https URL")
		}
	}
	if port == "" {
		port = map[string]string{"http": "80", "https": "443"}[scheme]
	}
	host := strings.TrimSuffix(strings.ToLower(request.URL.Hostname()), ".")
	if address, err := netip.ParseAddr(host); err == nil && address.Zone() == "" {
		host = address.Unmap().String()
	} else if !hostName().MatchString(host) {
		return nil, errors.New("the request names no host")
	}
	return &url.URL{Scheme: scheme, Host: net.JoinHostPort(host, port)}, nil
}

func (p *Proxy) refusal(ctx context.Context, host string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if refusal, known := p.refusals[host]; known {
		return refusal
	}
	refusal, err := p.Judge(ctx, host)
	if err != nil {
		return host + " could not be judged: " + err.Error()
	}
	if p.refusals == nil {
		p.refusals = map[string]string{}
	}
	p.refusals[host] = refusal
	return refusal
}

// reply puts the reason in the status line too, which is all that some programs print.
func reply(client net.Conn, status int, reason string) {
	reason = "uah: " + strings.Join(strings.Fields(reason), " ")
	fmt.Fprintf(client, "HTTP/1.1 %d %s\r\nContent-Type: text/plain\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%s\n", status, reason, len(reason)+1, reason)
}

func (p *Proxy) forward(ctx context.Context, client net.Conn, request *http.Request, target *url.URL) {
	transport := &http.Transport{
		Proxy:       func(r *http.Request) (*url.URL, error) { return p.Upstream.ProxyFunc()(r.URL) },
		DialContext: dial, DisableKeepAlives: true, DisableCompression: true,
	}
	request.RequestURI, request.URL.Host = "", target.Host
	request.Header.Del("Proxy-Connection")
	request.Header.Del("Proxy-Authorization")
	response, err := transport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		reply(client, http.StatusBadGateway, err.Error())
		return
	}
	defer response.Body.Close()
	response.Close = true
	_ = response.Write(client) // the client may have left
}

func (p *Proxy) tunnel(ctx context.Context, client net.Conn, from io.Reader, target *url.URL) {
	server, fromServer, err := p.connect(ctx, target)
	if err != nil {
		reply(client, http.StatusBadGateway, err.Error())
		return
	}
	defer server.Close()
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(server, from) // either side may end the tunnel
		_ = server.(*net.TCPConn).CloseWrite()
	}()
	_, _ = io.Copy(client, fromServer)
}

// connect reaches a host, through the user's own proxy if there is one.
func (p *Proxy) connect(ctx context.Context, target *url.URL) (net.Conn, io.Reader, error) {
	upstream, err := p.Upstream.ProxyFunc()(target)
	if err != nil {
		return nil, nil, err
	}
	if upstream == nil {
		server, err := dial(ctx, "tcp", target.Host)
		return server, server, err
	}
	if upstream.Scheme != "http" {
		return nil, nil, fmt.Errorf("HTTPS_PROXY names a %s proxy, and only an http one can be chained", upstream.Scheme)
	}
	address := upstream.Host
	if upstream.Port() == "" {
		address = net.JoinHostPort(upstream.Hostname(), "80")
	}
	server, err := dial(ctx, "tcp", address)
	if err != nil {
		return nil, nil, err
	}
	fromServer, err := askUpstream(server, upstream.User, target.Host)
	if err != nil {
		return nil, nil, errors.Join(err, server.Close())
	}
	return server, fromServer, nil
}

func askUpstream(server net.Conn, user *url.Userinfo, host string) (io.Reader, error) {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: host}, Host: host, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	_ = server.SetDeadline(time.Now().Add(patience))
	defer server.SetDeadline(time.Time{}) //nolint:errcheck // a broken connection fails at its next use
	if err := request.Write(server); err != nil {
		return nil, err
	}
	fromServer := bufio.NewReader(server)
	response, err := http.ReadResponse(fromServer, request) //nolint:bodyclose // the body is the tunnel
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the upstream proxy answered %s", response.Status)
	}
	return fromServer, err
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: patience, Control: func(_, resolved string, _ syscall.RawConn) error { return checkAddress(resolved) }}
	return dialer.DialContext(ctx, network, address)
}

// checkAddress keeps a listed name from leading to a cloud's metadata service, which hands out credentials.
func checkAddress(resolved string) error {
	address, err := netip.ParseAddrPort(resolved)
	if err == nil && address.Addr().Unmap().IsLinkLocalUnicast() {
		return fmt.Errorf("%s is a link-local address", address.Addr())
	}
	return err
}
