package cue

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"github.com/bmatcuk/doublestar/v4"

	"github.com/universal-agent-harness/uah/internal/own"
)

// Globs are patterns over slash-separated paths relative to the repository's root.
// * stays inside one folder and ** crosses any number of them, or none.
type Globs []string

// Match reports whether a pattern matches the file or a folder that holds it,
// so that excluding "src/billing" is not a rule that never applies.
func (g Globs) Match(file string) bool {
	for _, pattern := range g.Readings(own.Key{}) {
		for name := file; name != "." && name != "/"; name = path.Dir(name) {
			if doublestar.MatchUnvalidated(pattern, name) {
				return true
			}
		}
	}
	return false
}

// UnmarshalJSON takes one pattern or a list, as people type them: "./src/" and `src\**` are both "src/**".
func (g *Globs) UnmarshalJSON(data []byte) error {
	patterns := []string{""}
	if json.Unmarshal(data, &patterns) != nil {
		if err := json.Unmarshal(data, &patterns[0]); err != nil {
			return err
		}
	}
	for i, pattern := range patterns {
		patterns[i] = cleanGlob(pattern)
	}
	*g = patterns
	return nil
}

func cleanGlob(pattern string) string {
	// Beside a slash, a backslash is an escape, as in app/\[id\]/**.
	if !strings.Contains(pattern, "/") {
		pattern = strings.ReplaceAll(pattern, `\`, "/")
	}
	if pattern == "." || strings.HasSuffix(pattern, "/") {
		pattern += "/**"
	}
	return path.Clean(pattern)
}

func globFault(pattern string) string {
	clean := cleanGlob(pattern)
	switch {
	case strings.TrimSpace(pattern) == "":
		return `it is empty; "**" matches every file`
	case !doublestar.ValidatePattern(clean):
		return "close each [ and {, or write \\\\[ for the character itself"
	case path.IsAbs(clean) || slices.Contains(strings.Split(clean, "/"), ".."):
		return `write it from the repository's root, such as "src/**"`
	case strings.HasPrefix(clean, "!"):
		return "there is no negation; list what to leave out under exclude"
	}
	return ""
}

// checkGlobs checks every field below value that the schema marks with @glob or @files.
func checkGlobs(value cue.Value, p place, files sources) []Error {
	marked := hasAttribute(value, "glob") || hasAttribute(value, "files")
	var faults []Error
	check := func(value cue.Value, p place) {
		if pattern, err := value.String(); marked && err == nil && globFault(pattern) != "" {
			faults = append(faults, files.fault(p, "%s: bad glob %q: %s", p, pattern, globFault(pattern)))
		}
	}
	value, _ = value.Default()
	switch value.Kind() {
	case cue.StructKind:
		for fields, err := value.Fields(); err == nil && fields.Next(); {
			faults = append(faults, checkGlobs(fields.Value(), p.then(fields.Selector().Unquoted()), files)...)
		}
	case cue.ListKind:
		items, err := value.List()
		for i := 0; err == nil && items.Next(); i++ {
			check(items.Value(), p.then(i))
			faults = append(faults, checkGlobs(items.Value(), p.then(i), files)...)
		}
	default:
		check(value, p)
	}
	return faults
}

func hasAttribute(value cue.Value, name string) bool {
	attribute := value.Attribute(name)
	return attribute.Err() == nil
}
