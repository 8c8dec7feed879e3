//go:build conformance

package harness

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"time"

	ct "github.com/google/certificate-transparency-go"
	"github.com/google/certificate-transparency-go/tls"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/sigstore/rekor/pkg/generated/models"
	"github.com/sigstore/rekor/pkg/types"
	"github.com/sigstore/sigstore-go/pkg/testing/ca"
	"github.com/sigstore/sigstore-go/pkg/tlog"
	"github.com/sigstore/sigstore/pkg/cryptoutils"
)

// The servers of Rekor 1 and of the CT log need Trillian and a database, so these two answer in their place.

// startRekor1 checks an entry with Rekor's own code, and has sigstore-go's test authority vouch for it. It writes rekor.pub.
func startRekor1(ts *testscript.TestScript) string {
	authority, err := ca.NewVirtualSigstore()
	ts.Check(err)
	id, err := authority.RekorLogID()
	ts.Check(err)
	writePublicKey(ts, "rekor.pub", authority.RekorLogs()[id].PublicKey)
	return serveJSON(ts, "POST /api/v1/log/entries", http.StatusCreated, func(r *http.Request) (any, error) {
		var proposed models.DSSE
		if err := json.NewDecoder(r.Body).Decode(&proposed); err != nil {
			return nil, err
		}
		entry, err := types.CreateVersionedEntry(&proposed)
		if err != nil {
			return nil, err
		}
		body, err := types.CanonicalizeEntry(r.Context(), entry)
		if err != nil {
			return nil, err
		}
		logged := tlog.RekorPayload{Body: base64.StdEncoding.EncodeToString(body), IntegratedTime: time.Now().Unix(), LogID: id}
		promise, err := authority.RekorSignPayload(logged)
		if err != nil {
			return nil, err
		}
		proof, err := authority.GetInclusionProof(body)
		return models.LogEntry{entryID: {
			Body: logged.Body, IntegratedTime: &logged.IntegratedTime, LogIndex: &logged.LogIndex, LogID: &id,
			Verification: &models.LogEntryAnonVerification{InclusionProof: proof, SignedEntryTimestamp: promise},
		}}, err
	})
}

// entryID names the one entry of Rekor 1's answer, in its body and in its ETag.
const entryID = "entry"

// startCTLog signs a timestamp for each precertificate, as RFC 6962 lays down. It writes ct.pub.
func startCTLog(ts *testscript.TestScript) string {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	ts.Check(err)
	writePublicKey(ts, "ct.pub", key.Public())
	der, err := x509.MarshalPKIXPublicKey(key.Public())
	ts.Check(err)
	id := sha256.Sum256(der)
	return serveJSON(ts, "POST "+ct.AddPreChainPath, http.StatusOK, func(r *http.Request) (any, error) {
		var request ct.AddChainRequest
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			return nil, err
		}
		var chain []ct.ASN1Cert
		for _, certificate := range request.Chain {
			chain = append(chain, ct.ASN1Cert{Data: certificate})
		}
		now := uint64(time.Now().UnixMilli())
		leaf, err := ct.MerkleTreeLeafFromRawChain(chain, ct.PrecertLogEntryType, now)
		if err != nil {
			return nil, err
		}
		message, err := ct.SerializeSCTSignatureInput(ct.SignedCertificateTimestamp{Timestamp: now}, ct.LogEntry{Leaf: *leaf})
		if err != nil {
			return nil, err
		}
		signed, err := tls.CreateSignature(*key, tls.SHA256, message)
		if err != nil {
			return nil, err
		}
		signature, err := tls.Marshal(signed)
		return ct.AddChainResponse{ID: id[:], Timestamp: now, Signature: signature}, err
	})
}

func serveJSON(ts *testscript.TestScript, pattern string, status int, answer func(*http.Request) (any, error)) string {
	routes := http.NewServeMux()
	routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		body, err := answer(r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("ETag", entryID)
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body) // the client reports what it did not get
	})
	server := httptest.NewServer(routes)
	ts.Defer(server.Close)
	return server.URL
}

func writePublicKey(ts *testscript.TestScript, file string, key crypto.PublicKey) {
	text, err := cryptoutils.MarshalPublicKeyToPEM(key)
	ts.Check(err)
	write(ts, file, string(text))
}
