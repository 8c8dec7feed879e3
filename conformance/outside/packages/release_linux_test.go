//go:build conformance

// Package packages installs uah in each way that docs/install.md gives, away from its source, and runs the main job with it.
// The slow ways need the build tag dist as well, which "make installs" sets.
package packages

import (
	"crypto/sha256"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

const version = "v1.2.3"

var (
	// formats are those that the tests need. The slow tests add to them.
	formats = "archive,npm"
	scratch string
)

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "uah-packages"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

func buildRelease(source, out string) error {
	dist := exec.Command("go", "run", "-tags", "dist", "./cmd/internal/dist", "-version", version, "-targets", "linux/"+runtime.GOARCH, "-formats", formats, "-out", out)
	dist.Dir = source
	if said, err := dist.CombinedOutput(); err != nil {
		return fmt.Errorf("build the release: %w\n%s", err, said)
	}
	return nil
}

var built = sync.OnceValue(func() error { return buildRelease(harness.Root(), filepath.Join(scratch, "dist")) })

// release returns the folder that holds the release's files.
func release(t *testing.T) string {
	t.Helper()
	if err := built(); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(scratch, "dist")
}

func releaseFile(t *testing.T, extension string) string {
	return filepath.Join(release(t), "uah_"+version+"_linux_"+runtime.GOARCH+extension)
}

func read(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEveryFileHasItsChecksum(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(release(t), "u*"))
	var want []string
	for _, file := range files {
		want = append(want, fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(t, file))), filepath.Base(file)))
	}
	if got := slices.Collect(strings.Lines(read(t, filepath.Join(release(t), "SHA256SUMS")))); len(got) < 4 || !slices.Equal(got, want) {
		t.Errorf("SHA256SUMS has\n%s\nwant\n%s", got, want)
	}
}
