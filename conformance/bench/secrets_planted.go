package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing/fstest"
)

// plantedSecrets returns files that each hold one secret.
func plantedSecrets() (map[string]string, error) {
	files := plainSecrets()
	packed, err := plantedInArchives(files)
	maps.Copy(files, packed)
	return files, err
}

// plainSecrets puts each kind of secret in each kind of file. In a shape, <h32> is 32 random hex digits.
func plainSecrets() map[string]string {
	shapes := strings.Fields(`ghp_<a36> github_pat_<a22>_<a59> glpat-<a20> AKIA<U16> AIza<a35> xoxb-<d12>-<d13>-<a24> sk_live_<a24>
		SG.<a22>.<a43> npm_<a36> pypi-AgEIcHlwaS5vcmc<a70> sk-ant-api03-<a93>AA sk-proj-<a74>T3BlbkFJ<a74> hf_<l34> dop_v1_<h64> shpat_<h32>
		SK<h32> dapi<h32> hvs.<a95> lin_api_<a40> PMAK-<h24>-<h34> <d10>:AA<a33> https://hooks.slack.com/services/T<U8>/B<U10>/<a24>
		eyJhbGciOiJIUzI1NiJ9.eyJ<a60>.<a43> postgres://app:<a16>@db.acme.io/app <a32> <h40>`)
	places := map[string]string{
		"client.go": "package app\n\nconst apiKey = \"%s\"\n", "client_test.py": "client = Client(token='%s')\n",
		"prod.env": "SERVICE_SECRET=%s\n", "values.yaml": "auth:\n  token: %s\n", "settings.json": "{\"accessToken\": \"%s\"}\n",
		"pom.xml": "<apiKey>%s</apiKey>\n", "README.md": "Call it with `curl -H \"Authorization: Bearer %s\"`.\n",
	}
	alphabets := map[byte]string{
		'd': "0123456789", 'h': "0123456789abcdef", 'l': "abcdefghijklmnopqrstuvwxyz", 'U': "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567",
		'a': "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789",
	}
	slot := regexp.MustCompile(`<[a-zA-Z]\d+>`)
	files := map[string]string{}
	for i, shape := range shapes {
		for name, place := range places {
			r := rand.New(rand.NewPCG(uint64(i), uint64(len(place))))
			files[fmt.Sprintf("planted/%d/%s", i, name)] = fmt.Sprintf(place, slot.ReplaceAllStringFunc(shape, func(slot string) string {
				n, _ := strconv.Atoi(slot[2 : len(slot)-1])
				text := make([]byte, n)
				for j := range text {
					text[j] = alphabets[slot[1]][r.IntN(len(alphabets[slot[1]]))]
				}
				return string(text)
			}))
		}
	}
	return files
}

// plantedInArchives puts each kind of secret in a zip file, a .tar.gz, and a zip file inside a .tar.gz.
func plantedInArchives(plain map[string]string) (map[string]string, error) {
	files := map[string]string{}
	for name, text := range plain {
		folder, member := path.Split(name)
		if member != "prod.env" {
			continue
		}
		var zipped bytes.Buffer
		archive := zip.NewWriter(&zipped)
		if err := errors.Join(archive.AddFS(fstest.MapFS{member: {Data: []byte(text)}}), archive.Close()); err != nil {
			return nil, err
		}
		flat, flatErr := tarGzip(member, []byte(text))
		nested, nestedErr := tarGzip("app.zip", zipped.Bytes())
		if err := errors.Join(flatErr, nestedErr); err != nil {
			return nil, err
		}
		files[folder+"app.zip"], files[folder+"app.tar.gz"], files[folder+"nested.tar.gz"] = zipped.String(), flat, nested
	}
	return files, nil
}

func tarGzip(member string, content []byte) (string, error) {
	var packed bytes.Buffer
	compressed := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressed)
	err := errors.Join(archive.AddFS(fstest.MapFS{member: {Data: content}}), archive.Close(), compressed.Close())
	return packed.String(), err
}
