package main

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing/fstest"
)

type object = map[string]any

// serveRegistry answers as npm's registry does, for the made-up packages. npm reports an answer that is cut short.
func serveRegistry(w http.ResponseWriter, r *http.Request, packages map[string]texts) {
	versions, latest := object{}, ""
	for _, id := range slices.Sorted(maps.Keys(packages)) {
		name, version, _ := strings.Cut(id, "@")
		manifest, tarball := object{"name": name, "version": version, "license": "MIT"}, "/"+name+"/-/"+name+"-"+version+".tgz"
		if _, ok := packages[id]["postinstall.sh"]; ok {
			manifest["scripts"] = object{"postinstall": "sh postinstall.sh"}
		}
		switch r.URL.Path {
		case tarball:
			_ = pack(w, manifest, packages[id])
			return
		case "/" + name:
			manifest["dist"] = object{"tarball": "http://registry.invalid" + tarball}
			versions[version], latest = manifest, version
		}
	}
	if latest == "" {
		http.NotFound(w, r)
		return
	}
	_ = json.NewEncoder(w).Encode(object{"name": r.URL.Path[1:], "dist-tags": object{"latest": latest}, "versions": versions})
}

func pack(w io.Writer, manifest object, files texts) error {
	text, err := json.Marshal(manifest)
	if err != nil {
		return err
	}
	folder := fstest.MapFS{"package/package.json": {Data: text, Mode: 0o644}}
	for name, text := range files {
		folder["package/"+name] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
	}
	zipped := gzip.NewWriter(w)
	archive := tar.NewWriter(zipped)
	return errors.Join(archive.AddFS(folder), archive.Close(), zipped.Close())
}
