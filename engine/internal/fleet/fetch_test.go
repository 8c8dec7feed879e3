package fleet

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync/atomic"
	"testing"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"

	"github.com/universal-agent-harness/uah/cue"
)

// registry serves what it is given by digest. The tag names whatever was stored last.
type registry map[string]stored

type stored struct {
	ocispec.Descriptor
	body []byte
}

func (r registry) store(mediaType string, body []byte) ocispec.Descriptor {
	descriptor := content.NewDescriptorFromBytes(mediaType, body)
	r[descriptor.Digest.String()] = stored{descriptor, body}
	r["latest"] = stored{descriptor, body}
	return descriptor
}

func (r registry) manifest(layers ...ocispec.Descriptor) ocispec.Descriptor {
	body, _ := json.Marshal(ocispec.Manifest{Layers: layers})
	return r.store(ocispec.MediaTypeImageManifest, body)
}

func (r registry) index(mediaType string, manifests ...ocispec.Descriptor) ocispec.Descriptor {
	body, _ := json.Marshal(ocispec.Index{Manifests: manifests})
	return r.store(mediaType, body)
}

func (r registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	found, ok := r[path.Base(request.URL.Path)]
	if !ok {
		http.NotFound(w, request)
		return
	}
	w.Header().Set("Content-Type", found.MediaType)
	w.Header().Set("Docker-Content-Digest", found.Digest.String())
	_, _ = w.Write(found.body)
}

func TestTheBundleIsFoundWhereverAnArtefactKeepsIt(t *testing.T) {
	const index, dockerList = ocispec.MediaTypeImageIndex, "application/vnd.docker.distribution.manifest.list.v2+json"
	for name, arrange := range map[string]func(r registry, bundle, other ocispec.Descriptor){
		"an index": func(r registry, bundle, _ ocispec.Descriptor) { r.index(index, r.manifest(bundle)) },
		"nested, as list": func(r registry, bundle, _ ocispec.Descriptor) {
			r.index(index, r.index(dockerList, r.manifest(bundle)))
		},
		"after a manifest with no bundle": func(r registry, bundle, other ocispec.Descriptor) {
			r.index(index, r.manifest(other), r.manifest(bundle))
		},
		"after a missing manifest": func(r registry, bundle, other ocispec.Descriptor) {
			r.index(index, registry{}.manifest(other), r.manifest(bundle))
		},
		"after provenance": func(r registry, bundle, _ ocispec.Descriptor) {
			provenance := r.manifest(r.store(ocispec.MediaTypeImageLayerGzip, []byte("provenance")))
			provenance.Platform = &ocispec.Platform{OS: "unknown", Architecture: "unknown"}
			r.index(index, provenance, r.manifest(bundle))
		},
		"after another compressed layer": func(r registry, bundle, _ ocispec.Descriptor) {
			r.manifest(r.store("application/gzip", []byte("docs")), bundle)
		},
		"alone, under another type": func(r registry, _, _ ocispec.Descriptor) {
			r.index(index, r.manifest(r.store(ocispec.MediaTypeImageLayer, []byte("bundle"))))
		},
	} {
		r := registry{}
		arrange(r, r.store(ocispec.MediaTypeImageLayerGzip, []byte("bundle")), r.store("text/plain", []byte("notes")))
		server := httptest.NewServer(r)
		s := source{Source: cue.Source{URL: strings.Replace(server.URL, "http:", "oci:", 1) + "/policies"}}
		packed, tag, err := s.fetch(t.Context(), "")
		if string(packed) != "bundle" || err != nil {
			t.Errorf("%s: got %q, %v", name, packed, err)
		}
		if packed, _, err := s.fetch(t.Context(), tag); packed != nil || err != nil {
			t.Errorf("%s, unchanged: got %q, %v", name, packed, err)
		}
		server.Close()
	}
}

func TestOnlyABusyServerIsAskedAgain(t *testing.T) {
	for status, want := range map[int]int32{http.StatusServiceUnavailable: 2, http.StatusForbidden: 1} {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if requests.Add(1) == 1 {
				w.WriteHeader(status)
			}
		}))
		_, _, err := source{Source: cue.Source{URL: server.URL}}.fetch(t.Context(), "")
		if requests.Load() != want || (err == nil) != (want == 2) {
			t.Errorf("%d: %d requests, %v", status, requests.Load(), err)
		}
		server.Close()
	}
}
