package secrets

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

var wrapped = regexp.MustCompile("‹.*›")

// eachForm checks each line of a file in testdata with ten sets of values, and counts those that gave a finding.
func eachForm(t *testing.T, file string, visit func(form string, found int)) {
	data, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	for form := range strings.Lines(string(data)) {
		if form[0] == '#' {
			continue
		}
		name, template, _ := strings.Cut(strings.TrimSpace(form), " ")
		found := 0
		for seed := range uint64(10) {
			text := strings.NewReplacer(
				"⏎", "\r\n", "§", random(seed, 30)+"7q", "¶", "x7Q"+random(seed, 11), "∞", random(seed, 120),
				"ℏ", fmt.Sprintf("%.16x", sha256.Sum256([]byte{byte(seed)})),
			).Replace(template)
			text = wrapped.ReplaceAllStringFunc(text, func(plain string) string {
				return base64.StdEncoding.EncodeToString([]byte(strings.Trim(plain, "‹›")))
			})
			report, err := run(source(name, text))
			if err != nil {
				t.Fatal(err)
			}
			found += min(len(report.Findings), 1)
		}
		visit(strings.TrimSpace(form), found)
	}
}

func TestSecretsAreFoundInEverydayFormats(t *testing.T) {
	eachForm(t, "secrets.txt", func(form string, found int) {
		// A short random password can come out looking like words.
		if found < 8 {
			t.Errorf("%s: found %d of 10", form, found)
		}
	})
}

func TestHashesAndCiphertextAreNoSecrets(t *testing.T) {
	eachForm(t, "lookalikes.txt", func(form string, found int) {
		if found > 0 {
			t.Errorf("%s: reported %d of 10", form, found)
		}
	})
}

func TestEveryPieceOfAFormCanBeRedacted(t *testing.T) {
	eachForm(t, "secrets.txt", func(form string, _ int) {
		form = strings.NewReplacer("⏎", "\n", "§", random(1, 16), "¶", "x").Replace(form)
		for cut := range len(form) {
			for _, piece := range []string{form[:cut], form[cut:], form[:cut] + form[cut+1:]} {
				if got, matches := RedactUnmarked(piece); matches == nil && got != piece {
					t.Fatalf("%q became %q", piece, got)
				}
			}
		}
	})
}
