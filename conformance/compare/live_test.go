package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

func TestALiveRunNeedsConsentAndAProvider(t *testing.T) {
	t.Setenv("CODEX_URL", "")
	sessions := []*session{{client: harness.ClientNamed("codex")}}
	for answer, want := range map[string]string{"1": "throw away", consent: "needs CODEX_URL"} {
		if err := goLive(sessions, answer); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("LIVE=%s gave %v", answer, err)
		}
	}
}

func TestALiveModelGetsTheKeyThatTheClientNeverHad(t *testing.T) {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.URL.Path, " ", r.Header.Get("X-Api-Key"), r.Header.Get("Authorization"))
	}))
	defer provider.Close()
	for client, want := range map[string]string{"claude": "/v1/ask real", "codex": "/v1/ask Bearer real"} {
		for name, value := range map[string]string{"_URL": provider.URL + "/v1/", "_KEY": "real", "_MODEL": "m"} {
			t.Setenv(strings.ToUpper(client)+name, value)
		}
		live, err := loadLiveModel(client)
		if err != nil {
			t.Fatal(err)
		}
		c, answer := &conversation{model: live}, httptest.NewRecorder()
		c.ServeHTTP(answer, httptest.NewRequest(http.MethodPost, "/v1/ask", strings.NewReader("hello")))
		if answer.Body.String() != want || c.heard() != "hello" {
			t.Errorf("%s: the provider got %q, and the judge %q", client, answer.Body, c.heard())
		}
	}
}
