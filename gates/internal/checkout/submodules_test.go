package checkout

import "testing"

func TestHowAGlobRelatesToASubmodule(t *testing.T) {
	const submodule = "api/schemas"
	for glob, want := range map[string][3]bool{
		"api/schemas":          {true, true, true},
		"api/schemas/v1/*.txt": {true, true, true},
		"api":                  {false, true, true},
		"api/**/*.txt":         {false, true, true},
		"api/*/v1/a.txt":       {false, true, true},
		"**/*.txt":             {false, false, true},
		"{api,web}/schemas/**": {false, false, true},
		"api/*.txt":            {},
		"api/schemas-old/**":   {},
		"*.md":                 {},
		"web/**":               {},
	} {
		globs := []string{glob}
		if got := [3]bool{Enters(globs, submodule), Names(globs, submodule), Reaches(globs, submodule)}; got != want {
			t.Errorf("%s: enters, names and reaches are %v, want %v", glob, got, want)
		}
	}
}
