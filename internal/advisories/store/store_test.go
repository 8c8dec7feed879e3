package store

import (
	"archive/zip"
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func record(id string) string {
	return `{"id": "` + id + `", "modified": "2024-01-01T00:00:00Z", "later_field": 1, "affected": [{"package": {"ecosystem": "PyPI", "name": "Py_Yaml"},
		"ranges": [{"type": "GIT", "events": [{"introduced": "0"}]}, {"type": "ECOSYSTEM", "events": [{"introduced": "0"}, {"fixed": "5.4"}]}]}]}`
}

func zipOf(t *testing.T, text string) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	member, err := archive.Create("record.json")
	if err == nil {
		_, err = member.Write([]byte(text))
	}
	if err != nil || archive.Close() != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func write(t *testing.T, name, text string) {
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func ids(t *testing.T, place, indexes string) (found string, first Indexed) {
	t.Helper()
	indexed, err := Load(t.Context(), "", []string{place}, indexes)
	if err != nil {
		t.Fatal(err)
	}
	for _, each := range indexed {
		index, file, err := OpenIndex(each.File)
		if err != nil {
			t.Fatal(err)
		}
		list, err := index.Find("pypi py-yaml")
		if err != nil || file.Close() != nil {
			t.Fatal(err)
		}
		for _, advisory := range list {
			if found += advisory.ID; len(advisory.Ranges) != 1 {
				t.Errorf("%s has the ranges %v", advisory.ID, advisory.Ranges)
			}
		}
	}
	return found, indexed[0]
}

func TestAnIndexFollowsItsRecords(t *testing.T) {
	folder, indexes := t.TempDir(), t.TempDir()
	write(t, filepath.Join(folder, "a.json"), "\ufeff"+record("A"))
	write(t, filepath.Join(folder, "contents.json"), `[{"id": "A"}]`)
	found, first := ids(t, folder, indexes)
	if found != "A" || first.Records != 1 || !first.Fetched.IsZero() {
		t.Errorf("got %s, %+v", found, first)
	}
	write(t, first.File, "damaged, and long enough to have a trailer")
	if found, _ = ids(t, folder, indexes); found != "A" {
		t.Errorf("after damage: got %s", found)
	}
	write(t, filepath.Join(folder, "a.json"), record("BB"))
	found, second := ids(t, folder, indexes)
	if kept, _ := os.ReadDir(indexes); found != "BB" || second.SHA256 == first.SHA256 || len(kept) != 1 {
		t.Errorf("after an edit: got %s, with %d indexes", found, len(kept))
	}
}

func TestWhatIsNoRecordsIsAnError(t *testing.T) {
	for _, c := range [][3]string{
		{"a.json", `{"id": "A", "affected": [`, "osv/a.json is not an OSV record"},
		{"a.json", `{"name": "a"}`, "hold no OSV record"},
		{"a.zip", "<html>", "osv/a.zip is not a whole zip file"},
		{"a.zip", string(zipOf(t, strings.Repeat(" ", maxRecordSize+1))), "record.json is larger than 32 MiB"},
	} {
		dir := t.TempDir()
		if err := os.Mkdir(filepath.Join(dir, "osv"), 0o755); err != nil {
			t.Fatal(err)
		}
		write(t, filepath.Join(dir, "osv", c[0]), c[1])
		if _, err := Load(t.Context(), dir, []string{"osv"}, t.TempDir()); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v, want %s", err, c[2])
		}
	}
}

func TestFetchingKeepsTheLastSoundCopy(t *testing.T) {
	body, etag, sent := zipOf(t, record("A")), `"1"`, 0
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/osv/PyPI/all.zip" {
			http.NotFound(w, r)
			return
		}
		if w.Header().Set("ETag", etag); r.Header.Get("If-None-Match") != etag {
			sent++
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
	}))
	defer mirror.Close()
	folder, indexes := t.TempDir(), t.TempDir()
	downloads, err := Downloads(strings.Replace(mirror.URL, "//", "//user:word@", 1)+"/osv", []string{"pypi", "npm"})
	if err != nil {
		t.Fatal(err)
	}
	if _, changed, err := downloads[0].Fetch(t.Context(), folder, indexes); err != nil || !changed {
		t.Fatal(changed, err)
	}
	if _, _, err := downloads[1].Fetch(t.Context(), folder, indexes); err == nil || !strings.Contains(err.Error(), "404") || strings.Contains(err.Error(), "word") {
		t.Errorf("a missing zip: got %v", err)
	}
	if downloads, err = Earlier(folder); err != nil || len(downloads) != 1 || downloads[0].Address.User != nil {
		t.Fatal(downloads, err)
	}
	if _, changed, err := downloads[0].Fetch(t.Context(), folder, indexes); err != nil || changed || sent != 1 {
		t.Errorf("a refresh: changed %v, sent %d times, %v", changed, sent, err)
	}
	body, etag = body[:len(body)/2], `"2"`
	if _, _, err := downloads[0].Fetch(t.Context(), folder, indexes); err == nil {
		t.Error("half a zip was accepted")
	}
	if found, indexed := ids(t, folder, indexes); found != "A" || time.Since(indexed.Fetched) > time.Hour {
		t.Errorf("got %s, %+v", found, indexed)
	}
	write(t, filepath.Join(folder, "PyPI.zip"), string(zipOf(t, record("BB"))))
	if found, indexed := ids(t, folder, indexes); found != "BB" || !indexed.Fetched.IsZero() {
		t.Errorf("another zip took the receipt's date: %s, %+v", found, indexed)
	}
}

func TestAMirrorElsewhereNeedsHTTPS(t *testing.T) {
	for _, mirror := range []string{"http://mirror.invalid", "ftp://localhost/a.zip", "osv"} {
		if _, err := Downloads(mirror, nil); err == nil || !strings.Contains(err.Error(), "https") {
			t.Errorf("%s: got %v", mirror, err)
		}
	}
}
