package policies

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"testing"
)

func FuzzAnUnsignedBundleIsRefused(f *testing.F) {
	der, _ := x509.MarshalPKIXPublicKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)).Public())
	key := string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))
	f.Add("/a.rego", "package uah.tool", `{"signatures": ["eyJhbGciOiJub25lIn0.eyJmaWxlcyI6W119."]}`)
	f.Add("/.manifest", `{"metadata": {"uah": {"version": 1}}}`, `{"signatures": []}`)
	f.Add("/patch.json", `{"data": []}`, "")
	f.Fuzz(func(t *testing.T, name, content, signatures string) {
		var packed bytes.Buffer
		zipped, _ := gzip.NewWriterLevel(&packed, gzip.NoCompression)
		archive := tar.NewWriter(zipped)
		for _, file := range [][2]string{{"/.signatures.json", signatures}, {name, content}} {
			if file[1] != "" && archive.WriteHeader(&tar.Header{Name: file[0], Size: int64(len(file[1]))}) == nil {
				_, _ = archive.Write([]byte(file[1]))
			}
		}
		_, _ = archive.Close(), zipped.Close()
		if got, err := Unpack(packed.Bytes(), "organisation", key); err == nil {
			t.Errorf("got %+v", got)
		}
	})
}
