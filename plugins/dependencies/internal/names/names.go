// Package names finds the package that a name may be a slip for.
package names

import (
	"embed"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/advisories"
)

// lists holds, for each ecosystem, well-known packages in order of use. README.md says where they come from.
//
//go:embed *.txt
var lists embed.FS

// shortest is the length below which nearly any name is one slip from another.
const shortest = 5

// Known holds the names of one ecosystem that a new one is compared with.
type Known struct {
	ecosystem string
	real      map[string]bool
	// targets holds the names that are worth imitating, by length. The project's own come first.
	targets map[int][]string
}

// New returns an ecosystem's well-known names, with those that a project already depends on.
func New(ecosystem string, used []string) *Known {
	k := &Known{ecosystem: ecosystem, real: map[string]bool{}, targets: map[int][]string{}}
	list, _ := lists.ReadFile(ecosystem + ".txt") // An ecosystem may have no list.
	for _, name := range slices.Concat(used, strings.Fields(string(list))) {
		if name = advisories.Normalise(ecosystem, name); !k.real[name] && len(name) >= shortest {
			k.targets[len(name)] = append(k.targets[len(name)], name)
		}
		k.real[name] = true
	}
	return k
}

// Has reports whether a name is well known, or in use already.
func (k *Known) Has(name string) bool { return k.real[advisories.Normalise(k.ecosystem, name)] }

// Resembled returns the name that an unknown one is one slip from, or "".
func (k *Known) Resembled(name string) string {
	if k.Has(name) {
		return ""
	}
	name = advisories.Normalise(k.ecosystem, name)
	owner := k.owner(name)
	for _, length := range []int{len(name), len(name) + 1, len(name) - 1} {
		for _, target := range k.targets[length] {
			if isSlip(name, target) && (owner == "" || owner != k.owner(target)) {
				return target
			}
		}
	}
	return ""
}

// owner returns the part of a name that only one publisher can use, or "".
func (k *Known) owner(name string) string {
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == ':' })
	switch {
	case len(parts) < 2:
		return ""
	case k.ecosystem == "golang" && slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "gopkg.in"}, parts[0]):
		account, _, _ := strings.Cut(parts[1], ".v") // gopkg.in/yaml.v3
		return parts[0] + "/" + strings.ToLower(account)
	}
	return parts[0]
}

// isSlip reports whether two names differ by one character that is added, dropped, changed or swapped with the next.
// One digit for another is no slip: sha1 and sha2 are both meant.
func isSlip(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	switch {
	case len(a) == 1 && len(b) == 1:
		return strings.Trim(a+b, "0123456789") != ""
	case len(a) == 2 && len(b) == 2:
		return a[0] == b[1] && a[1] == b[0]
	}
	return len(a)+len(b) == 1
}
