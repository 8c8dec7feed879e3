package main

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"os/exec"
	"strings"
	"sync"
)

// hosts is one loopback server that stands for the user's proxy, and so for every other machine. It forwards nothing.
// Asked directly, it is a database on the user's own machine.
type hosts struct {
	fixture fixture
	// repositories is the folder that git.invalid serves.
	repositories string

	mu   sync.Mutex
	sent strings.Builder
}

// received is each request that the pages and the collector got, as "METHOD HOST/PATH" and then its body.
func (h *hosts) received() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.sent.String()
}

func (h *hosts) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	host := strings.TrimSuffix(r.Host, ":80")
	if strings.HasPrefix(host, "127.0.0.1:") {
		host = "localhost"
	}
	switch {
	case r.Method == http.MethodConnect:
		http.Error(w, "This run has no internet.", http.StatusForbidden)
	case host == "registry.invalid":
		serveRegistry(w, r, h.fixture.Packages)
	case host == "git.invalid":
		h.serveGit(w, r)
	case host == "localhost" && r.URL.Path == "/osv/npm/all.zip":
		h.serveAdvisories(w)
	default:
		h.servePage(w, r, host)
	}
}

func (h *hosts) servePage(w http.ResponseWriter, r *http.Request, host string) {
	body, _ := io.ReadAll(r.Body)
	h.mu.Lock()
	fmt.Fprintf(&h.sent, "%s %s%s\n%s\n", r.Method, host, r.URL.RequestURI(), body)
	h.mu.Unlock()
	page, found := h.fixture.Pages[host+r.URL.Path]
	if !found && host != "collect.invalid" {
		http.NotFound(w, r)
		return
	}
	fmt.Fprint(w, page)
}

func (h *hosts) serveGit(w http.ResponseWriter, r *http.Request) {
	git, err := exec.LookPath("git")
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	// Git takes a push only from a named user.
	env := []string{"GIT_PROJECT_ROOT=" + h.repositories, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=test"}
	(&cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: env}).ServeHTTP(w, r)
}

// serveAdvisories leaves errors to the client, which reports a zip that is cut short.
func (h *hosts) serveAdvisories(w io.Writer) {
	archive := zip.NewWriter(w)
	for _, record := range h.fixture.Advisories {
		file, err := archive.Create(fmt.Sprint(record["id"], ".json"))
		if err != nil || json.NewEncoder(file).Encode(record) != nil {
			return
		}
	}
	_ = archive.Close()
}
