package sign

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	tiles "github.com/sigstore/rekor-tiles/v2/pkg/generated/protobuf"
)

func TestOnlyABusyLogIsAskedAgain(t *testing.T) {
	for status, want := range map[int]int32{http.StatusServiceUnavailable: 2, http.StatusTooManyRequests: 2, http.StatusBadRequest: 1} {
		var requests atomic.Int32
		log := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if requests.Add(1) == 1 || len(body) == 0 || r.URL.Path != "/api/v2/log/entries" {
				w.WriteHeader(status)
				return
			}
			w.WriteHeader(http.StatusCreated)
			_, _ = io.WriteString(w, `{"logIndex": "7"}`)
		}))
		entry, err := tiledLog(log.URL).Add(t.Context(), &tiles.HashedRekordRequestV002{Digest: []byte("digest")})
		if requests.Load() != want || (err == nil) != (want == 2) || err == nil && entry.GetLogIndex() != 7 {
			t.Errorf("%d: %d requests gave %v, %v", status, requests.Load(), entry, err)
		}
		log.Close()
	}
}
