package sandbox

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

func TestTheJoinedFileIsItsPartsEndToEnd(t *testing.T) {
	r, dir := rand.New(rand.NewPCG(1, 1)), t.TempDir()
	contents := []string{"0123456789", "abcdefghij", "ABCDEFGHIJ"}
	for i, content := range contents {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var parts []File
	var whole []byte
	for range 40 {
		i, offset, size := r.IntN(len(contents)), r.IntN(6), r.IntN(5)
		parts = append(parts, File{Folder: dir, Name: fmt.Sprint(i), Offset: int64(offset), Size: int64(size)})
		whole = append(whole, contents[i][offset:offset+size]...)
	}
	files := newFileSystem([]File{{At: "all", Size: int64(len(whole)), Joined: true}}, parts)
	defer files.close()
	joined := files.find("all")
	defer joined.Close()
	for range 500 {
		at, got := r.IntN(len(whole)+1), make([]byte, r.IntN(30))
		n, errno := joined.Pread(got, int64(at))
		if want := string(whole[at:min(at+len(got), len(whole))]); errno != 0 || string(got[:n]) != want {
			t.Fatalf("at %d: got %q, %v; want %q", at, got[:n], errno, want)
		}
	}
}
