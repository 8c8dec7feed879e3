package memory

import "testing"

func TestAnonymisingHidesPeopleAndPlaces(t *testing.T) {
	hide := anonymiser([]string{"", "worker-a", "acme-api"})
	for text, want := range map[string]string{
		"Worker-A mailed ops@example.com, and @someone.":   "[name] mailed [email], and [name].",
		"see https://wiki.example.com/a?b=1 or db.corp":    "see [url] or [host]",
		`/home/x/acme-api/a.go and C:\Users\x\b`:           `~/[name]/a.go and ~\b`,
		"192.0.2.1 rang +44 20 7946 0000":                  "[address] rang [phone]",
		"worker-ab edited src/app.py in v1.2 of @scope/js": "worker-ab edited src/app.py in v1.2 of @scope/js",
	} {
		if got := hide(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
