// Package versions orders versions as each ecosystem does, and finds them in advisories' ranges and manifests' constraints.
package versions

import (
	"cmp"
	"slices"
	"strings"

	"deps.dev/util/semver"

	"github.com/universal-agent-harness/uah/internal/advisories"
)

// maxLength keeps a made-up version or constraint from costing much.
const maxLength = 256

// Composer orders dev, alpha, beta, RC, a release and a patch as Python orders its own, so it borrows that system.
var systems = map[string]semver.System{
	"cargo": semver.Cargo, "composer": semver.PyPI, "gem": semver.RubyGems, "golang": semver.Go,
	"maven": semver.Maven, "npm": semver.NPM, "nuget": semver.NuGet, "pypi": semver.PyPI,
}

// parse returns nil for what has no place in the order, such as the name of a branch.
func parse(ecosystem, version string) *semver.Version {
	defer surviveLibrary()
	switch ecosystem {
	case "golang":
		version = "v" + strings.TrimPrefix(version, "v")
	case "composer":
		version = composerAsPython(version)
	}
	if len(version) > maxLength {
		return nil
	}
	parsed, err := systems[ecosystem].Parse(version)
	if err != nil || parsed.IsWildcard() {
		return nil
	}
	return parsed
}

// surviveLibrary makes its caller return zero values when the library panics, as it does on some broken versions.
func surviveLibrary() { _ = recover() } // It is itself deferred.

func composerAsPython(version string) string {
	version, _, _ = strings.Cut(strings.TrimSuffix(strings.ToLower(version), "-stable"), "+")
	for _, word := range []string{"patch", "pl", "p"} {
		if before, after, found := strings.Cut(version, word); found && strings.Trim(after, ".-0123456789") == "" {
			return before + "post" + after
		}
	}
	return version
}

// Compare orders two versions. It reports false if either has no place in the order.
func Compare(ecosystem, a, b string) (order int, ok bool) {
	first, second := parse(ecosystem, a), parse(ecosystem, b)
	if first == nil || second == nil {
		return 0, false
	}
	return first.Compare(second), true
}

// Match is how a version stands to an advisory.
type Match struct {
	Affected bool
	// Unknown is true if it is not shown to be affected, and some version could not be ordered.
	Unknown bool
	// Fixed is the first later version that is not affected, or "".
	Fixed string
}

// In evaluates an advisory as the OSV schema says to.
func In(ecosystem, version string, advisory advisories.Advisory) Match {
	own := parse(ecosystem, version)
	match := Match{Affected: slices.ContainsFunc(advisory.Versions, func(listed string) bool {
		other := parse(ecosystem, listed)
		return listed == version || own != nil && other != nil && own.Compare(other) == 0
	})}
	for _, events := range advisory.Ranges {
		at, points, ok := place(ecosystem, version, events)
		if !ok {
			match.Affected, match.Unknown = match.Affected || isWhole(events), true
			continue
		}
		if within, fixed := locate(at, points); within {
			if later, _ := Compare(ecosystem, fixed, match.Fixed); match.Fixed == "" || later > 0 {
				match.Fixed = fixed
			}
			match.Affected = true
		}
	}
	if match.Unknown = match.Unknown && !match.Affected; match.Fixed != "" && ecosystem == "golang" {
		match.Fixed = "v" + strings.TrimPrefix(match.Fixed, "v")
	}
	return match
}

// Whole reports whether an advisory affects every version.
func Whole(advisory advisories.Advisory) bool { return slices.ContainsFunc(advisory.Ranges, isWhole) }

func isWhole(events []advisories.Event) bool {
	return len(events) == 1 && events[0] == advisories.Event{Kind: advisories.Introduced, Version: "0"}
}

// Unending reports whether an advisory affects the newest version, whichever that is.
func Unending(advisory advisories.Advisory) bool {
	return slices.ContainsFunc(advisory.Ranges, func(events []advisories.Event) bool {
		open := 0
		for _, event := range events {
			if event.Kind == advisories.Introduced {
				open++
			} else {
				open--
			}
		}
		return open > 0
	})
}

// point is an event with its version parsed. That is nil for "0", which comes before all others.
type point struct {
	advisories.Event
	at *semver.Version
}

// ranks orders events at one version: a range may end where the next starts, and may hold that version alone.
var ranks = map[string]int{advisories.Fixed: 0, advisories.Introduced: 1, advisories.LastAffected: 2}

// release parses only the numbers that a version starts with, as 5.0.0 of 5.0.0-beta-1.0.
func release(ecosystem, version string) *semver.Version {
	version = strings.TrimPrefix(version, "v")
	rest := strings.TrimLeft(version, "0123456789.")
	if strings.HasPrefix(rest, "x") || strings.HasPrefix(rest, "*") { // 1.x-dev is a branch.
		return nil
	}
	return parse(ecosystem, strings.TrimSuffix(version[:len(version)-len(rest)], "."))
}

// place parses a version, and a range's events in order. One that breaks its ecosystem's rules
// goes by its release, so long as it need not be told from another version of that release.
func place(ecosystem, version string, events []advisories.Event) (at *semver.Version, points []point, ok bool) {
	exact, near := parse(ecosystem, version), release(ecosystem, version)
	if at = cmp.Or(exact, near); at == nil {
		return nil, nil, false
	}
	for _, event := range events {
		p := point{Event: event}
		switch {
		case event.Kind == advisories.Limit && strings.Contains(event.Version, "*"):
			continue
		case event.Kind != advisories.Introduced || event.Version != "0":
			if p.at = parse(ecosystem, event.Version); p.at == nil || exact == nil {
				bound := release(ecosystem, event.Version)
				if bound == nil || near == nil || bound.Compare(near) == 0 {
					return nil, nil, false
				}
				p.at = cmp.Or(p.at, bound)
			}
		}
		points = append(points, p)
	}
	slices.SortStableFunc(points, func(a, b point) int {
		if by := compareFrom(a.at, b.at); by != 0 {
			return by
		}
		return ranks[a.Kind] - ranks[b.Kind]
	})
	return at, points, true
}

func compareFrom(a, b *semver.Version) int {
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil:
		return -1
	case b == nil:
		return 1
	}
	return a.Compare(b)
}

func locate(version *semver.Version, points []point) (within bool, fixed string) {
	limited, belowLimit := false, false
	for _, p := range points {
		switch side := compareFrom(version, p.at); {
		case p.Kind == advisories.Limit:
			limited, belowLimit = true, belowLimit || side < 0
		case p.Kind == advisories.Introduced && side >= 0:
			within = true
		case p.Kind == advisories.Fixed && side >= 0, p.Kind == advisories.LastAffected && side > 0:
			within = false
		case p.Kind == advisories.Fixed && fixed == "":
			fixed = p.Version
		}
	}
	return within && (!limited || belowLimit), fixed
}
