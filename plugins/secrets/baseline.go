package secrets

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/universal-agent-harness/uah/plugins/internal/jsontext"
	"github.com/universal-agent-harness/uah/plugins/sdk"
	"github.com/universal-agent-harness/uah/plugins/secrets/internal/detect"
)

// BaselinePath is where a repository keeps its baseline unless the profile says otherwise.
const BaselinePath = ".uah/secrets-baseline.json"

const baselineVersion = 1

type baselineFile struct {
	Version  int             `json:"version"`
	Findings []baselineEntry `json:"findings"`
}

// baselineEntry has no line number, so that the file changes only when the secrets do.
type baselineEntry struct {
	Path        string `json:"path"`
	Rule        string `json:"rule"`
	Fingerprint string `json:"fingerprint"`
}

// Baseline returns the contents of a baseline file that accepts the secrets among findings.
func Baseline(findings []sdk.Finding) []byte {
	entries := []baselineEntry{}
	for _, f := range findings {
		if f.Facts["secret"] == true {
			entries = append(entries, baselineEntry{f.Path, f.Rule, f.Fingerprint})
		}
	}
	slices.SortFunc(entries, func(a, b baselineEntry) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Fingerprint, b.Fingerprint))
	})
	data, _ := json.MarshalIndent(baselineFile{baselineVersion, slices.Compact(entries)}, "", "  ") // strings always encode
	return append(data, '\n')
}

func readBaselines(list []sdk.File, files fs.FS) (map[string]bool, error) {
	accepted := map[string]bool{}
	for _, f := range list {
		text, err := f.ReadText(files)
		if err != nil {
			return nil, err
		}
		var file baselineFile
		if err = json.Unmarshal(text, &file); err == nil {
			err = jsontext.CheckRepeats(string(text), &file)
		}
		place := f.Path
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			place = fmt.Sprintf("%s:%d", f.Path, 1+bytes.Count(text[:syntax.Offset], []byte("\n")))
		}
		switch {
		case file.Version > baselineVersion:
			return nil, fmt.Errorf("%s: the baseline has version %d, and this uah knows version %d", place, file.Version, baselineVersion)
		case err != nil || file.Version != baselineVersion:
			return nil, fmt.Errorf("%s: not a uah baseline (%w); write it afresh with: uah gate check --write-baseline",
				place, cmp.Or(err, errors.New("it has no version")))
		}
		for _, entry := range file.Findings {
			accepted[entry.Fingerprint] = true
		}
	}
	return accepted, nil
}

// fingerprint identifies a secret in a file, wherever in the file it moves.
//
// Fingerprints reach logs and dashboards, so a value that could be guessed gives
// only one byte of its hash: one wrong guess in 256 fits as well as the right one,
// while a changed password still gets a new fingerprint 255 times in 256.
func fingerprint(path string, m detect.Match, value string) string {
	digest := sha256.Sum256([]byte(value))
	kept := digest[:]
	if m.Generic && (m.Encoding != "" || detect.Guessable(value)) {
		kept = digest[:1]
	}
	sum := sha256.Sum256(append([]byte(path+"\x00"), kept...))
	return hex.EncodeToString(sum[:12])
}
