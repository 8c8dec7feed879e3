package assets

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/resources"
)

// wiki is the official SDK's server on loopback, with a register that names it.
type wiki struct {
	*mcp.Server
	t       *testing.T
	sources Sources
	// before sees each request first, and reports whether it has answered.
	before func(http.ResponseWriter, *http.Request) bool
}

func newWiki(t *testing.T) *wiki {
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, t.TempDir())
	}
	w := &wiki{Server: mcp.NewServer(&mcp.Implementation{Name: "wiki"}, &mcp.ServerOptions{PageSize: 400}), t: t}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return w.Server }, nil)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if w.before == nil || !w.before(out, r) {
			handler.ServeHTTP(out, r)
		}
	}))
	t.Cleanup(server.Close)
	w.sources = Sources{repo: tree.Repo{Root: t.TempDir()}, dir: t.TempDir(), named: map[string]resources.Source{}}
	w.set(func(s *resources.Source) { *s = resources.Source{URL: server.URL, MaxAge: "1h", Timeout: "10m"} })
	return w
}

// set changes the register's entry, and agrees to it.
func (w *wiki) set(change func(*resources.Source)) {
	source := w.sources.named["wiki"]
	change(&source)
	w.sources.named["wiki"] = source
	state, err := w.sources.item("wiki").State()
	if err = errors.Join(err, state.Agree()); err != nil {
		w.t.Fatal(err)
	}
}

func (w *wiki) offer(uri, modified, text string) {
	resource := &mcp.Resource{URI: uri, Name: uri, Annotations: &mcp.Annotations{LastModified: modified}}
	w.AddResource(resource, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		if text == "" {
			return nil, mcp.ResourceNotFoundError(uri)
		}
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: uri, Text: text}}}, nil
	})
}

func (w *wiki) fetch() resources.Fetched { return w.sources.Fetch(w.t.Context(), "wiki") }

func (w *wiki) asset(uri string) Asset {
	c, err := w.sources.usable("wiki", time.Now())
	if err != nil {
		w.t.Fatal(err)
	}
	a, _, err := read(c.file(uri))
	if err != nil {
		w.t.Fatal(err)
	}
	return a
}

func TestAServerCannotMakeATextYounger(t *testing.T) {
	w, today := newWiki(t), time.Now().UTC().Format(time.RFC3339)
	w.offer("wiki://same", "2020-01-01T10:00:00Z", "Text")
	w.offer("wiki://edited", "2020-01-01T10:00:00Z", "Text")
	w.offer("wiki://undated", "", "Text")
	w.fetch()
	w.before = func(out http.ResponseWriter, _ *http.Request) bool {
		http.Error(out, "down", http.StatusServiceUnavailable)
		return true
	}
	w.fetch()
	w.before = nil
	w.offer("wiki://same", today, "Text")
	w.offer("wiki://edited", today, "Other text")
	w.fetch()
	for uri, want := range map[string]string{"wiki://same": "2020-01-01", "wiki://edited": today[:10], "wiki://undated": ""} {
		if got := w.asset(uri).Reviewed; got != want {
			t.Errorf("%s is dated %q, want %q", uri, got, want)
		}
	}
	for _, now := range []time.Time{time.Now().Add(time.Hour), time.Now().Add(-time.Hour)} {
		if _, err := w.sources.usable("wiki", now); err == nil {
			t.Errorf("the copy is used at %s", now)
		}
	}
}

func TestAFaultyResourceIsLeftOutAndNoSecretIsKept(t *testing.T) {
	w, token := newWiki(t), "ghp_"+"u8Jq2LmZx7Vb4Nc1Td9Rk5Hs3Wy6Pe0GaXfB"
	w.offer("wiki://good", "", "---\ndescription: Use "+token+"\ntags: ["+token+"]\n---\nLog in with "+token)
	w.offer("file:///srv/.env", "", "KEY=value")
	for uri, fault := range map[string][2]string{
		"wiki://future": {"2999-01-01T00:00:00Z", "Text"}, "wiki://garbled": {"yesterday", "Text"}, "wiki://gone": {},
		"wiki://large": {"", strings.Repeat("word ", maxAssetSize/4)}, "wiki://binary": {"", "Some text, then \x00, and some more text."},
	} {
		w.offer(uri, fault[0], fault[1])
	}
	if got := w.fetch(); got.Assets != 1 || len(got.Skipped) != 5 {
		t.Fatalf("got %+v", got)
	}
	files, _ := filepath.Glob(filepath.Join(w.sources.dir, "wiki", "*"))
	for _, file := range files {
		if text, err := os.ReadFile(file); err != nil || strings.Contains(string(text), token) {
			t.Errorf("%s: %v: %s", file, err, text)
		}
	}
	w.set(func(s *resources.Source) { s.Include = []string{"wiki://goo"} })
	if got := w.fetch(); got.Assets != 1 || len(got.Skipped) != 0 {
		t.Errorf("with include, got %+v", got)
	}
}

func TestAfterAFailedFetchNothingOfASourceIsUsed(t *testing.T) {
	answer := func(respond func(http.ResponseWriter, *http.Request)) func(*wiki) {
		return func(w *wiki) {
			w.before = func(out http.ResponseWriter, r *http.Request) bool { respond(out, r); return true }
		}
	}
	run := func(timeout, line string) func(*wiki) {
		return func(w *wiki) {
			if _, err := exec.LookPath("sh"); err != nil {
				w.t.Skip("there is no sh")
			}
			w.set(func(s *resources.Source) { s.URL, s.Command, s.Timeout = "", []string{"sh", "-c", line}, timeout })
		}
	}
	for name, test := range map[string]struct {
		spoil func(*wiki)
		cause string
	}{
		"down": {answer(func(out http.ResponseWriter, _ *http.Request) { http.Error(out, "down", http.StatusServiceUnavailable) }), "connect"},
		"redirecting": {answer(func(out http.ResponseWriter, r *http.Request) {
			http.Redirect(out, r, "/other", http.StatusTemporaryRedirect)
		}), "redirects"},
		"slow": {func(w *wiki) {
			w.set(func(s *resources.Source) { s.Timeout = "50ms" })
			w.before = func(http.ResponseWriter, *http.Request) bool { <-w.t.Context().Done(); return true }
		}, "timeout of 50ms"},
		"endless": {answer(func(out http.ResponseWriter, _ *http.Request) {
			out.Header().Set("Content-Type", "application/json")
			for blanks, err := []byte(strings.Repeat(" ", 1<<20)), error(nil); err == nil; {
				_, err = out.Write(blanks)
			}
		}), "limit of 64 MiB"},
		"too many": {func(w *wiki) {
			for i := range maxResources {
				w.offer(fmt.Sprint("wiki://", i), "", "Text")
			}
		}, "limit of 1000 resources"},
		"no token":               {func(w *wiki) { w.set(func(s *resources.Source) { s.Token = "env://UAH_SOURCE_UNSET" }) }, "UAH_SOURCE_UNSET"},
		"a silent command":       {run("50ms", "sleep 600"), "timeout of 50ms"},
		"a command that fails":   {run("10m", "echo no licence >&2"), "it said: no licence"},
		"a command that babbles": {run("10m", "echo Welcome; sleep 600"), "connect"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWiki(t)
			w.offer("wiki://page", "", "Text")
			if got := w.fetch(); got.Assets != 1 {
				t.Fatalf("got %+v", got)
			}
			test.spoil(w)
			if got := w.fetch(); !strings.Contains(got.Error, test.cause) {
				t.Errorf("got %+v", got)
			}
			if _, err := w.sources.usable("wiki", time.Now()); err == nil {
				t.Error("the earlier copy is still used")
			}
		})
	}
}

func TestATokenGoesToItsServer(t *testing.T) {
	w := newWiki(t)
	w.offer("wiki://page", "", "Text")
	t.Setenv("UAH_SOURCE_WIKI", "open-sesame\n")
	w.before = func(out http.ResponseWriter, r *http.Request) bool {
		refused := r.Header.Get("Authorization") != "Bearer open-sesame"
		if refused {
			http.Error(out, "who?", http.StatusUnauthorized)
		}
		return refused
	}
	without := w.fetch()
	w.set(func(s *resources.Source) { s.Token = "env://UAH_SOURCE_WIKI" })
	if with := w.fetch(); without.Error == "" || with.Assets != 1 {
		t.Errorf("got %+v without it, and %+v with it", without, with)
	}
}
