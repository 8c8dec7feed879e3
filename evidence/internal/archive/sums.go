package archive

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Sums holds each member's SHA-256, in hexadecimal, by its name.
type Sums map[string]string

// Text is what sha256sum prints for the members, in order of name.
func (s Sums) Text() []byte {
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(s)) {
		text = fmt.Appendf(text, "%s  %s\n", s[name], name)
	}
	return text
}

// ParseSums reads what [Sums.Text] writes, in any order.
func ParseSums(text []byte) (Sums, error) {
	sums := Sums{}
	for line := range strings.Lines(string(text)) {
		digest, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "  ")
		if len(digest) != 64 || strings.Trim(digest, "0123456789abcdef") != "" || !validName(name) || sums[name] != "" {
			return nil, fmt.Errorf("line %d is not a digest and a new name", len(sums)+1)
		}
		sums[name] = digest
	}
	return sums, nil
}

// Differences names each member that found lacks, adds or changes.
func (s Sums) Differences(found Sums) []Fault {
	all := maps.Clone(s)
	maps.Copy(all, found)
	var faults []Fault
	for _, name := range slices.Sorted(maps.Keys(all)) {
		switch {
		case found[name] == "":
			faults = append(faults, Fault{name, "it is missing"})
		case s[name] == "":
			faults = append(faults, Fault{name, "it was added after signing"})
		case s[name] != found[name]:
			faults = append(faults, Fault{name, "it was changed after signing" + s.swappedWith(found[name])})
		}
	}
	return faults
}

func (s Sums) swappedWith(digest string) string {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if s[name] == digest {
			return ": it holds the content of " + name
		}
	}
	return ""
}
