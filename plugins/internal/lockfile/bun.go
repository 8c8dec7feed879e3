package lockfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/universal-agent-harness/uah/plugins/internal/jsontext"
)

// maxBrackets keeps a parser that has no limit of its own from using up the stack.
const maxBrackets = 1000

func readBun(text []byte) (*Lock, error) {
	var lock struct {
		LockfileVersion     *int
		Workspaces          map[string]npmEntry
		Packages            map[string][]json.RawMessage
		Overrides           table
		TrustedDependencies []string
	}
	if err := checkDepth(text); err != nil {
		return nil, err
	}
	plain, err := hujson.Standardize(slices.Clone(text))
	if err != nil {
		return nil, placed(err)
	}
	if err := jsontext.Decode(plain, &lock); err != nil {
		return nil, err
	}
	if lock.LockfileVersion == nil {
		return nil, errors.New("1: not a Bun lock file")
	}
	g, lines := newGraph("npm"), keyLines(text)
	g.Exempt = sortedKeys(lock.Overrides)
	for _, folder := range sortedKeys(lock.Workspaces) {
		workspace := lock.Workspaces[folder]
		g.member(folder, workspace.asked())
		for _, name := range workspace.all() {
			g.direct = append(g.direct, nearestKey(lock.Packages, workspace.Name, name))
		}
	}
	for _, key := range sortedKeys(lock.Packages) {
		p, needs, ok := bunPackage(key, lock.Packages[key])
		if p.Line = lines[key]; !ok {
			return nil, fmt.Errorf("%d: the entry of %s does not start with its name and version", max(p.Line, 1), key)
		}
		p.Script = slices.Contains(lock.TrustedDependencies, p.Name)
		position := g.add(p, key)
		for _, name := range needs.all() {
			g.need(position, nearestKey(lock.Packages, key, name))
		}
	}
	return g.finish(), checkMajor("Bun lock file", strconv.Itoa(*lock.LockfileVersion), 2)
}

// bunPackage reads a list that starts with "name@version", and has its dependencies in its first object.
func bunPackage(key string, entry []json.RawMessage) (p Package, needs npmNeeds, ok bool) {
	var spec string
	if len(entry) == 0 || json.Unmarshal(entry[0], &spec) != nil {
		return p, needs, false
	}
	if p.Name, p.Version = SplitNPM(spec); key != p.Name && !strings.HasSuffix(key, "/"+p.Name) {
		p.Alias = key
	}
	if p.Origin = npmOrigin(p.Version); p.Origin != Registry {
		p.Version = ""
	}
	if i := slices.IndexFunc(entry, func(item json.RawMessage) bool { return item[0] == '{' }); i >= 0 {
		return p, needs, json.Unmarshal(entry[i], &needs) == nil
	}
	return p, needs, true
}

// npmOrigin reads what stands in a version's place, such as "workspace:*" or "github:a/b".
func npmOrigin(version string) Origin {
	protocol, _, found := strings.Cut(version, ":")
	switch {
	case strings.HasSuffix(version, "gz"):
		return Elsewhere
	case found && slices.Contains([]string{"workspace", "file", "link", "portal", "root"}, protocol):
		return Own
	case protocol == "npm" || protocol == "catalog" || protocol == "patch":
		return Registry
	case found || strings.Contains(version, "/"):
		return Elsewhere
	}
	return Registry
}

// nearestKey finds a dependency under its parent's key, such as "a/b", or else under that of a package above.
func nearestKey(packages map[string][]json.RawMessage, from, name string) string {
	for from != "" {
		slash := strings.LastIndexByte(from, '/')
		isScope := strings.HasPrefix(from[slash+1:], "@")
		if !isScope && packages[from+"/"+name] != nil {
			return from + "/" + name
		}
		from = from[:max(slash, 0)]
	}
	return name
}

func checkDepth(text []byte) error {
	depth := 0
	for offset, c := range text {
		switch c {
		case '[', '{':
			if depth++; depth > maxBrackets {
				return fmt.Errorf("%d: brackets are nested more than %d deep", lineAt(text, offset), maxBrackets)
			}
		case ']', '}':
			depth = max(depth-1, 0)
		}
	}
	return nil
}

// placed rewords a parser's "yaml: line 3: cause" or "hujson: line 3, column 1: cause" to start with the line.
func placed(err error) error {
	_, cause, _ := strings.Cut(err.Error(), ": ")
	if rest, ok := strings.CutPrefix(cause, "line "); ok {
		return errors.New(strings.Replace(rest, ", column ", ":", 1))
	}
	return errors.New("1: " + cause)
}
