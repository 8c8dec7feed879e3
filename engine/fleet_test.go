package engine

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/registry"

	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/policies"
)

// publisher returns a public key, and a function that signs a bundle which refuses one program.
func publisher(t *testing.T) (string, func(revision, program string) []byte) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("COSIGN_PASSWORD", "")
	prefix := filepath.Join(t.TempDir(), "org")
	if _, _, err := sign.Generate(prefix, nil); err != nil {
		t.Fatal(err)
	}
	key, err := sign.Open(t.Context(), prefix+".key", nil)
	if err != nil {
		t.Fatal(err)
	}
	signer := &policies.BundleSigner{PublicKey: key.Public.String(), Sign: func(m []byte) ([]byte, error) { return key.Sign(t.Context(), m) }}
	return key.Public.String(), func(revision, program string) []byte {
		rule := fmt.Sprintf("package uah.tool\ndeny contains \"no\" if %q in input.effects.programs", program)
		packed, err := policies.Bundle{Revision: revision, Layer: policies.Layer{Files: map[string]string{"a.rego": rule}}}.Pack(signer)
		if err != nil {
			t.Fatal(err)
		}
		return packed
	}
}

func refuses(t *testing.T, w *Worktree, command string) bool {
	record, err := w.Explain(t.Context(), Call{Tool: "shell", Kind: KindShell, Dir: w.Repo.Root, Command: command})
	if err != nil {
		t.Fatal(err)
	}
	return record.Decision.Outcome == policies.Deny
}

func pull(t *testing.T, w *Worktree) string {
	pulled, err := w.PullPolicies(t.Context(), "")
	if err != nil || len(pulled) != 1 {
		t.Fatal(pulled, err)
	}
	return pulled[0].Status + " " + pulled[0].Revision
}

func TestASystemFloorsSourceIsPulledWithETagsAndKeptFresh(t *testing.T) {
	key, publish := publisher(t)
	var served atomic.Value
	var bodies, requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		packed := served.Load().([]byte)
		tag := fmt.Sprintf(`"%x"`, sha256.Sum256(packed))
		if w.Header().Set("ETag", tag); r.Header.Get("Authorization") != "Bearer t" {
			w.WriteHeader(http.StatusUnauthorized)
		} else if r.Header.Get("If-None-Match") != tag {
			bodies.Add(1)
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(packed))
	}))
	defer server.Close()
	t.Setenv("UAH_TOKEN_127_0_0_1", "t")
	system := newWorktree(t, "profile.cue", fmt.Sprintf("policies: sources: org: {url: %q, key: %q, refresh: \"1ms\"}", server.URL, key))
	defer func(dir string) { rules.SystemDir = dir }(rules.SystemDir)
	rules.SystemDir = system.Repo.Root

	w := newWorktree(t)
	if _, err := w.Rules(); err == nil || !strings.Contains(err.Error(), "uah policy pull") || requests.Load() != 0 {
		t.Fatalf("before any pull: %v", err)
	}
	served.Store(publish("1.9", "ls"))
	if got := pull(t, w) + ", " + pull(t, w); got != "updated 1.9, unchanged 1.9" || bodies.Load() != 1 || !refuses(t, w, "ls") || requests.Load() != 2 {
		t.Fatalf("got %s in %d bodies", got, bodies.Load())
	}

	served.Store(publish("1.10", "pwd"))
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() { w.KeepPoliciesFresh(ctx); close(done) }()
	for !refuses(t, w, "pwd") {
		time.Sleep(10 * time.Millisecond)
	}
	stop()
	<-done

	writeFiles(t, w, ".uah/profile.cue", `policies: sources: org: grace: "9999h"`)
	if _, err := w.Rules(); err == nil || !strings.Contains(err.Error(), "below-floor") {
		t.Errorf("a longer grace: %v", err)
	}
}

func TestABundleIsPulledFromAnOCIRegistry(t *testing.T) {
	key, publish := publisher(t)
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	send := func(method, path string, body []byte) {
		request, _ := http.NewRequest(method, server.URL+"/v2/org/policies/"+path, bytes.NewReader(body))
		request.Header.Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
		response, err := http.DefaultClient.Do(request)
		if err != nil || response.StatusCode != http.StatusCreated {
			t.Fatal(response, err)
		}
		response.Body.Close()
	}
	push := func(packed []byte) {
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256(packed))
		send(http.MethodPost, "blobs/uploads/?digest="+digest, packed)
		send(http.MethodPut, "manifests/latest", fmt.Appendf(nil,
			`{"schemaVersion": 2, "layers": [{"mediaType": "application/vnd.oci.image.layer.v1.tar+gzip", "digest": %q, "size": %d}]}`, digest, len(packed)))
	}
	address := strings.Replace(server.URL, "http:", "oci:", 1) + "/org/policies:latest"
	w := newWorktree(t, ".uah/profile.cue", fmt.Sprintf("policies: sources: org: {url: %q, key: %q}", address, key))
	push(publish("2", "ls"))
	got := pull(t, w) + ", " + pull(t, w)
	push(publish("1", "pwd"))
	if got += ", " + pull(t, w); got != "updated 2, unchanged 2, refused 2" || !refuses(t, w, "ls") || refuses(t, w, "pwd") {
		t.Errorf("got %s", got)
	}
}
