package cue

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/universal-agent-harness/uah/internal/own"
)

// maxReadings bounds the patterns that one can stand for. Each folder with brackets doubles them.
const maxReadings = 32

// Readings returns the patterns together with what else each may mean as it was typed: src/app/[id]
// is also the folder with that very name. Code that matches globs by other means than [Globs.Match] takes these.
func (g Globs) Readings(own.Key) Globs {
	if !slices.ContainsFunc(g, isAmbiguous) {
		return g
	}
	var all Globs
	for _, pattern := range g {
		for _, spelling := range spellings(pattern) {
			for _, reading := range withLiteralNames(spelling) {
				if !slices.Contains(all, reading) && doublestar.ValidatePattern(reading) {
					all = append(all, reading)
				}
			}
		}
	}
	return all
}

func isAmbiguous(pattern string) bool {
	return strings.ContainsFunc(pattern, func(r rune) bool { return r == '[' || r == '{' || r == '\\' || r == ' ' || r > '~' })
}

// spellings adds the pattern without stray spaces, with Windows' separators, and with accents as macOS and others store them.
func spellings(pattern string) []string {
	tidy := strings.TrimSpace(pattern)
	if strings.Contains(tidy, "{") {
		tidy = strings.NewReplacer(", ", ",", "{ ", "{", " }", "}").Replace(tidy)
	}
	// An escaped bracket comes in a pair, and a separator does not come before a closing one.
	if !strings.Contains(tidy, `\]`) && !strings.Contains(tidy, `\}`) {
		tidy = strings.ReplaceAll(tidy, `\`, "/")
	}
	if tidy = path.Clean(tidy); tidy == "." {
		tidy = "**"
	}
	return slices.Compact([]string{pattern, tidy, norm.NFC.String(tidy), norm.NFD.String(tidy)})
}

var escapeBrackets = strings.NewReplacer("[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// withLiteralNames reads each part of a pattern that has brackets both as a pattern and as a name.
func withLiteralNames(pattern string) []string {
	readings := []string{""}
	for part := range strings.SplitAfterSeq(pattern, "/") {
		// Braces round a comma are alternatives, and nobody's file name.
		isName := strings.ContainsAny(part, "[{") && !strings.ContainsAny(part, `\,`)
		var literal []string
		for i, start := range readings {
			if isName {
				literal = append(literal, start+escapeBrackets.Replace(part))
			}
			readings[i] = start + part
		}
		if len(readings) >= maxReadings && isName {
			// The first reading has no literal part, and the last has only those.
			literal = literal[len(literal)-1:]
		}
		readings = append(readings, literal...)
	}
	return readings
}
