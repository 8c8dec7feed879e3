package proxy

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http/httpproxy"
)

func start(t *testing.T, p *Proxy) *url.URL {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go p.Serve(t.Context(), listener)
	return &url.URL{Scheme: "http", Host: listener.Addr().String()}
}

func get(server *httptest.Server, via *url.URL, address string) string {
	transport := server.Client().Transport.(*http.Transport).Clone()
	transport.Proxy = http.ProxyURL(via)
	defer transport.CloseIdleConnections()
	response, err := (&http.Client{Transport: transport}).Get(address)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

var hello = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") })

func TestEachHostIsJudgedOnceAndOnlyAllowedOnesAreReached(t *testing.T) {
	for _, server := range []*httptest.Server{httptest.NewServer(hello), httptest.NewTLSServer(hello)} {
		defer server.Close()
		var judged atomic.Int32
		via := start(t, &Proxy{Judge: func(_ context.Context, host string) (string, error) {
			if judged.Add(1); host == "127.0.0.1" {
				return "", nil
			}
			return "not " + host, nil
		}})
		refused := strings.Replace(server.URL, "127.0.0.1", "LocalHost.", 1)
		for range 2 {
			if got := get(server, via, server.URL); got != "hello" {
				t.Errorf("%s: got %q", server.URL, got)
			}
			if got := get(server, via, refused); !strings.Contains(got, "uah: not localhost") {
				t.Errorf("%s: got %q", refused, got)
			}
		}
		if judged.Load() != 2 {
			t.Errorf("two hosts were judged %d times", judged.Load())
		}
	}
}

func TestAHostThatCannotBeJudgedIsRefused(t *testing.T) {
	server := httptest.NewServer(hello)
	defer server.Close()
	via := start(t, &Proxy{Judge: func(context.Context, string) (string, error) { return "", errors.New("no journal") }})
	if got := get(server, via, server.URL); !strings.Contains(got, "could not be judged: no journal") {
		t.Errorf("got %q", got)
	}
}

func TestARequestThatNamesNoPlainHostIsNeverJudged(t *testing.T) {
	via := start(t, &Proxy{Judge: func(_ context.Context, host string) (string, error) {
		t.Errorf("judged %q", host)
		return "no", nil
	}})
	for _, line := range []string{"GET / HTTP/1.1", "GET ftp://localhost/ HTTP/1.1", "CONNECT *.localhost:443 HTTP/1.1", "CONNECT :443 HTTP/1.1", "nonsense"} {
		conn, err := net.Dial("tcp", via.Host)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(conn, "%s\r\nHost: localhost\r\n\r\n", line)
		if status, _ := bufio.NewReader(conn).ReadString('\n'); !strings.HasPrefix(status, "HTTP/1.1 400") {
			t.Errorf("%s: got %q", line, status)
		}
		conn.Close()
	}
}

func TestTheUsersOwnProxyStaysInUse(t *testing.T) {
	server := httptest.NewTLSServer(hello)
	defer server.Close()
	// This one refuses everything, so the name is never looked up.
	upstream := start(t, &Proxy{Judge: func(_ context.Context, host string) (string, error) { return "upstream saw " + host, nil }})
	via := start(t, &Proxy{
		Judge:    func(context.Context, string) (string, error) { return "", nil },
		Upstream: httpproxy.Config{HTTPProxy: upstream.String(), HTTPSProxy: upstream.String()},
	})
	for _, address := range []string{"http://registry.invalid/", "https://registry.invalid/"} {
		if got := get(server, via, address); !strings.Contains(got, "upstream saw registry.invalid") {
			t.Errorf("%s: got %q", address, got)
		}
	}
}

func TestLinkLocalAddressesAreNotDialled(t *testing.T) {
	for address, refused := range map[string]bool{"169.254.0.1:80": true, "[::ffff:169.254.0.1]:80": true, "[fe80::1]:80": true, "192.0.2.1:80": false} {
		if err := checkAddress(address); (err != nil) != refused {
			t.Errorf("%s: got %v", address, err)
		}
	}
}
