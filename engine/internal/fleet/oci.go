package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
)

// maxManifests bounds the search through an index, which may hold further indexes.
const maxManifests = 32

// manifestOrIndex has the fields of both, since a tag may name either.
type manifestOrIndex struct {
	Layers    []ocispec.Descriptor `json:"layers"`
	Manifests []ocispec.Descriptor `json:"manifests"`
}

// fetchOCI reads an artefact as OPA does: the bundle is the first .tar.gz layer, of the first manifest that has one.
func fetchOCI(ctx context.Context, address *url.URL, held string) ([]byte, string, error) {
	repository, err := remote.NewRepository(address.Host + address.Path)
	if err != nil {
		return nil, "", err
	}
	client := &auth.Client{Client: patientClient, Cache: auth.NewCache()}
	if logins, err := credentials.NewStoreFromDocker(credentials.StoreOptions{}); err == nil {
		client.Credential = credentials.Credential(logins)
	}
	repository.Client, repository.PlainHTTP = client, isLoopback(address)
	descriptor, body, err := repository.FetchReference(ctx, repository.Reference.ReferenceOrDefault())
	if err != nil {
		return nil, "", err
	}
	text, err := readBundle(body)
	if descriptor.Digest.String() == held || err != nil {
		return nil, held, err
	}
	layer, err := findLayer(ctx, repository, text)
	if err != nil {
		return nil, "", err
	}
	if body, err = repository.Blobs().Fetch(ctx, layer); err != nil {
		return nil, "", err
	}
	packed, err := readBundle(body)
	return packed, descriptor.Digest.String(), err
}

// findLayer starts from the text that the tag names, and goes through indexes in their order.
func findLayer(ctx context.Context, repository *remote.Repository, text []byte) (ocispec.Descriptor, error) {
	var waiting []ocispec.Descriptor
	var faults []error
	// A lone layer of another type, as "oras push" makes, serves only if nothing is typed as a .tar.gz.
	var lone []ocispec.Descriptor
	for range maxManifests {
		var found manifestOrIndex
		if text != nil {
			if err := json.Unmarshal(text, &found); err != nil {
				faults = append(faults, fmt.Errorf("read the artefact's manifest: %w", err))
			}
		}
		if layer, ok := gzipLayer(found.Layers); ok {
			return layer, nil
		}
		if len(found.Layers) == 1 {
			lone = append(lone, found.Layers[0])
		}
		waiting = append(withoutAttestations(found.Manifests), waiting...)
		if len(waiting) == 0 {
			break
		}
		var err error
		if text, err = fetchManifest(ctx, repository, waiting[0]); err != nil {
			faults = append(faults, err)
		}
		waiting = waiting[1:]
	}
	if len(lone) > 0 {
		return lone[0], nil
	}
	return ocispec.Descriptor{}, errors.Join(append(faults, errors.New("the artefact has no .tar.gz layer"))...)
}

func fetchManifest(ctx context.Context, repository *remote.Repository, manifest ocispec.Descriptor) ([]byte, error) {
	body, err := repository.Manifests().Fetch(ctx, manifest)
	if err != nil {
		return nil, err
	}
	return readBundle(body)
}

// gzipLayer prefers the one media type that OPA reads.
func gzipLayer(layers []ocispec.Descriptor) (ocispec.Descriptor, bool) {
	for _, ending := range []string{ocispec.MediaTypeImageLayerGzip, "gzip"} {
		for _, layer := range layers {
			if strings.HasSuffix(layer.MediaType, ending) {
				return layer, true
			}
		}
	}
	return ocispec.Descriptor{}, false
}

// withoutAttestations drops the provenance that Docker's buildx files under an unknown platform.
func withoutAttestations(manifests []ocispec.Descriptor) (kept []ocispec.Descriptor) {
	for _, manifest := range manifests {
		if platform := manifest.Platform; platform == nil || platform.OS != "unknown" || platform.Architecture != "unknown" {
			kept = append(kept, manifest)
		}
	}
	return kept
}
