package cue

import (
	"strings"
	"testing"
)

func TestTheEditionSaysWhetherToConfineUnlessTheModeDoes(t *testing.T) {
	for text, want := range map[string]bool{
		``:                                 false,
		`edition: 2`:                       true,
		`confine: mode: "auto"`:            true,
		`edition: 2, confine: mode: "off"`: false,
	} {
		profile, err := LoadProfile(files("p.cue", text), "p.cue")
		if err != nil || profile.Confines() != want {
			t.Errorf("%q: got %v, %v", text, profile.Confines(), err)
		}
	}
}

func TestConfineFaultsNameTheirPlaceAndFix(t *testing.T) {
	for text, want := range map[string]string{
		`edition: 3`:                  `p.cue:1:1: edition: this uah knows editions 1 and 2`,
		`edition: "2"`:                `without quotes`,
		`confine: mode: "ful"`:        `did you mean "full"?`,
		`confine: writes: ["~/a"]`:    `did you mean "write"?`,
		`confine: write: ["~bob/a"]`:  `a path starts with`,
		`confine: hide: [""]`:         `a path starts with`,
		`confine: env: ["$ACME_KEY"]`: `without $ or a value`,
	} {
		if _, err := LoadProfile(files("p.cue", text), "p.cue"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
