package claims

import (
	"strings"
	"testing"
)

func TestAPhraseCountsOnlyWhereItIsAsserted(t *testing.T) {
	for text, line := range map[string]int{
		"It is production-ready.":                                1,
		"# Title\n\nA **Production**\nready server":              3,
		"It is not slow, and is production ready":                1,
		"It is not slow. Production-ready too":                   1,
		"Not only is it production-ready":                        1,
		"- no setup\n- production-ready":                         2,
		"- item\n\n    production-ready":                         3,
		"```\ncode\n```\nproduction-ready":                       4,
		"A 5\" disk.\n\nIt is production-ready for a \" b":       3,
		"> [!NOTE]\n> It is production-ready":                    2,
		"It's production-ready, and that's that":                 1,
		"We promise 99.9% uptime":                                1,
		"It is not yet production-ready.":                        0,
		"This isn’t a production-ready tool":                     0,
		"It is far from production-ready":                        0,
		"Never call it production-ready":                         0,
		"Avoid \"production-ready\" and “production ready”":      0,
		"Avoid 'production-ready' here":                          0,
		"Run `production-ready --now`":                           0,
		"````\n```\nproduction-ready\n````":                      0,
		"Code:\n\n    production-ready":                          0,
		"> They said it was production-ready":                    0,
		"[a](https://example.com/production-ready)":              0,
		"<!-- production-ready\n\n-->":                           0,
		"It is in production. Ready or not, preproduction ready": 0,
	} {
		found := phrases(withoutCode(text, false), []string{"production-ready", "99.9% uptime"})
		if len(found) != min(line, 1) || line > 0 && found[0].Line != line {
			t.Errorf("%q: got %+v", text, found)
		}
	}
}

func TestACitationAgreesToThePrecisionWritten(t *testing.T) {
	facts := known{
		Claims:  map[string]struct{ Status string }{"a": {"operational"}},
		Results: map[string]struct{ Metrics map[string]float64 }{"g": {map[string]float64{"recall@5": 0.706, "passed": 1234, "coverage": 82.4}}},
	}
	for text, want := range map[string]bool{
		"recall@5 is **0.71** <!-- metric: g recall@5 -->": true,
		"| 70.6 % | <!-- metric: g recall@5 -->":           true,
		"0.71 on recall@5 <!--metric: g recall@5-->":       true,
		"1,234 tests <!-- metric: g passed -->":            true,
		"82% <!-- metric: g coverage -->":                  true,
		"| **Operational** <!-- claim: a --> |":            true,
		"0.70 <!-- metric: g recall@5 -->":                 false,
		"1,235 <!-- metric: g passed -->":                  false,
		"1 <!-- metric: g unknown -->":                     false,
		"many <!-- metric: g passed -->":                   false,
		"| operational | target <!-- claim: a -->":         false,
		"not operational <!-- claim: a -->":                false,
		"operational <!-- claim: b -->":                    false,
	} {
		if found := facts.citations(text); len(found) != 1 || found[0].Facts["agrees"] != want {
			t.Errorf("%q: got %+v", text, found)
		}
	}
}

func FuzzPage(f *testing.F) {
	f.Add("# a\n\n```\nb\n```\n1.5% <!-- metric: g m --> is \"c\" `d` not a b", "a b")
	f.Fuzz(func(t *testing.T, text, phrase string) {
		page := withoutCode(text, false)
		for _, finding := range append(known{}.citations(page), phrases(page, []string{phrase})...) {
			if finding.Line < 1 || finding.Line > strings.Count(text, "\n")+1 {
				t.Errorf("line %d is outside the page", finding.Line)
			}
		}
	})
}
