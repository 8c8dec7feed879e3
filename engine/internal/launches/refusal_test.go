package launches

import "testing"

func TestASuggestedGrantIsNoWiderThanOneProgramsFolder(t *testing.T) {
	for refused, want := range map[string]string{
		"~/notes.txt":                 "~/notes.txt",
		"~/datasets/a.csv":            "~/datasets",
		"~/.config/acme":              "~/.config/acme",
		"~/.config/acme/state.json":   "~/.config/acme",
		"~/.local/share/acme":         "~/.local/share/acme",
		"~/.local/share/acme/db":      "~/.local/share/acme",
		"~/.local/state/acme":         "~/.local/state/acme",
		"~/.local/bin/acme":           "~/.local/bin/acme",
		"/var/lib/acme":               "/var/lib/acme",
		"/var/lib/acme/db":            "/var/lib/acme",
		"/usr/local/bin/acme":         "/usr/local/bin/acme",
		"/home/another/notes.txt":     "/home/another/notes.txt",
		"/srv/exports/2026/table.csv": "/srv/exports/2026",
	} {
		if got := folderToGrant(refused); got != want {
			t.Errorf("after a write to %s, the grant is %s, not %s", refused, got, want)
		}
	}
}
