package scrub

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/policies"
)

const token = "ghp_" + "R8kq2LmZx7VbN4tYw9CdE3fGh6JpS1uAo5Xi"

func at(home string) *Scrubber { return &Scrubber{homes: []string{home}, clean: map[string]bool{}} }

func TestHomeIsShortenedOnlyWhereItIsHome(t *testing.T) {
	for _, c := range [][3]string{
		{"/home/dev", "/home/dev /home/dev/x -I/home/dev/y /home/developer", "~ ~/x -I~/y /home/developer"},
		{"/root", "cd /root/x src/root/y ../root /rooted", "cd ~/x src/root/y ../root /rooted"},
	} {
		if got := at(c[0]).Text(c[1]); got != c[2] {
			t.Errorf("got %s, want %s", got, c[2])
		}
	}
}

func TestDiffKeepsItsLinesAndLosesItsSecrets(t *testing.T) {
	_, private, _ := ed25519.GenerateKey(nil)
	der, _ := x509.MarshalPKCS8PrivateKey(private)
	key := strings.Split(strings.TrimSpace(string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))), "\n")
	patch := "diff --git a/k b/k\n@@ -1,4 +1,2 @@\n-" + strings.Join(key, "\n-") + "\n+t = '" + token + "' # a\n same\n"
	got, changed := at("/home/dev").Diff([]byte(patch + "diff --git a/b b/b\nGIT binary patch\nliteral 4\nLcmZQz\n"))
	text := string(got)
	if !changed || strings.Contains(text, key[1]) || strings.Contains(text, "LcmZQz") ||
		strings.Count(text, "\n-") != len(key) || !strings.Contains(text, "\n+t = '[redacted:github-token]' # a\n same\n") {
		t.Errorf("got\n%s", text)
	}
}

func TestAProfileLosesWhatOnlyItsContextGivesAway(t *testing.T) {
	secret := "x7Qp" + "2mVz9Lk4"
	profile := `{"gates":{"a":{"command":["tool","--password","` + secret + `","run"],"env":{"DB_PASSWORD":"` + secret + `","MODE":"fast"}}}}`
	got, changed := at("/home/dev").Contract([]byte(profile))
	if text := string(got); !changed || strings.Contains(text, secret) || !strings.Contains(text, `"fast"`) || !strings.Contains(text, `"run"`) {
		t.Errorf("got %s", text)
	}
}

func TestOnlyTheUsersPoliciesAreScrubbed(t *testing.T) {
	// Every built-in rule holds this "home".
	s := at(" uah.builtin")
	if _, changed := s.Policies(policies.New().Bytes()); changed {
		t.Error("the built-in rules were changed")
	}
	got, changed := s.Policies(policies.New(policies.Layer{Name: "repository", Files: map[string]string{"a.rego": "# " + token}}).Bytes())
	if set, err := policies.Open(got); err != nil || !changed || set.Layers()[1].Files["a.rego"] != "# [redacted:github-token]" {
		t.Errorf("changed: %v, error: %v", changed, err)
	}
}

func FuzzScrub(f *testing.F) {
	f.Add(`{"a":["x\n` + token + `","\"/home/dev\\"],"n":1}`)
	f.Add("diff --git a/a b/a\n@@ -1 +1 @@\n-a\n\n+" + token)
	f.Fuzz(func(t *testing.T, text string) {
		if got, _ := at("/home/dev").JSON([]byte(text)); json.Valid([]byte(text)) && !json.Valid(got) {
			t.Errorf("%s is no longer JSON", got)
		}
		if got, _ := at("/home/dev").Diff([]byte(text)); !strings.Contains(text, "GIT binary") && strings.Count(string(got), "\n") != strings.Count(text, "\n") {
			t.Errorf("%q has other lines", got)
		}
	})
}
