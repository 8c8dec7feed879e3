package spdx

import "testing"

func TestANameMayEndInTheDateOfItsText(t *testing.T) {
	for name, want := range map[string]string{
		"GNU GENERAL PUBLIC LICENSE Version 3, 29 June 2007":           "GPL-3.0-only",
		"GNU General Public License, Version 2, June 1991":             "GPL-2.0-only",
		"GNU LESSER GENERAL PUBLIC LICENSE Version 2.1, February 1999": "LGPL-2.1-only",
		"Apache License Version 2.0, January 2004":                     "Apache-2.0",
	} {
		if got := Read(name, ""); !got.Known() || got.Text != want {
			t.Errorf("%s was read as %q, not as %s", name, got.Text, want)
		}
	}
	if got := Read("Apache License 2.0 until June 2007", ""); got.Known() {
		t.Errorf("a condition was dropped: %s", got.Text)
	}
}
