package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

func init() { benchmarks["secrets"] = benchSecrets }

const installGitleaks = "go install github.com/zricethezav/gitleaks/v8@v8.30.1"

// benchSecrets scans a copy of the Go toolchain's sources, with secrets planted in it, beside gitleaks.
func benchSecrets(b *bench) error {
	gitleaks, err := exec.LookPath("gitleaks")
	if err != nil {
		return fmt.Errorf("%w; get it with: %s", err, installGitleaks)
	}
	goroot, err := b.run(process{dir: b.dir, args: []string{"go", "env", "GOROOT"}})
	if err != nil {
		return err
	}
	if err := os.CopyFS(filepath.Join(b.dir, "src"), os.DirFS(filepath.Join(strings.TrimSpace(string(goroot.stdout)), "src"))); err != nil {
		return err
	}
	planted := plantedSecrets()
	dir, err := b.repo("src", planted)
	if err != nil {
		return err
	}
	check := process{dir: dir, args: []string{"uah", "gate", "check", "secrets", "--format", "json"}, exit: 1}
	ours, err := b.median(5, check)
	if err != nil {
		return err
	}
	theirs, err := b.run(process{dir: dir, args: []string{gitleaks, "dir", ".", "--redact", "-f", "json", "-r", "-"}, exit: 1})
	if err != nil {
		return err
	}
	note("gitleaks dir", theirs.wall.Seconds(), "s")
	note("uah gate check secrets", ours.wall.Seconds(), "s")
	atLeast("times faster than gitleaks", theirs.wall.Seconds()/ours.wall.Seconds(), 10, "x")
	atMost("memory", ours.memory, 300, "MB")
	if err := compareFindings(planted, ours.stdout, theirs.stdout); err != nil {
		return err
	}
	if check.dir, err = b.tenfold(dir); err != nil {
		return err
	}
	large, err := b.median(1, check)
	if err != nil {
		return err
	}
	atMost("time at ten times the size", large.wall.Seconds()/ours.wall.Seconds(), 11, "x")
	note("memory at ten times the size", large.memory, "MB")
	return nil
}

// compareFindings counts every finding outside the planted files as a false alarm.
func compareFindings(planted map[string]string, uah, gitleaks []byte) error {
	var result struct {
		Gates []struct {
			Findings []struct{ Path, Status string }
		}
	}
	var leaks []struct{ File string }
	if err := errors.Join(json.Unmarshal(uah, &result), json.Unmarshal(gitleaks, &leaks)); err != nil {
		return err
	}
	found, alarms := [2]map[string]bool{{}, {}}, [2]float64{}
	count := func(tool int, path string) {
		if planted[path] != "" {
			found[tool][path] = true
		} else {
			alarms[tool]++
		}
	}
	for _, f := range result.Gates[0].Findings {
		if f.Status == "failing" {
			count(0, f.Path)
		}
	}
	for _, leak := range leaks {
		count(1, filepath.ToSlash(leak.File))
	}
	note("secrets planted", float64(len(planted)), "")
	atLeast("of which found, beside gitleaks", float64(len(found[0])), float64(len(found[1])), "")
	atMost("other findings, beside half of gitleaks'", alarms[0], alarms[1]/2, "")
	return nil
}

// tenfold makes a repository of ten hard-linked copies of another's files.
func (b *bench) tenfold(dir string) (string, error) {
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".git" {
			return fs.SkipDir
		}
		for i := 0; i < 10 && err == nil; i++ {
			if target := filepath.Join(b.dir, "tenfold", strconv.Itoa(i), name); entry.IsDir() {
				err = os.MkdirAll(target, 0o755)
			} else {
				err = os.Link(filepath.Join(dir, name), target)
			}
		}
		return err
	})
	if err != nil {
		return "", err
	}
	return b.repo("tenfold", nil)
}

// plantedSecrets puts each kind of secret in each kind of file. In a shape, <h32> is 32 random hex digits.
func plantedSecrets() map[string]string {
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
