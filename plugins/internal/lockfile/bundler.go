package lockfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

var bundlerSources = map[string]Origin{"GEM": Registry, "PATH": Own, "GIT": Elsewhere, "PLUGIN SOURCE": Elsewhere}

func readBundler(text []byte) (*Lock, error) {
	const gemIndent, needIndent = 4, 6
	g, section, known := newGraph("gem"), "", false
	for number, line := range numbered(text) {
		origin, isSource := bundlerSources[section]
		name, version, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch indent := indentOf(line); {
		case line == "" || name[0] == '#':
		case indent == 0:
			section, known = line, known || line == "GEM" || line == "DEPENDENCIES"
		case section == "DEPENDENCIES":
			g.direct = append(g.direct, strings.TrimSuffix(name, "!"))
		case !isSource || strings.HasSuffix(name, ":"):
		case indent == gemIndent && strings.HasPrefix(version, "(") && strings.HasSuffix(version, ")"):
			// A platform may follow the version, as in 1.16.0-x86_64-linux.
			version, _, _ = strings.Cut(strings.Trim(version, "()"), "-")
			if last := len(g.Packages) - 1; last < 0 || g.Packages[last].Name != name || g.Packages[last].Version != version {
				g.add(Package{Name: name, Version: version, Origin: origin, Line: number}, name)
			}
		case indent == needIndent && len(g.Packages) > 0:
			g.need(len(g.Packages)-1, name)
		default:
			return nil, fmt.Errorf("%d: expected a gem and its version, after four spaces", number)
		}
	}
	if !known {
		return nil, errors.New("1: not a Bundler lock file")
	}
	// Bundler lists what the Gemfile asks for on other platforms, and does not lock it. Nor does it lock itself.
	for _, name := range g.direct {
		if _, locked := g.positions[name]; !locked {
			g.Exempt = append(g.Exempt, name)
		}
	}
	return g.finish(), nil
}

// readGemfile reads the plain calls of gem. A Gemfile is a program, so one under a condition is marked as such.
func readGemfile(m *Manifest, text []byte) error {
	conditionIndent := -1
	for _, line := range numbered(text) {
		code, _, _ := strings.Cut(strings.TrimSpace(line), " #")
		word, arguments, _ := strings.Cut(strings.Replace(code, "(", " ", 1), " ")
		switch indent := indentOf(line); {
		case word == "gem":
			r := gemRequirement(arguments)
			r.Conditional = conditionIndent >= 0 || strings.Contains(code, " if ") || strings.Contains(code, " unless ")
			if r.Name != "" {
				m.Requirements = append(m.Requirements, r)
			}
		case conditionIndent < 0 && slices.Contains([]string{"if", "unless", "case", "def", "=begin"}, word):
			conditionIndent = indent
		case (word == "end" || word == "=end") && indent <= conditionIndent:
			conditionIndent = -1
		}
	}
	return nil
}

func gemRequirement(arguments string) Requirement {
	var quoted []string
	for argument := range strings.SplitSeq(strings.TrimSuffix(arguments, ")"), ",") {
		argument = strings.TrimSpace(argument)
		if argument == "" || argument[0] != '"' && argument[0] != '\'' {
			break
		}
		content, _, _ := strings.Cut(argument[1:], argument[:1])
		quoted = append(quoted, content)
	}
	if len(quoted) == 0 || strings.Contains(quoted[0], "#") {
		return Requirement{}
	}
	return Requirement{Name: quoted[0], Constraint: strings.Join(quoted[1:], ", ")}
}
