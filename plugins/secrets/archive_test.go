package secrets

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"
)

// Writing to a buffer cannot fail, so these helpers drop their errors.

func zipped(pairs ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for i := 0; i < len(pairs); i += 2 {
		member, _ := w.Create(pairs[i])
		_, _ = member.Write([]byte(pairs[i+1]))
	}
	_ = w.Close()
	return out.String()
}

func tarred(pairs ...string) string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for i := 0; i < len(pairs); i += 2 {
		_ = w.WriteHeader(&tar.Header{Name: pairs[i], Size: int64(len(pairs[i+1]))})
		_, _ = w.Write([]byte(pairs[i+1]))
	}
	_ = w.Close()
	return out.String()
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func TestArchivesAreScannedInside(t *testing.T) {
	env := strings.Repeat("# settings\n", 20) + "A=" + token(1) + "\n"
	deep := env
	for range maxLayers + 1 {
		deep = gzipped(strings.Repeat(deep, 2))
	}
	cut := gzipped(env + random(2, 4000))
	locked := []byte(zipped("a", "text"))
	locked[bytes.Index(locked, []byte("PK\x01\x02"))+8] |= 1
	for content, want := range map[string]string{
		zipped("a.txt", "clean", "dir/", "", "empty", ""):                "",
		zipped("a.txt", "# uah:allow-next-line\n"+token(1)):              "",
		zipped("../up/.env", env):                                        "github-token:0 a secret is written in its member ../up/.env, on line 21",
		tarred(".env", env):                                              "github-token:0 a secret is written in its member .env, on line 21",
		gzipped(env):                                                     "github-token:0 a secret is written in its unpacked text, on line 21",
		gzipped(tarred("app.war", zipped("a.jar", zipped(".env", env)))): "github-token:0 a secret is written in its member app.war/a.jar/.env, on line 21",
		zipped("a.pdf", "%PDF-1", "b.pdf", "%PDF-1"):                     "not-scanned:0 a part of this zip archive was not scanned: a.pdf: this PDF document cannot be opened (and 1 more)",
		string(locked):                                                   "not-scanned:0 a part of this zip archive was not scanned: a: it is encrypted",
		deep:                                                             "not-scanned:0 a part of this gzip file was not scanned: it lies under more than 5 layers of packing",
		gzipped(tarred("a", strings.Repeat("a", 4<<20), "b", env)):       "not-scanned:0 a part of this gzip file was not scanned: it unpacks to more than the limit",
		cut[:len(cut)/2]: "not-scanned:0 a part of this gzip file was not scanned: it is damaged, or packed in an unknown way; " +
			"github-token:0 a secret is written in its unpacked text, on line 21",
	} {
		report, err := run(source("a.bin", content))
		var got []string
		for _, f := range report.Findings {
			got = append(got, fmt.Sprintf("%s:%d %s", f.Rule, f.Line, f.Message))
		}
		if err != nil || strings.Join(got, "; ") != want {
			t.Errorf("got %q, %v\nwant %s", got, err, want)
		}
	}
}

func TestAnArchiveCutShortIsNeverClean(t *testing.T) {
	env := random(2, 700) + "\nA=" + token(1)
	for _, whole := range []string{zipped(".env", env), gzipped(env), gzipped(tarred(".env", env)), tarred(".env", env)} {
		for length := 300; length < len(whole); length += 29 {
			if report, err := run(source("a", whole[:length])); err != nil || len(report.Findings) == 0 {
				t.Fatalf("%d of %d bytes gave %v, %v", length, len(whole), report.Details, err)
			}
		}
	}
}

func FuzzArchive(f *testing.F) {
	f.Add(zipped("a", gzipped("b")))
	f.Add(tarred("a", "b"))
	f.Fuzz(func(t *testing.T, content string) {
		if _, err := run(source("a", content)); err != nil {
			t.Fatal(err)
		}
	})
}
