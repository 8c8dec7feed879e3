package lockfile

import (
	"errors"
	"fmt"
	"strings"
)

// yarnEntry is one block of a yarn.lock. Yarn 1's own format and the YAML of later versions are laid out alike.
type yarnEntry struct {
	line int
	// keys are the requests that it answers, such as "left-pad@^1.0.0".
	keys   []string
	fields map[string]string
	needs  []string
}

func readYarn(text []byte) (*Lock, error) {
	entries, err := yarnEntries(text)
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 && !strings.Contains(string(text), "yarn lockfile") {
		return nil, errors.New("1: the file is empty or cut short")
	}
	g := newGraph("npm")
	for _, entry := range entries {
		if entry.keys[0] == "__metadata" {
			continue
		}
		if entry.fields["version"] == "" {
			return nil, fmt.Errorf("%d: %s has no version", entry.line, entry.keys[0])
		}
		g.need(g.add(entry.resolved(), entry.keys...), entry.needs...)
	}
	return g.finish(), nil
}

func yarnEntries(text []byte) ([]yarnEntry, error) {
	var entries []yarnEntry
	section, fieldIndent := "", 0
	for number, line := range numbered(text) {
		content, indent := strings.TrimSpace(line), indentOf(line)
		switch {
		case content == "" || content[0] == '#' || content == "---":
		case indent == 0 && strings.HasSuffix(content, ":"):
			entry := yarnEntry{line: number, fields: map[string]string{}}
			for key := range strings.SplitSeq(strings.TrimSuffix(content, ":"), ",") {
				entry.keys = append(entry.keys, yarnKey(SplitNPM(strings.Trim(key, ` "'`))))
			}
			entries, fieldIndent = append(entries, entry), 0
		case indent == 0 || entries == nil:
			return nil, fmt.Errorf("%d: this line is no part of a Yarn lock file", number)
		case fieldIndent == 0 || indent <= fieldIndent:
			name, value := yarnPair(content)
			entries[len(entries)-1].fields[name], section, fieldIndent = value, name, indent
		case section == "dependencies" || section == "optionalDependencies":
			last := &entries[len(entries)-1]
			last.needs = append(last.needs, yarnKey(yarnPair(content)))
		}
	}
	return entries, nil
}

func yarnPair(content string) (name, value string) {
	name, value, _ = strings.Cut(content, " ")
	return strings.Trim(name, `"':`), strings.Trim(value, ` "'`)
}

// yarnKey drops the default protocol, which Yarn writes in some places and not in others.
func yarnKey(name, request string) string {
	if rest, ok := strings.CutPrefix(request, "npm:"); ok && !strings.Contains(rest, "@") {
		request = rest
	}
	return strings.TrimSuffix(name+"@"+request, "@")
}

func (e yarnEntry) resolved() Package {
	called, request := SplitNPM(e.keys[0])
	p := Package{Name: called, Version: e.fields["version"], Line: e.line}
	if resolution := e.fields["resolution"]; resolution != "" {
		p.Name, request = SplitNPM(resolution)
	} else if target, aliased := strings.CutPrefix(request, "npm:"); aliased {
		p.Name, request = SplitNPM(target)
	}
	if p.Name != called {
		p.Alias = called
	}
	p.Origin = npmOrigin(request)
	return p
}
