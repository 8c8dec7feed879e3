package basetests

import (
	"bytes"
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// A restoreFunc gives a file that holds more than tests the base's part in them, and keeps the rest as the change has it.
// It reports whether that part differs.
type restoreFunc func(before, after []byte) (restored []byte, differs bool)

func restorer(name string) restoreFunc {
	switch base := path.Base(name); {
	case base == "package.json":
		return restorePackage
	case base == "pyproject.toml":
		return restoreTOML("tool.pytest")
	case base == "Cargo.toml":
		return restoreCargo
	case strings.HasSuffix("/"+name, "/.cargo/config.toml"):
		return restoreTOML("target", "env", "build.rustflags")
	case base == "setup.cfg", base == "tox.ini":
		return restoreIf(`(?m)^\[(tool:)?pytest\].*(\n($|[^\[].*))*`)
	case strings.HasPrefix(base, "vite.config."):
		return restoreIf(`(?s)\btest\s*:.*`)
	case base == "pom.xml":
		return restoreBuild(`(?s)<dependencies>.*?</dependencies>|<version>.*?</version>|<[\w.-]+\.version>.*?>`)
	case strings.HasSuffix(base, ".gradle"), strings.HasSuffix(base, ".gradle.kts"):
		return restoreBuild(`(?ms)^dependencies\s*\{.*?^\}|^version\b[^\n]*`)
	}
	return nil
}

// restoreIf takes the base's whole file if the part that the pattern matches differs.
func restoreIf(pattern string) restoreFunc {
	return func(before, after []byte) ([]byte, bool) {
		part := regexp.MustCompile(pattern)
		return before, !slices.Equal(words(part.Find(sdk.Text(before))), words(part.Find(sdk.Text(after))))
	}
}

func words(text []byte) []string { return strings.Fields(string(text)) }

// restoreBuild takes the base's build file, with the change's dependencies and versions, which the pattern matches.
func restoreBuild(pattern string) restoreFunc {
	return func(before, after []byte) ([]byte, bool) {
		kept := regexp.MustCompile(pattern)
		if before == nil || slices.Equal(words(kept.ReplaceAll(before, nil)), words(kept.ReplaceAll(after, nil))) {
			return after, false
		}
		// Parts are paired by how they open, in order. One that the change has added, such as a plugin's version, has no place.
		opening := func(part []byte) string {
			return string(part[:bytes.IndexAny(append(slices.Clone(part), ' '), "> {=")])
		}
		group := func(text []byte) map[string][][]byte {
			parts := map[string][][]byte{}
			for _, part := range kept.FindAll(text, -1) {
				parts[opening(part)] = append(parts[opening(part)], part)
			}
			return parts
		}
		old, now, seen := group(before), group(after), map[string]int{}
		return kept.ReplaceAllFunc(before, func(part []byte) []byte {
			kind := opening(part)
			if seen[kind]++; len(old[kind]) == len(now[kind]) {
				return now[kind][seen[kind]-1]
			}
			return part
		}), true
	}
}

// restorePackage keeps the order of what it does not touch, since that of "exports" has a meaning.
func restorePackage(before, after []byte) ([]byte, bool) {
	var old, now map[string]json.RawMessage
	if json.Unmarshal(sdk.Text(before), &old) != nil || json.Unmarshal(sdk.Text(after), &now) != nil || now == nil {
		return after, false // The tests gate says what is wrong with it.
	}
	differs := TestScript(before) != TestScript(after)
	for _, key := range []string{"scripts", "jest", "mocha", "vitest", "ava"} {
		var was, is any
		_, _ = json.Unmarshal(old[key], &was), json.Unmarshal(now[key], &is) // A missing key stays nil.
		differs = differs || key != "scripts" && !reflect.DeepEqual(was, is)
		if delete(now, key); was != nil {
			now[key] = old[key]
		}
	}
	restored, err := json.Marshal(now)
	return restored, differs && err == nil
}

// TestScript returns a package.json's test script, with the text of each other script that it leads to.
func TestScript(manifest []byte) string {
	var parsed struct{ Scripts map[string]string }
	_ = json.Unmarshal(sdk.Text(manifest), &parsed) // It then has no scripts.
	names := []string{"pretest", "test"}
	var script strings.Builder
	for i := 0; i < len(names); i++ {
		script.WriteString(parsed.Scripts[names[i]] + "\n")
		for word := range strings.FieldsSeq(parsed.Scripts[names[i]]) {
			if parsed.Scripts[word] != "" && !slices.Contains(names, word) {
				names = append(names, word)
			}
		}
	}
	return script.String()
}

type table = map[string]any

func restoreTOML(keys ...string) restoreFunc {
	return func(before, after []byte) ([]byte, bool) {
		return editTOML(before, after, func(old, now table) bool { return restoreKeys(old, now, keys...) })
	}
}

func editTOML(before, after []byte, edit func(old, now table) bool) ([]byte, bool) {
	old, now := table{}, table{}
	if toml.Unmarshal(sdk.Text(before), &old) != nil || toml.Unmarshal(sdk.Text(after), &now) != nil || !edit(old, now) {
		return after, false
	}
	restored, err := toml.Marshal(now)
	return restored, err == nil
}

// restoreKeys copies values by their dotted names, and reports whether any differed.
func restoreKeys(old, now table, keys ...string) (differs bool) {
	for _, key := range keys {
		first, rest, nested := strings.Cut(key, ".")
		switch {
		case nested:
			from, _ := old[first].(table)
			to, _ := now[first].(table)
			if to = maps.Collect(maps.All(to)); restoreKeys(from, to, rest) {
				now[first], differs = to, true
			}
		case !reflect.DeepEqual(old[key], now[key]):
			if delete(now, key); old[key] != nil {
				now[key] = old[key]
			}
			differs = true
		}
	}
	return differs
}

func restoreCargo(before, after []byte) ([]byte, bool) {
	return editTOML(before, after, func(old, now table) bool {
		differs := restoreKeys(old, now, "package.autotests", "lib.test", "lib.doctest", "lib.harness", "test", "profile.test")
		was, _ := old["bin"].([]any)
		is, _ := now["bin"].([]any)
		for i, program := range is {
			var from table
			if i < len(was) {
				from, _ = was[i].(table)
			}
			if to, ok := program.(table); ok && restoreKeys(from, to, "test", "harness") {
				differs = true
			}
		}
		return restoreDefaultFeatures(old, now) || differs
	})
}

// restoreDefaultFeatures switches on again each feature that is still there, since tests may be compiled only with it.
func restoreDefaultFeatures(old, now table) (differs bool) {
	was, _ := old["features"].(table)
	is, _ := now["features"].(table)
	defaults, _ := was["default"].([]any)
	for _, feature := range defaults {
		name, _ := feature.(string)
		if current, _ := is["default"].([]any); is[name] != nil && !slices.Contains(current, any(name)) {
			is["default"], differs = append(current, name), true
		}
	}
	return differs
}
