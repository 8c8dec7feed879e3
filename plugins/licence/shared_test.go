package licence

import (
	"encoding/json"
	"os"
	"path"
	"slices"
	"testing"
)

type sample struct {
	File string
	Want struct {
		Project    string
		Components float64
		Licences   []string
	}
	AlsoAccept []string `json:"also_accept"`
	text       string
}

// samples returns public files with known answers, when they lie beside the repository.
func samples(t *testing.T, folder string) (list []sample) {
	t.Helper()
	folder = path.Join("../../../shared/data", folder)
	index, err := os.ReadFile(path.Join(folder, "expected.json"))
	if err != nil {
		t.Skip("no public test data")
	}
	if err := json.Unmarshal(index, &list); err != nil {
		t.Fatal(err)
	}
	for i, s := range list {
		text, err := os.ReadFile(path.Join(folder, s.File))
		if err != nil {
			t.Fatal(err)
		}
		list[i].text = string(text)
	}
	return list
}

func TestRealLicenceFiles(t *testing.T) {
	for _, s := range samples(t, "licences") {
		name := path.Base(s.File)
		if got := project(map[string]string{name: s.text}); !IsText(name) || got != s.Want.Project && !slices.Contains(s.AlsoAccept, got) {
			t.Errorf("%s: got %q, want %q", s.File, got, s.Want.Project)
		}
	}
}

func TestRealSBOMs(t *testing.T) {
	for _, s := range samples(t, "sboms") {
		report, err := run("", map[string]string{"sboms " + s.File: s.text})
		if err != nil || report.Metrics["components"] != s.Want.Components {
			t.Fatalf("%s: got %v, %v", s.File, report.Metrics, err)
		}
		got, _ := report.Details["licences"].([]string)
		for _, id := range s.Want.Licences {
			if !slices.Contains(got, id) {
				t.Errorf("%s: %s is not in %v", s.File, id, got)
			}
		}
		t.Log(s.File, report.Metrics, got)
	}
}
