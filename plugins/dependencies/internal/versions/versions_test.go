package versions

import (
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/internal/advisories"
)

func TestEachEcosystemHasItsOwnOrder(t *testing.T) {
	for ecosystem, rising := range map[string]string{
		"npm":      "1.0.0-alpha 1.0.0-alpha.2 1.0.0-alpha.10 1.0.0 1.9.0 1.10.0",
		"cargo":    "0.9.0+build 0.10.0-rc.1 0.10.0",
		"golang":   "0.0.0-20200101000000-abcdefabcdef v0.1.0 1.2.1-0.20210101000000-abcdefabcdef v1.2.1 v2.0.0+incompatible",
		"pypi":     "1.0.dev1 1.0a1 1.0rc1 1.0 1.0+cpu 1.0.post1 1.0.1 2024.1 1!0.1",
		"gem":      "1.0.0.beta 1.0.0.rc1 1.0.0 1.0.0.1 1.10",
		"maven":    "1.0-alpha-1 1.0-M1 1.0-rc1 1.0-SNAPSHOT 1.0.Final 1.0-sp1 1.0.1.RELEASE 1.10",
		"composer": "1.0.0-dev 1.0.0-alpha1 v1.0.0-beta2 1.0.0-RC1 v1.0.0 1.0.0-p1 1.0.0-patch2 1.0.0.1",
		"nuget":    "1.0.0-beta 1.0.0 1.0.0.1",
	} {
		list := strings.Fields(rising)
		for i := range list[1:] {
			if order, ok := Compare(ecosystem, list[i], list[i+1]); !ok || order >= 0 {
				t.Errorf("%s: %s is not before %s", ecosystem, list[i], list[i+1])
			}
		}
	}
}

// advisory reads events such as "introduced=0 fixed=1.0".
func advisory(events string, listed ...string) advisories.Advisory {
	var list []advisories.Event
	for word := range strings.FieldsSeq(events) {
		kind, version, _ := strings.Cut(word, "=")
		list = append(list, advisories.Event{Kind: kind, Version: version})
	}
	return advisories.Advisory{Ranges: [][]advisories.Event{list}, Versions: listed}
}

func TestRangesAreEvaluatedAsTheSchemaSays(t *testing.T) {
	two := advisory("introduced=2.0 fixed=2.5 introduced=0 fixed=1.5")
	for _, c := range []struct {
		version  string
		advisory advisories.Advisory
		want     Match
	}{
		{"0.dev1", two, Match{Affected: true, Fixed: "1.5"}},
		{"1.5", two, Match{}},
		{"2", two, Match{Affected: true, Fixed: "2.5"}},
		{"2.5rc1", two, Match{Affected: true, Fixed: "2.5"}},
		{"2.5", two, Match{}},
		{"1.0", advisory("introduced=1.0 last_affected=1.0"), Match{Affected: true}},
		{"1.0.1", advisory("introduced=1.0 last_affected=1.0"), Match{}},
		{"2.0", advisory("introduced=1.0 introduced=2.0 fixed=2.0 fixed=3.0"), Match{Affected: true, Fixed: "3.0"}},
		{"1.9", advisory("introduced=1.0 limit=2.0"), Match{Affected: true}},
		{"2.0", advisory("introduced=1.0 limit=2.0"), Match{}},
		{"1.0.0", advisory("", "1.0"), Match{Affected: true}},
		{"1.0", advisory("introduced=0 fixed=2.0-fearow"), Match{Affected: true, Fixed: "2.0-fearow"}},
		{"2.0", advisory("introduced=0 fixed=2.0-fearow"), Match{Unknown: true}},
		{"1.7-fearow", two, Match{}},
		{"main", two, Match{Unknown: true}},
		{"main", advisory("introduced=0"), Match{Affected: true}},
		{"1.0", advisory("introduced=0 fixed=soon"), Match{Unknown: true}},
	} {
		if got := In("pypi", c.version, c.advisory); got.Affected != c.want.Affected || got.Unknown != c.want.Unknown || got.Fixed != c.want.Fixed {
			t.Errorf("%s in %v: got %+v, want %+v", c.version, c.advisory.Ranges, got, c.want)
		}
	}
}

func TestAConstraintExcludesOnlyWhatItCertainlyDoes(t *testing.T) {
	for _, c := range [][4]string{
		{"npm", "^1.2.0 || ~3.1", "1.9.0", "2.0.0"},
		{"cargo", "0.4", "0.4.20+wasi", "0.5.0"},
		{"pypi", ">=1,<2", "1.5.post1", "2.0"},
		{"pypi", "^1.2", "1.9", "2.0"},
		{"pypi", "~=1.2", "1.9", "2.0"},
		{"pypi", "1.2", "1.2.0", "1.3"},
		{"gem", "~> 1.2, >= 1.2.1", "1.9.0.1", "1.2.0"},
		{"composer", "~1.2|^3.0", "v1.9.0", "2.0.0"},
	} {
		if Excludes(c[0], c[1], c[2]) || !Excludes(c[0], c[1], c[3]) {
			t.Errorf("%s %s should allow %s and not %s", c[0], c[1], c[2], c[3])
		}
	}
	for _, constraint := range []string{"latest", "catalog:", "*", "", "next"} {
		if Excludes("npm", constraint, "1.0.0") {
			t.Errorf("%q excludes a version", constraint)
		}
	}
}

func FuzzVersions(f *testing.F) {
	f.Add("1.0.0-rc.1", "~> 1.2, >=1 || ^2")
	f.Fuzz(func(t *testing.T, a, b string) {
		for ecosystem := range systems {
			Excludes(ecosystem, b, a)
			Exact(ecosystem, b)
			Compare(ecosystem, a, b)
			if !In(ecosystem, a, advisories.Advisory{Versions: []string{b, a}}).Affected {
				t.Errorf("%s: %q is listed, and not affected", ecosystem, a)
			}
		}
	})
}
