package places

import (
	"slices"
	"strings"
)

// HomeSecrets returns the patterns of secrets that name one path in a home folder, from ~/.
func HomeSecrets() (paths []string) {
	for _, pattern := range Patterns(Secret) {
		switch {
		case strings.Contains(pattern, "*"), strings.HasPrefix(pattern, "./"):
		case strings.HasPrefix(pattern, "~/"):
			paths = append(paths, pattern)
		case strings.HasPrefix(pattern, "."):
			paths = append(paths, "~/"+pattern)
		}
	}
	slices.Sort(paths)
	// A folder covers what it holds.
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return slices.ContainsFunc(paths, func(folder string) bool { return strings.HasPrefix(path, folder+"/") })
	})
}
