package versions

import (
	"strings"

	"deps.dev/util/semver"
)

// Excludes reports whether a manifest's constraint certainly rules a version out.
// It is false for what cannot be told, such as a tag, a branch or a catalogue's entry.
func Excludes(ecosystem, constraint, version string) bool {
	defer surviveLibrary()
	system := systems[ecosystem]
	if constraint == "" || len(constraint) > maxLength || len(version) > maxLength {
		return false
	}
	switch {
	case ecosystem == "composer":
		system, constraint = semver.NPM, composerAsNPM(constraint)
	case ecosystem == "pypi" && strings.ContainsAny(constraint, "^|"), ecosystem == "pypi" && constraint[0] == '~' && !strings.HasPrefix(constraint, "~="):
		system, constraint = semver.NPM, strings.ReplaceAll(constraint, ",", " ") // Poetry's operators are npm's.
	case ecosystem == "pypi" && constraint[0] >= '0' && constraint[0] <= '9':
		constraint = "==" + constraint
	}
	if !strings.Contains(constraint, "+") {
		version, _, _ = strings.Cut(version, "+")
	}
	allowed, err := system.ParseConstraint(constraint)
	if err != nil {
		return false
	}
	parsed, err := system.Parse(version)
	// Package managers differ on when a pre-release will do.
	return err == nil && !parsed.IsPrerelease() && !allowed.MatchVersion(parsed) && !allowed.MatchVersionPrerelease(parsed)
}

// composerAsNPM rewrites Composer's separators, and its ~1.2, which allows all of version 1 from there on.
func composerAsNPM(constraint string) string {
	words := strings.Fields(strings.NewReplacer("||", " || ", "|", " || ", ",", " ").Replace(constraint))
	for i, word := range words {
		if from, ok := strings.CutPrefix(word, "~"); ok && strings.Count(from, ".") == 1 {
			major, _, _ := strings.Cut(from, ".")
			words[i] = ">=" + from + " <=" + major
		} else if word[0] == '>' && !strings.HasPrefix(word, ">=") {
			words[i] = ">=" + word[1:] // To npm, >1.2 leaves out 1.2.1.
		}
	}
	return strings.Join(words, " ")
}

// Exact returns the one version that a request such as "npm install a@1.2.3" allows, or "".
func Exact(ecosystem, constraint string) string {
	version := strings.TrimLeft(constraint, "= ")
	switch {
	case ecosystem == "cargo" && version == constraint, // A bare version there means "or a later one".
		(ecosystem == "npm" || ecosystem == "golang" || ecosystem == "cargo") && strings.Count(version, ".") < 2,
		version == "" || parse(ecosystem, version) == nil:
		return ""
	}
	return version
}
