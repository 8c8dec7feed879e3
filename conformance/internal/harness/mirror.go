package harness

import (
	"archive/zip"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { commands["mirror"] = mirror }

// mirror serves each folder in a folder as NAME/all.zip, on loopback, and sets $MIRROR.
func mirror(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 1, "mirror FOLDER")
	files := os.DirFS(ts.MkAbs(args[0]))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := strings.TrimPrefix(path.Dir(r.URL.Path), "/")
		folder, err := fs.Sub(files, name)
		if _, missing := fs.Stat(files, name); err != nil || missing != nil {
			http.NotFound(w, r)
			return
		}
		archive := zip.NewWriter(w)
		if archive.AddFS(folder) == nil {
			_ = archive.Close() // The client reports a zip that is cut short.
		}
	}))
	ts.Defer(server.Close)
	ts.Setenv("MIRROR", server.URL)
}
