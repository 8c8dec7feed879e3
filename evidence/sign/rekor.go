package sign

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	protorekor "github.com/sigstore/protobuf-specs/gen/pb-go/rekor/v1"
	tiles "github.com/sigstore/rekor-tiles/v2/pkg/generated/protobuf"
	"google.golang.org/protobuf/encoding/protojson"
	"oras.land/oras-go/v2/registry/remote/retry"
)

// patientTransport tries again when a server is busy or drops the connection, and heeds Retry-After.
var patientTransport = &retry.Transport{Policy: func() retry.Policy {
	return &retry.GenericPolicy{
		Retryable: retry.DefaultPredicate,
		Backoff:   retry.DefaultBackoff,
		MinWait:   500 * time.Millisecond,
		MaxWait:   10 * time.Second,
		MaxRetry:  retries,
	}
}}

// tiledLog is the address of a Rekor 2 log. Rekor's own client never tries twice, and takes no transport that would.
type tiledLog string

// Add has the log record a signature, and returns its proof of that.
func (l tiledLog) Add(ctx context.Context, entry any) (*protorekor.TransparencyLogEntry, error) {
	record, ok := entry.(*tiles.HashedRekordRequestV002)
	if !ok {
		return nil, fmt.Errorf("a Rekor 2 log takes no %T", entry)
	}
	body, err := protojson.Marshal(&tiles.CreateEntryRequest{
		Spec: &tiles.CreateEntryRequest_HashedRekordRequestV002{HashedRekordRequestV002: record},
	})
	if err != nil {
		return nil, err
	}
	address, err := url.JoinPath(string(l), "api/v2/log/entries")
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{Transport: patientTransport, Timeout: logTimeout}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxDocumentBytes))
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusCreated {
		return nil, fmt.Errorf("%s answered %s: %.300s", request.URL.Redacted(), response.Status, answer)
	}
	var logged protorekor.TransparencyLogEntry
	return &logged, protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(answer, &logged)
}
