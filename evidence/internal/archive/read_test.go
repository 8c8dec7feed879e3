package archive

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

// packed holds headers with no content: a reader must refuse them without any.
func packed(after string, headers ...tar.Header) []byte {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	members := tar.NewWriter(compressed)
	for _, header := range headers {
		_ = members.WriteHeader(&header)
	}
	members.Close()
	_, _ = io.WriteString(compressed, after)
	compressed.Close()
	return out.Bytes()
}

func read(archive []byte) (Sums, error) {
	return Read(bytes.NewReader(archive), func(string, int64, io.Reader) error { return nil })
}

func TestReadRefuses(t *testing.T) {
	var crowd []tar.Header
	for i := range MaxMembers + 2 {
		crowd = append(crowd, tar.Header{Name: fmt.Sprint(i)})
	}
	plain := packed("", tar.Header{Name: "a"})
	for want, archive := range map[string][]byte{
		"../a: it was added":                      packed("", tar.Header{Name: "../a"}),
		"/etc/a: it was added":                    packed("", tar.Header{Name: "/etc/a"}),
		`..\a: it was added`:                      packed("", tar.Header{Name: `..\a`}),
		"b/: it was added":                        packed("", tar.Header{Name: "b/", Typeflag: tar.TypeDir}),
		"soft: it is a link":                      packed("", tar.Header{Name: "soft", Typeflag: tar.TypeSymlink, Linkname: "a"}),
		"hard: it is a link":                      packed("", tar.Header{Name: "hard", Typeflag: tar.TypeLink, Linkname: "a"}),
		"pipe: it is not a plain file":            packed("", tar.Header{Name: "pipe", Typeflag: tar.TypeFifo}),
		"a: it is in the archive twice":           packed("", tar.Header{Name: "a"}, tar.Header{Name: "./a"}),
		"big: it takes the archive past":          packed("", tar.Header{Name: "big", Size: 1 << 40}),
		"more than the limit of 1000":             packed("", crowd...),
		"added after the archive's end":           packed("more", tar.Header{Name: "a"}),
		"something was added after":               append(bytes.Clone(plain), plain...),
		"damaged or cut short":                    plain[:len(plain)-4],
		"short: the archive is damaged":           packed("", tar.Header{Name: "short", Size: 9}),
		"not a bundle, which is a .tar.gz file (": []byte("PK"),
	} {
		if _, err := read(archive); !errors.As(err, new(Fault)) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}

func TestReadAcceptsWhatTarMakesOfAFolder(t *testing.T) {
	sums, err := read(packed(strings.Repeat("\x00", 9000), tar.Header{Name: "./", Typeflag: tar.TypeDir}, tar.Header{Name: "./a", Format: tar.FormatPAX}))
	if err != nil || len(sums) != 1 || sums["a"] == "" {
		t.Errorf("got %v, %v", sums, err)
	}
}

func FuzzParseSums(f *testing.F) {
	f.Add(Sums{"a": strings.Repeat("0", 64), "b.json": strings.Repeat("f", 64)}.Text())
	f.Fuzz(func(t *testing.T, text []byte) {
		if sums, err := ParseSums(text); err == nil {
			if again, err := ParseSums(sums.Text()); err != nil || len(sums.Differences(again)) > 0 {
				t.Errorf("%q does not read back", text)
			}
		}
	})
}
